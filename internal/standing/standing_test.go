package standing

import (
	"slices"
	"strings"
	"testing"

	"msp-verify/evidence"
)

// run reads "BINARY feature=VERDICT[:about,about] ...". BROKE is the harness's ERROR.
func run(words string) *evidence.Run {
	fields := strings.Fields(words)
	r := &evidence.Run{Binaries: map[string]string{"cli": fields[0]}, Features: map[string]evidence.FeatureResult{}}
	for _, field := range fields[1:] {
		id, said, _ := strings.Cut(field, "=")
		verdict, abouts, _ := strings.Cut(said, ":")
		result := evidence.FeatureResult{Outcome: evidence.Outcome{Verdict: evidence.Verdict(verdict)}}
		if verdict == "BROKE" {
			result.Verdict, result.Cause = evidence.Error, evidence.CauseHarness
		}
		for about := range strings.FieldsFuncSeq(abouts, func(r rune) bool { return r == ',' }) {
			result.Findings = append(result.Findings, evidence.Finding{Feature: id, About: about})
		}
		r.Features[id] = result
	}
	return r
}

func TestWhichRunStands(t *testing.T) {
	for name, c := range map[string]struct {
		runs []string
		want int
	}{
		"none ran it":                      {[]string{"x b=PASS"}, -1},
		"the newest":                       {[]string{"x a=PASS b=PASS", "x a=FAIL:1"}, 1},
		"fewer features cure nothing":      {[]string{"x a=FAIL:1 b=PASS", "x a=PASS"}, 0},
		"nor do other features":            {[]string{"x a=FAIL:1 b=PASS", "x a=SKIP c=PASS"}, 0},
		"nor do they drop a finding":       {[]string{"x a=FAIL:1,2 b=PASS", "x a=FAIL:1"}, 0},
		"nor settle the connector's ERROR": {[]string{"x a=ERROR b=PASS", "x a=PASS"}, 0},
		"nor in two steps":                 {[]string{"x a=FAIL:1 b=PASS", "x a=FAIL:1,2", "x a=PASS"}, 0},
		"nor by way of other binaries":     {[]string{"x a=FAIL:1 b=PASS", "y a=PASS b=PASS", "x a=PASS"}, 0},
		"nor does a run that broke off":    {[]string{"x a=FAIL:1 b=PASS", "x a=PASS b=BROKE"}, 0},
		"they may add a finding":           {[]string{"x a=FAIL:1 b=PASS", "x a=FAIL:1,2"}, 1},
		"they redo what the harness broke": {[]string{"x a=BROKE b=PASS", "x a=PASS"}, 1},
		"as many features replace":         {[]string{"x a=FAIL:1 b=PASS", "x a=PASS b=PASS", "x a=PASS"}, 2},
		"other binaries replace":           {[]string{"x a=FAIL:1 b=PASS", "y a=PASS"}, 1},
	} {
		var runs []*evidence.Run
		for _, words := range c.runs {
			runs = append(runs, run(words))
		}
		if got := slices.Index(runs, Run(runs, "a")); got != c.want {
			t.Errorf("%s: run %d stands, want %d", name, got, c.want)
		}
	}
}
