package report_test

import (
	"path/filepath"
	"testing"

	"msp-verify/evidence"
	"msp-verify/evidence/baseline"
	"msp-verify/evidence/internal/evidencetest"
	"msp-verify/evidence/report"
)

func of(binary string, run *evidence.Run) *evidence.Run {
	run.Binaries = map[string]string{"acme-mcp": binary}
	return run
}

func sweepAlone(result string, minute int) *evidence.Run {
	return evidencetest.Set(newRun("acme", "4.35.0", "------P", minute), "write-sweep", result)
}

// writtenFrom is a gate whose baseline was written from the root.
func writtenFrom(t *testing.T, root string) *baseline.Gate {
	path := filepath.Join(t.TempDir(), "baseline.json")
	runs, _ := load(t, report.Options{}, root).Sound()
	_, err := baseline.Update(path, runs)
	must(t, err)
	g, err := baseline.Open(t.Context(), path, "")
	must(t, err)
	return g
}

func TestARunOfFewerFeaturesReplacesNoFullerFail(t *testing.T) {
	root := t.TempDir()
	save(t, root, of("one", sweep("FAIL x:FAIL,!a", 0)))
	save(t, root, of("one", sweepAlone("PASS x:PASS,+a", 1)))
	r := load(t, report.Options{}, root)
	if code := r.Judge(gate(t, ""), report.Six); code != 1 {
		t.Errorf("got exit %d, want 1", code)
	}
	for _, format := range report.Formats() {
		want := "replaces it (--features install,mcp-stdio,mcp-http,write-gating,read-only,local-data,write-sweep)"
		if format == report.JSON {
			want = `"passed_over": "` + root
		}
		wantText(t, render(t, r, format), want)
	}
	r.Judge(writtenFrom(t, root), report.Six)
	wantText(t, render(t, r, report.Table), "(FAIL 1/1)", "newer run passed over", "Gate passed")

	for name, newer := range map[string]*evidence.Run{"as many features": of("one", sweep("PASS x:PASS,+a", 2)), "other binaries": of("two", sweepAlone("PASS x:PASS,+a", 2))} {
		other := t.TempDir()
		save(t, other, newer)
		if r := load(t, report.Options{}, root, other); r.Judge(gate(t, ""), report.Six) != 0 || len(r.PassedOver()) > 0 {
			t.Errorf("a run of %s did not replace it:\n%s", name, render(t, r, report.Table))
		}
	}
}

func TestARunThatIsPassedOverStillAddsItsFindings(t *testing.T) {
	root := t.TempDir()
	save(t, root, of("one", sweep("FAIL x:FAIL,!a,+b", 0)))
	rules := writtenFrom(t, root)
	save(t, root, of("one", sweepAlone("FAIL x:FAIL,+a,!b", 1)))
	r := load(t, report.Options{}, root)
	r.Judge(rules, report.Six)
	wantText(t, render(t, r, report.Table), "x: b was sent", "Gate failed: 1 new, 0 stale, 0 undecided, 1 accepted.")
}

func TestAFullerResultOfAnotherCommitIsNotPassedOverInSilence(t *testing.T) {
	root, older := t.TempDir(), of("one", sweep("FAIL x:FAIL,!a", 0))
	older.Head = otherHead
	save(t, root, older)
	save(t, root, of("one", newRun("acme", "4.35.0", "PPPPPP", 1)))
	save(t, root, of("one", sweepAlone("PASS x:PASS,+a", 2)))
	r := load(t, report.Options{Head: head}, root)
	if code := r.Judge(gate(t, ""), report.Six); code != 2 {
		t.Errorf("got exit %d, want 2:\n%s", code, render(t, r, report.Table))
	}
}

func TestEachResultIsJudgedByItsOwnRunsSurface(t *testing.T) {
	root := t.TempDir()
	save(t, root, sweep("PASS x:PASS,+a,+b", 0))
	rules := writtenFrom(t, root)
	for i, c := range []struct {
		result, want string
		exit         int
	}{
		{"PASS x:PASS,+a =b", "x / b: no longer checked", 1},
		{"PASS x:PASS,+a", "held and no longer exists: x / b", 0},
	} {
		save(t, root, sweepAlone(c.result, 2*i+1))
		save(t, root, newRun("acme", "4.35.0", "P", 2*i+2))
		r := load(t, report.Options{}, root)
		if code := r.Judge(rules, report.Six); code != c.exit {
			t.Errorf("%s: got exit %d, want %d", c.result, code, c.exit)
		}
		for _, format := range report.Formats() {
			wantText(t, render(t, r, format), c.want)
		}
		wantText(t, render(t, r, report.JUnit), []string{`failures="0"`, `failures="1"`}[c.exit])
	}
}
