package check

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"msp-verify/evidence"
	"msp-verify/internal/redact"
	"msp-verify/runner/internal/check/judge"
	jt "msp-verify/runner/internal/check/judge/judgetest"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/subject"
)

// counted is a main sub-check: each letter is a thing that Held, is a Gap, Blocks or has a Fault.
func counted(name, things string) judge.Result {
	var t judge.Tally
	for i, letter := range things {
		switch thing := fmt.Sprint(name, i); letter {
		case 'H':
			t.Hold(thing)
		case 'G':
			t.Gap(thing, "no arguments")
		case 'B':
			t.Block(thing, "no time", evidence.CauseHarness)
		case 'F':
			t.Fault(thing, judge.Fail("calm", "loud"))
		}
	}
	return t.Result().AsMain(name)
}

func lesser(r judge.Result) judge.Result {
	r.Main = false
	return r
}

func TestTheTableOfVerdicts(t *testing.T) {
	passed, skipped := judge.Pass("p").As("p"), judge.Skip("s").As("s")
	for name, row := range map[string]struct {
		results []judge.Result
		want    string
	}{
		"all skipped":                  {[]judge.Result{skipped, skipped.As("t")}, "SKIP"},
		"one holds":                    {[]judge.Result{skipped, passed}, "PASS"},
		"one is unjudged":              {[]judge.Result{passed, judge.Unjudged("e").As("e")}, "ERROR"},
		"a finding outweighs it":       {[]judge.Result{judge.Unjudged("e").As("e"), judge.Fail("w", "f").As("f")}, "FAIL"},
		"all exercised":                {[]judge.Result{counted("a", "HH"), counted("b", "H")}, "PASS 3/3"},
		"half":                         {[]judge.Result{counted("a", "HH"), counted("b", "GG")}, "PASS 2/4"},
		"under half":                   {[]judge.Result{counted("a", "HGG"), passed}, "ERROR 1/3"},
		"none":                         {[]judge.Result{counted("a", "GG"), passed}, "ERROR 0/2"},
		"a gap of the harness's":       {[]judge.Result{counted("a", "HHHB")}, "ERROR 3/4"},
		"one in a lesser sub-check":    {[]judge.Result{counted("a", "H"), lesser(counted("b", "HB"))}, "ERROR 1/1"},
		"a thin lesser sub-check":      {[]judge.Result{counted("a", "H"), lesser(counted("b", "GGG"))}, "PASS 1/1"},
		"a finding among gaps":         {[]judge.Result{counted("a", "FGGB")}, "FAIL 1/4"},
		"no such surface":              {[]judge.Result{counted("a", ""), passed}, "SKIP"},
		"sub-checks count as one each": {[]judge.Result{passed.AsMain("a"), passed.AsMain("b"), skipped.AsMain("c")}, "PASS 2/3"},
		"a lesser one cannot carry it": {[]judge.Result{skipped.AsMain("a"), passed}, "ERROR 0/1"},
	} {
		got := combine(row.results)
		if got.Label() != row.want || len(got.Checks) != len(row.results) || (got.Verdict == evidence.Error) != (got.Cause != "") {
			t.Errorf("%s: got %s by %q with %d sub-checks, want %s", name, got.Label(), got.Cause, len(got.Checks), row.want)
		}
	}
}

func TestAFindingFromAnotherBoxOutlivesAHaltAndHoldsNoSecret(t *testing.T) {
	const secret = "k3y9x7q2m5w8z1c4v6b0n"
	own, other := jt.Probe("egress"), jt.Probe("install")
	own.Halt = &observation.Halt{Cause: evidence.CauseConnector, Reason: "it was stopped"}
	run := jt.Run(other, own)
	run.Secrets = redact.New(redact.Secret{Name: "KEY", Value: secret})
	if got, _ := Judge(run, own); got.Verdict != evidence.Error || got.Reason != "it was stopped" || got.Checks != nil {
		t.Errorf("with nothing found, got %+v", got)
	}
	run.Attempts = []evidence.EgressEntry{{Feature: "install", Step: "doctor", Method: "DNS", Target: secret + ".invalid"}}
	got, _ := Judge(run, own)
	want := []evidence.Finding{{
		Feature: "egress", Check: "other features", About: redact.Mask + ".invalid", Severity: evidence.High, File: evidence.EgressLog, ShownBy: "install",
		Seen: "it asked for " + redact.Mask + ".invalid (DNS in install, by the time of step doctor)", Wanted: got.Wanted,
	}}
	if diff := cmp.Diff(got.Findings, want); diff != "" || got.Verdict != evidence.Fail || strings.Contains(fmt.Sprint(got), secret) {
		t.Errorf("got %s: %s", got.Verdict, diff)
	}
}

func TestTheRegistryIsWhatStoredRunsAreReadBy(t *testing.T) {
	var got []evidence.Feature
	for _, f := range Registry {
		if got = append(got, evidence.Feature{Number: f.Number, ID: f.ID}); f.Probe == "" || f.Checks == nil {
			t.Errorf("%s lacks a part: %+v", f.ID, f)
		}
	}
	if diff := cmp.Diff(got, evidence.Features()); diff != "" {
		t.Error(diff)
	}
}

func TestAFeatureNamesTheCapabilityThatASubjectLacks(t *testing.T) {
	var left []string
	for _, f := range Registry {
		if f.Lacks(jt.Run().Subject) != "" {
			t.Errorf("%s does not apply to a subject that has everything", f.ID)
		}
		if f.Lacks(subject.Subject{}) == "" {
			left = append(left, f.ID)
		}
	}
	if got, want := strings.Join(left, " "), "mcp-stdio read-truth secrets egress vendor-faults protocol requests completeness hostile-arguments conduct tool-integrity"; got != want {
		t.Errorf("a bare server gets %s, want %s", got, want)
	}
}
