package mcpcmd

import (
	"errors"

	"msp-verify/cmd/msp-verify/internal/recordas"
	"msp-verify/evidence"
	"msp-verify/evidence/report"
	"msp-verify/evidence/tasks"
	"msp-verify/runner"
)

type runArgs struct {
	Slugs        []string    `json:"slugs,omitempty" jsonschema:"The connectors to verify"`
	All          bool        `json:"all,omitempty" jsonschema:"Verify every connector of the checkout"`
	ChangedSince string      `json:"changedSince,omitempty" jsonschema:"Only connectors that a change since this git ref touches"`
	Failed       bool        `json:"failed,omitempty" jsonschema:"The features whose last result was a FAIL or an ERROR, and those that it rests on"`
	Features     []featureID `json:"features,omitempty" jsonschema:"The features to drive; by default the first six. A skipped one keeps a run from covering a criterion"`
	Deep         bool        `json:"deep,omitempty" jsonschema:"Add features 7 to 15"`
	Runtime      runtimeName `json:"runtime,omitempty" jsonschema:"The sandbox; by default Docker when an engine answers"`
	witnessArgs
}

type runResult struct {
	ExitCode int       `json:"exitCode"`
	Recorded *recorded `json:"recorded,omitempty"`
	Note     string    `json:"note,omitempty"`
	overview
}

var errNothingSelected = errors.New("the selection holds no connector, so nothing was verified or recorded")

func (c call) run(a runArgs) (any, error) {
	if len(a.Slugs) == 0 && !a.All && !a.Failed && a.ChangedSince == "" {
		return nil, badArgument("slugs", "say what to verify: slugs, all, changedSince or failed")
	}
	o := runner.Options{
		Repo: c.repo, EvidenceRoot: c.evidenceRoot, Progress: c.tellEvent,
		Slugs: a.Slugs, All: a.All, ChangedSince: a.ChangedSince, Failed: a.Failed, Deep: a.Deep, Runtime: string(a.Runtime),
	}
	for _, id := range a.Features {
		o.Features = append(o.Features, string(id))
	}

	var work tasks.Work
	var runs []*evidence.Run
	row, err := c.witness(a.witnessArgs, func() (_ tasks.Work, err error) {
		if runs, err = runner.Run(c.ctx, o); err == nil && len(runs) == 0 {
			err = errNothingSelected
		}
		work.Argv = recordas.Run(o, runs)
		for _, run := range runs {
			work.ExitCode, work.RunDirs = max(work.ExitCode, run.ExitCode()), append(work.RunDirs, run.RunDir)
		}
		return work, err
	})
	result := runResult{ExitCode: work.ExitCode, Recorded: row}
	if errors.Is(err, errNothingSelected) {
		result.Note = err.Error()
	} else if err != nil {
		return nil, err
	}
	result.overview, err = summarise(report.FromRuns(runs), nil, 0)
	return result, err
}
