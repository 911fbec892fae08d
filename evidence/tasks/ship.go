package tasks

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"msp-verify/evidence/tasks/internal/fault"
	"msp-verify/evidence/tasks/internal/glob"
	"msp-verify/evidence/tasks/internal/row"
	"msp-verify/evidence/tasks/internal/store"
	"msp-verify/evidence/tasks/internal/task"
	"msp-verify/evidence/tasks/internal/trust"
	"msp-verify/evidence/tasks/internal/verdict"
)

// harness is what steers or judges the work.
var harness = glob.Set{store.Dir + "/**", "policies/**", "skills/**", "hooks/**"}

// Ship closes a task. Its newest verdict must be for this tree, must still hold, and must be PASS or an acknowledged HUMAN.
func (p *Project) Ship(ctx context.Context, ref, prURL string) (Task, error) {
	return p.locked(ctx, ref, func(t *Task) error {
		if t.State != task.Verifying {
			if err := t.CheckMove(task.Shipped); err != nil {
				return err
			}
		}
		newest, err := p.checkShippable(ctx, t.ID)
		if err != nil {
			return err
		}
		step := row.Transition{To: task.Ready, TriggerVerb: "task:ship", Verdict: string(newest.Decision), Reason: newest.ID}
		if err := p.route(t, step); err != nil {
			return err
		}
		step.To, t.PRURL, t.MergedAt = task.Shipped, prURL, now()
		return p.move(t, step)
	})
}

func (p *Project) checkShippable(ctx context.Context, taskID string) (Verdict, error) {
	refuse := func(format string, args ...any) *Error { return fault.New(fault.NotProven, format, args...) }
	again := "msp-verify verdict request --task " + taskID
	newest, err := p.findVerdict(ctx, taskID, "", 0)
	if missing, ok := errors.AsType[*Error](err); ok {
		return newest, refuse("%s", missing.Message).Hint("Request one: %s", again)
	} else if err != nil {
		return newest, err
	}
	switch newest.Decision {
	case verdict.Block:
		return newest, refuse("the newest verdict is BLOCK: %s", newest.Reasons[0].Message).Hint("Stop and ask a person.")
	case verdict.Fail:
		return newest, refuse("the newest verdict is FAIL: %s", newest.Reasons[0].Message).Hint("Clear its reasons, then: %s", again)
	}
	v, err := p.look(ctx, taskID, newest.Subject.Base)
	if err != nil {
		return newest, err
	}
	switch why, err := p.outdated(ctx, v, newest); {
	case err != nil:
		return newest, err
	case why != "":
		return newest, refuse("%s", why).Hint("Request a new one: %s", again)
	case newest.Decision == verdict.Human && len(v.ackers(newest)) == 0:
		return newest, refuse("the newest verdict is HUMAN, and nobody has acknowledged it").
			Hint("Stop and ask a person to review the change. Only they may sign off verdict %s; an agent must not.", newest.ID)
	}
	if paths := v.undescribedHarness(); len(paths) > 0 {
		return newest, refuse("the change touches the harness, and no harness-delta row names %s", trust.Some(paths)).
			Hint("msp-verify evidence record --task %s --kind harness-delta --category validation|workflow|policy --impact-scope TEXT", taskID)
	}
	return newest, nil
}

// outdated says why a verdict no longer holds, or is empty. It judges afresh,
// because a failing run, a veto or a stricter policy may have come since.
func (p *Project) outdated(ctx context.Context, v *view, old Verdict) (string, error) {
	if !v.isSubjectOf(old) {
		return fmt.Sprintf("verdict %s is for another tree", old.ID), nil
	}
	for r, step := range row.Of[row.Transition](v.rows) {
		stopped := step.To == task.Blocked || step.To == task.Abandoned || step.TriggerVerb == verbVerify && step.Verdict == string(verdict.Human)
		if stopped && !r.CreatedAt.Before(old.ComputedAt) {
			return fmt.Sprintf("since verdict %s, the task was stopped: %s", old.ID, step.Reason), nil
		}
	}
	facts, err := p.facts(ctx, v)
	if err != nil {
		return "", err
	}
	if reasons := old.Outdated(verdict.Decide(facts)); len(reasons) > 0 {
		return fmt.Sprintf("verdict %s no longer holds: %s", old.ID, reasons[0].Message), nil
	}
	// A class that is critical already cannot rise, so a new veto need not show in the reasons.
	for r, review := range row.Of[row.Review](v.evidence.Vetoes) {
		if !slices.Contains(old.EvidenceConsulted, r.ID) {
			return fmt.Sprintf("verdict %s no longer holds: a %s review has found an error since (%s)", old.ID, review.Reviewer, r.ID), nil
		}
	}
	return "", nil
}

func (v *view) isSubjectOf(judged Verdict) bool {
	return judged.Subject.TreeSHA == v.headTree && judged.Subject.Fingerprint == v.tree.Fingerprint
}

// ackers lists who has acknowledged a verdict on this tree.
func (v *view) ackers(judged Verdict) (users []string) {
	for _, ack := range row.Of[row.Ack](v.evidence.Current) {
		if ack.VerdictID == judged.ID {
			users = append(users, ack.AckedBy)
		}
	}
	return users
}

func (v *view) undescribedHarness() []string {
	var described glob.Set
	for _, delta := range row.Of[row.HarnessDelta](v.rows) {
		described = append(described, delta.Paths...)
	}
	return slices.DeleteFunc(harness.Filter(v.paths), described.Match)
}
