// Package merge decides whether a pull request may merge with nobody watching.
package merge

import (
	"fmt"
	"slices"

	"msp-verify/evidence/tasks/internal/policy"
	"msp-verify/evidence/tasks/internal/proof"
	"msp-verify/evidence/tasks/internal/rank"
	"msp-verify/evidence/tasks/internal/row"
	"msp-verify/evidence/tasks/internal/spec"
	"msp-verify/evidence/tasks/internal/trust"
	"msp-verify/evidence/tasks/internal/verdict"
)

// Facts is all that the answer depends on.
type Facts struct {
	Decision verdict.Decision
	// Outdated says why the verdict no longer holds, if it does not.
	Outdated string
	Class    rank.Class
	Rules    policy.Rules
	Evidence proof.Standing
	Spec     *spec.Spec
	// Forbidden and Sensitive are the changed paths that are so.
	Forbidden, Sensitive []string
	// Acked and Waived are sign-offs on this verdict, by users who may give them.
	Acked, Waived bool
	// Deploys says that the deploy gate was asked about the task.
	Deploys bool
}

// Obstacle is one reason not to merge.
type Obstacle struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

// Obstacles is a pure function. It lists all that stands in the way.
func Obstacles(f Facts) []Obstacle {
	weak := slices.DeleteFunc(f.Evidence.Below(rank.ByCI), func(r row.Row) bool {
		switch r.Payload.(type) {
		case row.Command, row.Review, row.ThreatModel, row.PlanCheck:
			return false
		}
		return true
	})
	accepted := f.Decision == verdict.Pass || f.Decision == verdict.Human && f.Acked
	notPass := fmt.Sprintf("the verdict is %s; it must be PASS, or HUMAN and signed off by a policy_approver", f.Decision)
	if f.Outdated != "" {
		notPass = f.Outdated
	}
	var rollback string
	if f.Spec.Rollout != nil {
		rollback = f.Evidence.Rollback(f.Spec.Rollout.RollbackCommand)
	}

	obstacles := []Obstacle{}
	for _, rule := range []struct {
		code    string
		fails   bool
		message string
	}{
		{"verdict-not-pass", !accepted || f.Outdated != "", notPass},
		{"auto-merge-class-disabled", !f.Rules.Allows(f.Class), fmt.Sprintf("autopilot.yaml does not allow it at %s risk; stop and ask a person to merge it", f.Class)},
		{"evidence-witness-too-weak", len(weak) > 0, "these rows on this tree are only claimed: " + trust.Some(row.IDs(weak)) + "; repeat claimed commands with `evidence run`, or merge from CI"},
		{"forbidden-paths-touched", len(f.Forbidden) > 0, "revert what the contract forbids: " + trust.Some(f.Forbidden)},
		{"sensitive-paths-untouched-without-waiver", len(f.Sensitive) > 0 && !f.Waived, "sensitive paths changed (" + trust.Some(f.Sensitive) + "); stop and ask a person who is a sensitive_waiver to waive them"},
		{"rollback-not-witnessed", (f.Spec.Rollout != nil || f.Deploys) && rollback == "", "the spec's rollback_command has not passed on this tree; run `deploy rollback`"},
		{"review-ack-missing", f.Decision == verdict.Human && f.Class >= rank.Medium && !f.Acked, "stop and ask a person who is a policy_approver to review the change and sign this verdict off"},
		{"spec-score-below-threshold", f.Spec.Score() < 1, fmt.Sprintf("the spec scores %.1f; it needs both acceptance_criteria and non_goals", f.Spec.Score())},
	} {
		if rule.fails {
			obstacles = append(obstacles, Obstacle{rule.code, rule.message})
		}
	}
	return obstacles
}
