package report_test

import (
	"encoding/xml"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"msp-verify/evidence"
	"msp-verify/evidence/report"
	"msp-verify/internal/testtime"
)

func TestTableShowsTheFlip(t *testing.T) {
	got := render(t, load(t, report.Options{Slugs: []string{"sound", "skipped"}}, fleet(t)), report.Table)
	_, got, _ = strings.Cut(got, "No run or shard covered 1 connector: skipped\n")
	want := `ERROR      leaky local-data: why leaky local-data

Press before 4.34: 2 connectors, 3 FAILs that a reprint should cure, 1 FAIL that a reprint may not cure
  connector  press   install  mcp-stdio  mcp-http  write-gating  read-only  local-data
  dusty      4.9.1   FAIL     PASS       PASS      PASS          PASS       PASS
  legacy     4.24.0  PASS     PASS       FAIL      SKIP          FAIL       FAIL

Press 4.34 or later: 2 connectors, 1 FAIL on a current press, 1 ERROR
  connector  press   install  mcp-stdio  mcp-http  write-gating  read-only  local-data
  leaky      4.34.0  PASS     PASS       PASS      FAIL          PASS       ERROR
  sound      4.35.3  PASS     PASS       PASS      PASS          PASS       PASS

4 connectors: 17 PASS, 5 FAIL, 1 SKIP, 1 ERROR.
`
	if diff := cmp.Diff(got, want); diff != "" {
		t.Errorf("(-got +want):\n%s", diff)
	}
}

func TestAProblemOfTheWholeRunIsToldOnce(t *testing.T) {
	root, run := t.TempDir(), newRun("acme", "4.35.0", "EEEEEE", 0)
	run.HarnessProblems = []string{"it does not compile\nmain.go:3: undefined: x"}
	for id := range run.Features {
		run.Features[id] = evidence.FeatureResult{Outcome: evidence.Outcome{Verdict: evidence.Error, Reason: evidence.NotRun + "it does not compile"}}
	}
	save(t, root, run)
	table := render(t, load(t, report.Options{}, root), report.Table)
	wantText(t, table, "it does not compile main.go:3: undefined: x")
	gated := load(t, report.Options{}, root)
	if code := gated.Judge(gate(t, ""), report.Six); code != 2 {
		t.Errorf("the gate gave %d, want 2", code)
	}
	for _, text := range []string{table, render(t, gated, report.Table), run.Summary()} {
		if n := strings.Count(text, "it does not compile"); n != 1 {
			t.Errorf("the problem is told %d times:\n%s", n, text)
		}
	}
}

func TestEveryFormatShowsTheGateAndTheUncovered(t *testing.T) {
	r := load(t, report.Options{Slugs: []string{"forgotten"}}, fleet(t))
	r.Judge(gate(t, `"legacy": ["mcp-http", "read-only", "local-data"], "sound": ["install"]`), report.Six)
	for _, format := range report.Formats() {
		t.Run(format, func(t *testing.T) {
			wantText(t, render(t, r, format), "forgotten", "now PASS; remove it from connectors", "FAIL, not listed in", "ERROR, not in known_errors")
		})
	}
	wantText(t, render(t, r, report.Table), "(FAIL)", "Gate cannot decide: 2 new, 1 stale, 2 undecided, 3 accepted.")
}

func TestJUnitCountsFollowTheGate(t *testing.T) {
	type counts struct {
		Tests    int `xml:"tests,attr"`
		Failures int `xml:"failures,attr"`
		Errors   int `xml:"errors,attr"`
		Skipped  int `xml:"skipped,attr"`
	}
	r := load(t, report.Options{}, fleet(t))
	var plain, gated counts
	must(t, xml.Unmarshal([]byte(render(t, r, report.JUnit)), &plain))
	r.Judge(gate(t, `"legacy": ["mcp-http", "read-only", "local-data"], "sound": ["install"]`), report.Six)
	must(t, xml.Unmarshal([]byte(render(t, r, report.JUnit)), &gated))
	if diff := cmp.Diff([]counts{plain, gated}, []counts{{24, 5, 1, 1}, {24, 3, 1, 4}}); diff != "" {
		t.Errorf("(-got +want):\n%s", diff)
	}
}

func TestAnnotationsSayWhatGitHubWillNotShow(t *testing.T) {
	var runs []*evidence.Run
	for i := range 12 {
		runs = append(runs, newRun(fmt.Sprint("c", i), "4.35.0", "E", 0))
	}
	lines := strings.Split(strings.TrimSpace(render(t, report.FromRuns(runs), report.GitHub)), "\n")
	if len(lines) != 10 || !strings.Contains(lines[9], "3 more") {
		t.Errorf("got %q, want nine and a count of the rest", lines)
	}
}

// bigFleet has the longest texts that a report shows, in every cell.
func bigFleet(t testing.TB, connectors int) string {
	root, long := t.TempDir(), strings.Repeat("x", 3000)
	transcript := strings.Repeat(jsonLines(t, evidence.TranscriptLine{Time: epoch, Dir: "recv-raw", Msg: []byte(`"` + long + `"`)}), 50)
	for i := range connectors {
		run := newRun(fmt.Sprint("c", i), "4.24.0", "FFFFFFFFFFFFFFF", 0)
		for id := range run.Features {
			run.Features[id] = evidence.FeatureResult{Outcome: evidence.Outcome{Verdict: evidence.Fail, Reason: long, Wanted: long}}
		}
		save(t, root, run, "f2-mcp-stdio/session.jsonl", transcript)
	}
	return root
}

func TestReportsOfALargeFleetStayWithinTheirLimits(t *testing.T) {
	testtime.Slow(t)
	r := load(t, report.Options{}, bigFleet(t, 110))
	for format, limit := range map[string]int{report.Markdown: 1 << 20, report.HTML: 10 << 20} {
		if size := len(render(t, r, format)); size > limit {
			t.Errorf("%s: got %d bytes, want at most %d", format, size, limit)
		}
	}
}

func BenchmarkReportOf100Connectors(b *testing.B) {
	root := bigFleet(b, 100)
	for _, format := range []string{report.Table, report.HTML} {
		b.Run(format, func(b *testing.B) {
			for b.Loop() {
				must(b, load(b, report.Options{}, root).Write(io.Discard, format))
			}
		})
	}
}
