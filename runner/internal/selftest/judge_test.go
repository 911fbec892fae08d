package selftest

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"msp-verify/evidence"
	"msp-verify/internal/testtime"
	"msp-verify/runner/internal/demo"
)

// runOf is a run of local-data with one sub-check, purge.
func runOf(feature, purge evidence.Verdict) *evidence.Run {
	return &evidence.Run{Features: map[string]evidence.FeatureResult{"local-data": {
		Outcome: evidence.Outcome{Verdict: feature}, Findings: []evidence.Finding{{Check: "purge"}},
		Checks: map[string]evidence.Outcome{"purge": {Verdict: purge, Reason: "it left a file"}},
	}}}
}

func TestACaseHoldsOnlyForItsOwnCheckAndReason(t *testing.T) {
	const pass, fail, skip = evidence.Pass, evidence.Fail, evidence.Skip
	troubled, broken := runOf(fail, fail), runOf(evidence.Error, fail)
	troubled.HarnessProblems = []string{"no seal"}
	broken.Features["local-data"] = evidence.FeatureResult{Outcome: evidence.Outcome{Verdict: evidence.Error, Reason: "no box", Cause: evidence.CauseHarness}}
	for _, row := range []struct {
		c       Case
		run     *evidence.Run
		problem string
	}{
		{Case{Check: "purge", Want: fail, Reason: "left"}, runOf(fail, fail), ""},
		{Case{Check: "purge", Want: skip}, runOf(pass, skip), ""},
		{Case{Want: pass}, runOf(pass, pass), ""},
		{Case{Want: pass}, runOf(skip, skip), "got SKIP, want PASS"},
		{Case{Check: "purge", Want: fail}, runOf(fail, pass), "got PASS, want FAIL"},
		{Case{Check: "purge", Want: fail, Reason: "hung"}, runOf(fail, fail), "the reason lacks"},
		{Case{Check: "sync", Want: fail}, runOf(fail, fail), "no sub-check"},
		{Case{Check: "purge", Want: fail}, runOf(pass, fail), "as a whole is PASS"},
		{Case{Check: "purge", Want: pass}, runOf(fail, pass), "as a whole is FAIL"},
		{Case{Want: fail}, troubled, "no seal"},
		{Case{Want: evidence.Error}, broken, "no box"},
		{Case{Want: pass}, &evidence.Run{}, "want PASS"},
	} {
		row.c.Feature = "local-data"
		got := row.c.Judge(row.run)
		if got.OK != (row.problem == "") || !strings.Contains(got.Problem, row.problem) || got.NotRun != (row.run == troubled || row.run == broken) {
			t.Errorf("%+v: got %+v, want the problem %q", row.c, got, row.problem)
		}
	}
}

func TestOnlyAFailureThatWasSeenClosesAGap(t *testing.T) {
	for _, row := range []struct {
		seen Row
		want []string
	}{
		{Row{Feature: "local-data", Check: "purge", Want: evidence.Fail, OK: true}, nil},
		{Row{Feature: "local-data", Want: evidence.Fail, OK: true}, []string{"local-data: purge"}},
		{Row{Feature: "local-data", Check: "purge", Want: evidence.Fail}, []string{"local-data"}},
		{Row{Feature: "local-data", Check: "purge", Want: evidence.Error, OK: true}, []string{"local-data"}},
		{Row{Feature: "data-at-rest", Check: "purge", Want: evidence.Fail, OK: true}, []string{"local-data"}},
	} {
		if diff := cmp.Diff(Gaps(runOf(evidence.Pass, evidence.Pass), []Row{row.seen}), row.want); diff != "" {
			t.Errorf("%+v (-got +want):\n%s", row.seen, diff)
		}
	}
}

// This finds an edit that the demo has outgrown, and a name used twice, without building anything.
func TestEveryCaseCanBeLaidOut(t *testing.T) {
	testtime.Slow(t)
	chosen, err := Choose(evidence.Features(), nil)
	if want := len(Cases()) + len(evidence.Features()); err != nil || len(chosen) != want {
		t.Fatalf("got %d cases and %v, want %d: is a feature's id misspelt?", len(chosen), err, want)
	}
	features, err := Lay(t.TempDir(), chosen)
	if err != nil || len(features[demo.Sound]) != len(evidence.Features()) {
		t.Errorf("got %v for the sound connector, and %v", features[demo.Sound], err)
	}
}
