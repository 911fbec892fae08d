package report_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"msp-verify/evidence"
	"msp-verify/evidence/internal/evidencetest"
	"msp-verify/evidence/report"
)

// sweep is a run of the six features and write-sweep.
func sweep(result string, minute int) *evidence.Run {
	return evidencetest.Set(newRun("acme", "4.35.0", "PPPPPPP", minute), "write-sweep", result)
}

func TestEveryFormatShowsFindingsCoverageAndDeclarations(t *testing.T) {
	run := evidencetest.Set(sweep("FAIL execute:FAIL,!notes.add,!tickets.delete,+list", 0), "read-truth", "PASS tools:PASS,+a,+b,?upload")
	run.Features["write-sweep"].Findings[0].Severity = evidence.Low
	run.Declarations = []string{"verify.yaml calls POST /kb/init a read"}
	root := t.TempDir()
	save(t, root, run)
	r := load(t, report.Options{}, root)
	for _, gated := range []bool{false, true} {
		if gated {
			r.Judge(gate(t, ""), report.Six)
		}
		for _, format := range report.Formats() {
			got := render(t, r, format)
			wantText(t, got, run.Declarations[0], "needs a file", "upload", "tickets.delete was sent")
			if format == report.JSON {
				wantText(t, got, `"exercised": 2`, `"severity": "critical"`)
				continue
			}
			wantText(t, got, "PASS 2/3", "[low]")
			if strings.Index(got, "tickets.delete was sent") > strings.Index(got, "notes.add was sent") {
				t.Errorf("%s does not put the gravest first:\n%s", format, got)
			}
		}
	}
	wantText(t, render(t, r, report.Table), "FAIL 3/3  PASS 2/3", "7 PASS (1 partial), 1 FAIL", "Not exercised\n  acme read-truth PASS 2/3: needs a file (1: upload)\n")
}

func TestThousandsOfFindingsHideNoOtherFeature(t *testing.T) {
	names := ""
	for i := range 3000 {
		names += fmt.Sprintf(",!write%d,?gap%d", i, i)
	}
	r := report.FromRuns([]*evidence.Run{evidencetest.Set(sweep("FAIL x:FAIL"+names, 0), "secrets", "FAIL files:FAIL,!TOKEN")})
	for _, format := range []string{report.Table, report.Markdown, report.JUnit, report.HTML} {
		got := render(t, r, format)
		wantText(t, got, "TOKEN was sent", "and 2")
		if len(got) > 64<<10 {
			t.Errorf("%s has %d bytes", format, len(got))
		}
	}
}

func TestDiffWorksOnFindingsAndCoverage(t *testing.T) {
	for name, c := range map[string]struct{ was, now, want string }{
		"nothing":       {"FAIL x:FAIL,!a,+b", "FAIL x:FAIL,+b,!a", ""},
		"new and cured": {"FAIL x:FAIL,!a,+b", "FAIL x:FAIL,+a,!b", "finding new: write-sweep / x / b [critical]: b was sent; finding cured: write-sweep / x / a [critical]: a was sent"},
		"a finding became a gap": {"FAIL x:FAIL,!a,+b", "PASS x:PASS,?a,+b",
			"write-sweep FAIL -> PASS; finding no longer checked: write-sweep / x / a [critical]: it still exists and was not exercised: needs a file; coverage of write-sweep 2/2 -> 1/2"},
		"a FAIL became SKIP":        {"FAIL x:FAIL,!a,+b", "SKIP", "write-sweep FAIL -> SKIP; finding no longer checked: write-sweep / x / a [critical]: now SKIP: why write-sweep"},
		"a check became SKIP":       {"PASS x:PASS,+a,+b y:PASS,+c", "PASS x:SKIP y:PASS,+c", "no longer checked: write-sweep / x: now SKIP: why x; coverage of write-sweep 3/3 -> 1/1"},
		"only a check's coverage":   {"PASS x:PASS,+a,?b y:PASS,+c", "PASS x:PASS,+a y:PASS,+c,?b", "coverage of write-sweep / x 1/2 -> 1/1; coverage of write-sweep / y 1/1 -> 1/2"},
		"no session that showed it": {"FAIL x:FAIL,!a@egress", "PASS x:PASS,+a", "write-sweep FAIL -> PASS"},
		"an old FAIL before":        {"FAIL x:FAIL", "FAIL x:FAIL,!a,!b", "findings of write-sweep not compared: the old result names none"},
		"an old FAIL after":         {"FAIL x:FAIL,!a,+b", "FAIL x:FAIL", "findings of write-sweep not compared: the new result names none, and does not say what it exercised"},
		"an old PASS after":         {"FAIL x:FAIL,!a", "PASS x:PASS", "write-sweep FAIL -> PASS; findings of write-sweep not compared: the new result names none, and does not say what it exercised"},
	} {
		was, now := t.TempDir(), t.TempDir()
		save(t, was, sweep(c.was, 0), toolsFile, "[]")
		save(t, now, sweep(c.now, 1), toolsFile, "[]")
		r := load(t, report.Options{}, now)
		must(t, r.Compare(was, report.Options{}))
		var changes []string
		for line := range strings.SplitSeq(render(t, r, report.Table), "\n") {
			if change, found := strings.CutPrefix(line, "  acme: "); found {
				changes = append(changes, change)
			}
		}
		if diff := cmp.Diff(strings.Join(changes, "; "), c.want); diff != "" {
			t.Errorf("%s (-got +want):\n%s", name, diff)
		}
	}
}

