package mcpcmd

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"msp-verify/evidence"
	"msp-verify/evidence/report"
	"msp-verify/internal/testtime"
)

// vast has thousands of findings, of names that held, and of gaps that each have a cause of their own.
func vast(slug string) *evidence.Run {
	const names = 2000
	run := &evidence.Run{FormatVersion: evidence.FormatVersion, Slug: slug}
	coverage := &evidence.Coverage{Exercised: 2 * names, Total: 3 * names, Gaps: map[string][]string{}}
	sweep := evidence.FeatureResult{Outcome: evidence.Outcome{Verdict: evidence.Fail, Coverage: coverage}, Held: map[string][]string{}}
	for i := range names {
		name := fmt.Sprintf("endpoint-%04d", i)
		run.Surface, run.Declarations = append(run.Surface, name), append(run.Declarations, "verify.yaml calls "+name+" a read")
		sweep.Held[name], coverage.Gaps[name+strings.Repeat(" needs a file", 20)] = []string{"execute"}, []string{name}
		sweep.Findings = append(sweep.Findings, evidence.Finding{Check: "execute", About: name, Severity: evidence.Medium, Seen: "it was sent"})
	}
	sweep.Findings[names-1].Severity = evidence.Critical
	sweep.Checks = map[string]evidence.Outcome{"execute": sweep.Outcome, "mirror": {Verdict: evidence.Error, Coverage: coverage}}
	run.Features = map[string]evidence.FeatureResult{
		"write-sweep": sweep,
		"read-truth":  {Outcome: evidence.Outcome{Verdict: evidence.Pass, Coverage: &evidence.Coverage{Exercised: 1, Total: 2, Gaps: map[string][]string{"needs a file": {"upload"}}}}},
	}
	return run
}

func TestAnOverviewOfThousandsOfNamesIsSmallAndLeadsWithTheGravest(t *testing.T) {
	testtime.Slow(t)
	t.Parallel()
	var runs []*evidence.Run
	for i := range 8 {
		runs = append(runs, vast(fmt.Sprint("c", i)))
	}
	got, err := summarise(report.FromRuns(runs), nil, 7)
	must(t, err)
	text, err := json.Marshal(got)
	must(t, err)
	if len(text) > maxResult/2 || got.MoreFindings != 8*2001-7-findingsPerPage || got.MoreCoverage != 1 {
		t.Errorf("got %d bytes, %d more findings and %d more coverage", len(text), got.MoreFindings, got.MoreCoverage)
	}
	for _, want := range []string{
		`"findings":[{"slug":"c7","feature":"write-sweep","check":"mirror","verdict":"ERROR","reason":""},` +
			`{"slug":"c0","feature":"write-sweep","check":"execute","about":"endpoint-1999","severity":"critical","verdict":"FAIL","reason":"it was sent"}`,
		`"coverage":[{"slug":"c0","feature":"read-truth","verdict":"PASS","exercised":1,"total":2,"gaps":["needs a file (1: upload)"]}`,
		`"declarations":["c0: verify.yaml calls endpoint-0000 a read"`,
	} {
		if !strings.Contains(string(text), want) {
			t.Errorf("%s is missing from %s", want, text)
		}
	}
}

func TestAnOverviewKeepsAFullerFailAndSaysSo(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	pass, fail := evidence.FeatureResult{Outcome: evidence.Outcome{Verdict: evidence.Pass}}, evidence.FeatureResult{Outcome: evidence.Outcome{Verdict: evidence.Fail}}
	for i, features := range []map[string]evidence.FeatureResult{{"secrets": fail, "install": pass}, {"secrets": pass}} {
		dir, err := evidence.Create(root, "acme", time.Now().Add(time.Duration(i)*time.Minute))
		must(t, err)
		must(t, evidence.Finish(&evidence.Run{FormatVersion: evidence.FormatVersion, Slug: "acme", RunDir: dir, Binaries: map[string]string{"cli": "same"}, Features: features}))
	}
	results, err := report.Load([]string{root}, report.Options{})
	must(t, err)
	got, err := summarise(results, nil, 0)
	must(t, err)
	if len(got.Connectors[evidence.Fail]) != 1 || len(got.PassedOver) != 1 || !strings.HasSuffix(got.PassedOver[0], "(--features install,secrets)") {
		t.Errorf("got %+v", got)
	}
}
