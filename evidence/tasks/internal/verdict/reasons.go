package verdict

import (
	"fmt"
	"slices"
	"strings"

	"msp-verify/evidence/tasks/internal/rank"
	"msp-verify/evidence/tasks/internal/risk"
	"msp-verify/evidence/tasks/internal/row"
	"msp-verify/evidence/tasks/internal/trust"
)

const (
	codeProofMap = "proof-map-incomplete"
	// byPerson names no command, since an agent would run it.
	byPerson = "stop and ask a person to review the change; only they may sign it off"
)

func (j judge) costBudgetExhausted() []Reason {
	limit, detail := j.Contract.CostBudget.Exhausted(j.Cost)
	if limit == "" {
		return nil
	}
	return []Reason{{
		Category: "cost-budget", Code: "cost-budget-exhausted", FindingChecks: []string{limit},
		Message: fmt.Sprintf("the cost budget is used up (%s: %s)", limit, detail),
		Fix:     "stop and ask a person; only they may raise the limit",
	}}
}

func (j judge) trustErrors() []Reason {
	var checks, paths, fixes []string
	for _, finding := range j.Findings {
		if finding.Severity != row.Error {
			continue
		}
		checks, paths = append(checks, finding.Check), append(paths, finding.Paths...)
		if fix := finding.Check + ": " + finding.Fix; !slices.Contains(fixes, fix) {
			fixes = append(fixes, fix)
		}
	}
	if checks = slices.Compact(checks); len(checks) == 0 {
		return nil
	}
	slices.Sort(paths)
	return []Reason{{
		Category: "trust", Code: "trust-findings-error", FindingChecks: checks, FindingPaths: slices.Compact(paths),
		Message: "these trust checks found errors: " + strings.Join(checks, ", "), Fix: strings.Join(fixes, "\n"),
	}}
}

func (j judge) uncommittedWork() []Reason {
	if !j.Dirty {
		return nil
	}
	return []Reason{{
		Category: "trust", Code: "uncommitted-changes", FindingPaths: j.Uncommitted,
		Message: strings.TrimSuffix("tracked files differ from HEAD: "+trust.Some(j.Uncommitted), ": "),
		Fix:     "commit or discard the changes; committing keeps the evidence valid",
	}}
}

func (j judge) untrackedSource() []Reason {
	if len(j.Untracked) == 0 {
		return nil
	}
	return []Reason{{
		Category: "trust", Code: "untracked-source", FindingPaths: j.Untracked,
		Message: "the checks could see these untracked files, which would not ship: " + trust.Some(j.Untracked),
		Fix:     "commit them; or remove or ignore them, and run the checks again",
	}}
}

func (j judge) failingCommands() []Reason {
	var runs []string
	for _, run := range row.Of[row.Command](j.Evidence.Failing) {
		runs = append(runs, fmt.Sprintf("`%s` (exit %d)", run.Command, run.Exit))
	}
	if len(runs) == 0 {
		return nil
	}
	return []Reason{{
		Category: "evidence", Code: "evidence-failing", EvidenceIDs: row.IDs(j.Evidence.Failing),
		Message: "these commands stand failed on this tree: " + trust.Some(runs),
		Fix:     "fix the code and run them again; on the same tree, only a pass of the same command, witnessed as well as the failure, clears it (a mistyped one stands until a file changes)",
	}}
}

func (j judge) amendmentsHigh() []Reason {
	used, most := len(j.Contract.Amendments), j.Contract.AmendmentBudget.MaxAmendments
	if most <= 0 || used <= most*3/4 {
		return nil
	}
	return []Reason{{
		Category: "amendment", Code: "amendment-budget-high",
		Message: fmt.Sprintf("the contract was amended %d times, of %d allowed", used, most), Fix: byPerson,
	}}
}