func TestOneCauseIsToldOnceAndTheGravestFirst(t *testing.T) {
	var runs []*evidence.Run
	for _, slug := range []string{"a", "b", "c"} {
		run := evidencetest.Set(newRun(slug, "4.24.0", "PPPPPPP", 0), "write-sweep", "FAIL execute:FAIL,!x,!y,!z")
		evidencetest.Set(evidencetest.Set(run, "write-gating", "FAIL :FAIL,!unconfirmed"), "install", "FAIL --version:FAIL,!v")
		run.Features["install"].Findings[0].Severity = evidence.Low
		runs = append(runs, run)
	}
	for _, format := range []string{report.Table, report.Markdown, report.GitHub} {
		got := render(t, report.FromRuns(runs), format)
		const title = "It changes the vendor's data without being confirmed"
		if strings.Count(got, title) != 1 || strings.Index(got, title) > strings.Index(got, "A basic command fails") {
			t.Errorf("%s does not tell the critical cause once and first:\n%s", format, got)
		}
		wantText(t, got, "a write-gating", "b write-gating", "c write-gating", "with nobody asked", "send only when confirm", "generate it again, with press 4.34")
	}
	wantText(t, render(t, report.FromRuns(runs), report.Table), "15 findings with 2 causes: 1 critical, 1 low.\n\nCRITICAL", "and 8 more, also in b write-sweep / execute, c write-sweep / execute")
}

func TestAcceptedFindingsAreCountedAndNotPrinted(t *testing.T) {
	run := evidencetest.Set(newRun("acme", "4.35.0", "PPPPPP", 0), "write-gating", "FAIL :FAIL,!old")
	r := report.FromRuns([]*evidence.Run{evidencetest.Set(run, "read-only", "FAIL :FAIL,!fresh")})
	r.Judge(gate(t, `"acme": ["write-gating"]`), report.Six)
	for _, format := range []string{report.Table, report.Markdown} {
		got := render(t, r, format)
		wantText(t, got, "1 new finding: 1 critical. The baseline accepts 1 finding.", "fresh was sent", "not listed in")
		if strings.Contains(got, "old was sent") {
			t.Errorf("%s prints what is accepted:\n%s", format, got)
		}
	}
}

func TestTheFindingsOfAListedErrorThatNowFailsAreTold(t *testing.T) {
	r := report.FromRuns([]*evidence.Run{evidencetest.Set(newRun("acme", "4.35.0", "PPPPPP", 0), "write-gating", "FAIL :FAIL,!purge")})
	r.Judge(gate(t, `}, "known_errors": {"acme": ["write-gating"]`), report.Six)
	for _, format := range []string{report.Table, report.Markdown, report.HTML} {
		wantText(t, render(t, r, format), "1 unaccepted finding: 1 critical", "Not accepted by the baseline", "purge was sent")
	}
}

func TestWithOlderEvidenceTheNewComesFirst(t *testing.T) {
	was, now := t.TempDir(), t.TempDir()
	save(t, was, sweep("FAIL execute:FAIL,!old preview:PASS,+fresh", 0))
	run := sweep("FAIL execute:FAIL,!old preview:FAIL,!fresh", 1)
	run.Features["write-sweep"].Findings[1].Severity = evidence.Medium
	save(t, now, run)
	r := load(t, report.Options{}, now)
	must(t, r.Compare(was, report.Options{}))
	wantText(t, render(t, r, report.Table), "1 new finding: 1 medium. 1 older finding: 1 critical.\n\nMEDIUM", "Found before too:\n\nCRITICAL")
}

func TestAnOldFailHasALineForEachSubCheck(t *testing.T) {
	run := evidencetest.Set(newRun("acme", "4.35.0", "PPPPPP", 0), "local-data", "FAIL doctor:PASS purge:FAIL sync:FAIL")
	for _, format := range []string{report.Table, report.Markdown} {
		got := render(t, report.FromRuns([]*evidence.Run{run}), format)
		wantText(t, got, "2 findings", "why purge", "why sync")
		if strings.Contains(got, "why local-data") {
			t.Errorf("%s has the joined reason:\n%s", format, got)
		}
	}
}
