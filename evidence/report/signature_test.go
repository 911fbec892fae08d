package report_test

import (
	"errors"
	"strings"
	"testing"

	"msp-verify/evidence/report"
)

func TestAnUnsignedRunAddsNothingToSignedResults(t *testing.T) {
	root := t.TempDir()
	save(t, root, of("one", sweep("FAIL x:FAIL,!a", 0)))
	unsigned := save(t, root, of("one", sweepAlone("FAIL x:FAIL,!planted", 1)))
	save(t, root, of("one", sweepAlone("PASS x:PASS,+a", 2)))
	wantText(t, render(t, load(t, report.Options{}, root), report.JSON), "planted")

	r := load(t, report.Options{Signature: &report.Signature{Verify: func(runDir string) error {
		return map[string]error{unsigned: errors.New("unsigned")}[runDir]
	}}}, root)
	if text := render(t, r, report.JSON); strings.Contains(text, "planted") || len(r.Doubts()) > 0 {
		t.Errorf("got the doubts %q, and:\n%s", r.Doubts(), text)
	}
}