func (j judge) criticalRisk() (reasons []Reason) {
	if j.class != rank.Critical {
		return nil
	}
	if j.Derived.Signal == risk.Sensitive && j.Derived.Class == rank.Critical && !row.Has[row.ThreatModel](j.Evidence.Current) {
		reasons = append(reasons, Reason{
			Category: "policy", Code: "threat-model-required", Message: "the change touches sensitive paths, and this tree has no threat model",
			Fix: fmt.Sprintf("msp-verify evidence record --task %s --kind threat-model --threat-model-file FILE", j.Contract.TaskID),
		})
	}
	return append(reasons, Reason{
		Category: "risk", Code: "effective-risk-critical", EvidenceIDs: row.IDs(j.Evidence.Vetoes),
		Message: "the risk class is " + j.classAndCause(), Fix: j.personOrNewReview(),
	})
}

func (j judge) weakEvidenceAtHighRisk() []Reason {
	weak := slices.DeleteFunc(j.Evidence.Below(j.required), func(r row.Row) bool { return r.Criterion() == "" })
	if j.class != rank.High || len(weak) == 0 {
		return nil
	}
	return []Reason{{
		Category: "evidence", Code: "evidence-witness-level-insufficient", EvidenceIDs: row.IDs(weak),
		Message: fmt.Sprintf("at high risk each linked row must be %s, and these are weaker: %s", j.required, trust.Some(row.IDs(weak))),
		Fix:     "repeat each claimed command with `msp-verify evidence run`; for a linked note or review, " + byPerson,
	}}
}

func (j judge) proofMapIncomplete() []Reason {
	if !j.Rules.RequireProofMapComplete || j.proofs.Complete() {
		return nil
	}
	return []Reason{j.proofGaps()}
}

func (j judge) proofGaps() Reason {
	reason := Reason{Category: "evidence", Code: codeProofMap}
	if len(j.proofs) == 0 {
		reason.Message = "the spec has no acceptance criteria, so nothing can be proved"
		reason.Fix = "add acceptance_criteria to the spec and make a new task from it, or " + byPerson
		return reason
	}
	var gaps, commands []string
	for _, gap := range j.proofs.Gaps() {
		gaps = append(gaps, gap.ID+" is "+gap.Status)
		commands = append(commands, fmt.Sprintf("msp-verify evidence run --task %s --criterion %s -- COMMAND", j.Contract.TaskID, gap.ID))
	}
	reason.Message = fmt.Sprintf("proof on this tree must be at least %s: %s", j.required, strings.Join(gaps, ", "))
	reason.Fix = strings.Join(append(commands, "or give `msp-verify run` or `msp-verify check run` the same --task and --criterion"), "\n")
	return reason
}

func (j judge) autoMergeNotAllowed() []Reason {
	denied := j.Rules.LowestDenied(j.class)
	if denied == 0 {
		return nil
	}
	return []Reason{{
		Category: "policy", Code: "auto-merge-not-allowed", EvidenceIDs: row.IDs(j.Evidence.Vetoes),
		Message: fmt.Sprintf("the risk class is %s, and auto_merge_allowed.%s is false", j.classAndCause(), denied),
		Fix:     j.personOrNewReview() + "\nonly a person may loosen autopilot.yaml, and that counts only if committed before the claim; see `msp-verify policy pending`",
	}}
}

func (j judge) conflictsUnknown() []Reason {
	id, lookup := j.Evidence.FailedLookup()
	if id == "" {
		return nil
	}
	return []Reason{{
		Category: "risk", Code: "conflicts-unknown", EvidenceIDs: []string{id},
		Message: "conflicts with other pull requests would raise the risk, and could not be looked up: " + lookup.Error,
		Fix:     "run the job again once it can read the repository's pull requests; or " + byPerson,
	}}
}

func (j judge) classAndCause() string {
	causes := []string{"proposed " + j.Contract.RiskClass.String(), strings.TrimSuffix(fmt.Sprintf("derived %s from %s", j.Derived.Class, j.Derived.Signal), " from ")}
	for _, review := range row.Of[row.Review](j.Evidence.Vetoes) {
		causes = append(causes, "raised by a "+review.Reviewer+" review")
	}
	if row.Has[row.Conflict](j.Evidence.Current) {
		causes = append(causes, "raised by a conflict with another pull request")
	}
	return fmt.Sprintf("%s (%s)", j.class, trust.Some(causes))
}

func (j judge) personOrNewReview() string {
	if len(j.Evidence.Vetoes) > 0 {
		return "fix what the review found and record a review of the new tree by the same reviewer, or " + byPerson
	}
	return byPerson
}
