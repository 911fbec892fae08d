package mcpcmd

import (
	"context"
	"slices"

	"msp-verify/cmd/msp-verify/internal/recordas"
	"msp-verify/evidence/receipts"
	"msp-verify/evidence/tasks"
	"msp-verify/runner/chain"
)

type checkRunArgs struct {
	Base    string      `json:"base,omitempty" jsonschema:"Count all since this git ref as part of the change; with taskId, by default and at the latest the commit of the claim"`
	Strict  bool        `json:"strict,omitempty" jsonschema:"Bind the receipt to untracked files too"`
	Runtime runtimeName `json:"runtime,omitempty" jsonschema:"The sandbox for connectors; by default Docker when an engine answers"`
	witnessArgs
}

type checkRunResult struct {
	Verdict  receipts.Status `json:"verdict"`
	Recorded *recorded       `json:"recorded,omitempty"`
	// Receipt is the path of the whole receipt.
	Receipt string           `json:"receipt"`
	Failed  []receipts.Check `json:"failed"`
	Skipped []receipts.Check `json:"skipped"`
	Passed  []string         `json:"passed"`
	// Notes also holds what a connector's PASS has to say, such as that it rests on the baseline.
	Notes               []string `json:"notes,omitempty"`
	ChainChanges        []string `json:"chainChanges,omitempty"`
	Untracked           []string `json:"untracked,omitempty"`
	Unmerged            []string `json:"unmerged,omitempty"`
	CanFailDemonstrated bool     `json:"canFailDemonstrated"`
}

func (c call) checkRun(a checkRunArgs) (any, error) {
	base, err := c.startOfChange(a)
	if err != nil {
		return nil, err
	}
	o := c.chainOptions(base)
	o.Strict, o.Runtime = a.Strict, string(a.Runtime)
	work := tasks.Work{Argv: recordas.Check(o)}

	var receipt *receipts.Receipt
	row, err := c.witness(a.witnessArgs, func() (_ tasks.Work, err error) {
		if receipt, work.Receipt, err = chain.Run(c.ctx, o); err != nil {
			return work, err
		}
		work.ExitCode = receipt.ExitCode()
		for _, check := range receipt.Checks {
			if check.Evidence != "" {
				work.RunDirs = append(work.RunDirs, check.Evidence)
			}
		}
		return work, nil
	})
	if err != nil {
		return nil, err
	}
	result := sortChecks(receipt)
	result.Recorded, result.Receipt = row, work.Receipt
	return result, nil
}

// ensureChain is a tasks.EnsureChain.
func (c call) ensureChain(ctx context.Context, base string) (string, error) {
	if err := c.awaitTurn(); err != nil {
		return "", err
	}
	defer c.running.Release(1)
	return chain.Ensure(ctx, c.chainOptions(base))
}

func (c call) chainOptions(base string) chain.Options {
	return chain.Options{Dir: c.repo, EvidenceRoot: c.evidenceRoot, Base: base, Notice: c.tell, Progress: func(check receipts.Check) {
		if check.Status == "" {
			c.tell("running " + check.Name)
		}
	}}
}

func (c call) startOfChange(a checkRunArgs) (string, error) {
	if a.TaskID == "" {
		return a.Base, nil
	}
	return inProject(c, func(p *tasks.Project) (string, error) { return p.StartOfChange(c.ctx, a.TaskID, a.Base) })
}

func sortChecks(r *receipts.Receipt) checkRunResult {
	result := checkRunResult{
		Verdict: r.Verdict, Failed: []receipts.Check{}, Skipped: []receipts.Check{}, Passed: []string{},
		Notes: slices.Clone(r.Notes), ChainChanges: r.ChainChanges, Untracked: r.Untracked, Unmerged: r.Unmerged, CanFailDemonstrated: r.CanFailDemonstrated,
	}
	for _, check := range r.Checks {
		switch {
		case check.Failed():
			result.Failed = append(result.Failed, check)
		case check.Status == receipts.Skip:
			result.Skipped = append(result.Skipped, check)
		default:
			result.Passed = append(result.Passed, check.Name)
			if check.Evidence != "" && check.OutputTail != "" {
				result.Notes = append(result.Notes, check.Name+": "+check.OutputTail)
			}
		}
	}
	if r.Verdict == receipts.NothingDetected {
		result.Notes = append(result.Notes, "No check ran, so this confirms nothing. Checks can be declared in .msp-verify/checks.yaml.")
	}
	return result
}
