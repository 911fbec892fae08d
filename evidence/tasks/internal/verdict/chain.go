package verdict

import (
	"strings"

	"msp-verify/evidence/receipts"
	"msp-verify/evidence/tasks/internal/trust"
)

// Chain is what the project's checks showed on the tree. It can stop a task, and covers no criterion.
type Chain struct {
	Verdict receipts.Status `json:"verdict"`
	// Receipt is the path of the whole receipt.
	Receipt string           `json:"receipt"`
	Failed  []receipts.Check `json:"failed,omitempty"`
	Skipped []receipts.Check `json:"skipped,omitempty"`
	// Changes says how the change altered the chain itself.
	Changes []string `json:"chainChanges,omitempty"`
}

// ChainOf sums a receipt up. It is nil without one, and for a project that has no chain.
func ChainOf(r *receipts.Receipt, path string) *Chain {
	if r == nil || len(r.Checks)+len(r.ChainChanges) == 0 {
		return nil
	}
	c := &Chain{Verdict: r.Verdict, Receipt: path, Changes: r.ChainChanges}
	for _, check := range r.Checks {
		if check.Failed() {
			c.Failed = append(c.Failed, check)
		} else if check.Status == receipts.Skip {
			c.Skipped = append(c.Skipped, check)
		}
	}
	return c
}

func (j judge) chainFailing() []Reason {
	if j.Chain == nil || j.Chain.Verdict != receipts.Fail {
		return nil
	}
	var names []string
	for _, check := range j.Chain.Failed {
		names = append(names, check.Name)
	}
	return []Reason{{
		Category: "evidence", Code: "check-chain-failing", FindingChecks: names,
		Message: "these checks of the project fail on this tree: " + trust.Some(names),
		Fix:     "fix the code, and commit; if the cause lay outside the tree, a pass of `msp-verify check run --task " + j.Contract.TaskID + "` clears it",
	}}
}

func (j judge) chainNotRun() []Reason {
	if j.Chain == nil || j.Chain.Verdict != receipts.NothingDetected {
		return nil
	}
	var causes []string
	for _, check := range j.Chain.Skipped {
		if check.SkipReason != nil {
			causes = append(causes, check.Name+": "+*check.SkipReason)
		}
	}
	return []Reason{{
		Category: "evidence", Code: "check-chain-not-run",
		Message: "none of the project's checks ran on this tree (" + strings.Join(append(causes, j.Chain.Changes...), "; ") + ")",
		Fix:     "restore the checks or what they need, and ask again; or " + byPerson,
	}}
}
