package runner

import (
	"slices"
	"sync"

	"msp-verify/evidence"
	"msp-verify/internal/standing"
	"msp-verify/runner/internal/check"
)

// lastFailed keeps the features whose standing result is a FAIL or an ERROR, or comes from a run
// with a harness problem or with damaged evidence. It adds those whose sessions showed such a result.
func lastFailed(root, slug string, features []evidence.Feature) ([]evidence.Feature, error) {
	folders, err := evidence.FoldersOf(root, slug)
	if err != nil {
		return nil, err
	}
	var runs []*evidence.Run
	doubtful := map[*evidence.Run]func() bool{}
	for _, folder := range folders {
		run, err := evidence.Open(folder)
		if err != nil {
			return nil, err
		}
		// Only a run that gives a standing result is hashed.
		runs, doubtful[run] = append(runs, run), sync.OnceValue(func() bool { return len(run.HarnessProblems) > 0 || damaged(run) })
	}
	again := map[evidence.Feature]bool{}
	for _, f := range features {
		run := standing.Run(runs, f.ID)
		if run == nil {
			continue
		}
		if verdict := run.Features[f.ID].Verdict; verdict != evidence.Pass && verdict != evidence.Skip || doubtful[run]() {
			for _, needed := range check.RestsOn(run, f) {
				again[needed] = true
			}
		}
	}
	return slices.DeleteFunc(evidence.Features(), func(f evidence.Feature) bool { return !again[f] }), nil
}

// damaged is never true of the Python harness's runs, which have no format version and no manifest.
func damaged(run *evidence.Run) bool {
	files, err := evidence.VerifySeal(run.RunDir)
	return run.FormatVersion > 0 && (err != nil || len(files) > 0)
}
