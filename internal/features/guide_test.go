package features

import (
	"io/fs"
	"slices"
	"strings"
	"testing"

	"msp-verify/evidence"
)

func TestEveryFeatureHasAWholeGuide(t *testing.T) {
	severities := []evidence.Severity{evidence.Critical, evidence.High, evidence.Medium, evidence.Low}
	for _, f := range evidence.Features() {
		g := About(f.ID)
		if slices.Contains([]string{g.Catches, g.Claim, g.Example, g.Standalone, g.Evidence}, "") || len(g.Tried) == 0 || len(g.Limits) == 0 ||
			!slices.Contains(severities, g.Severity) || g.Fails == "" && len(g.Checks) == 0 {
			t.Errorf("%s lacks a part: %+v", f.ID, g)
		}
		if strings.ContainsAny(g.Catches+g.Claim, "`[*|") {
			t.Errorf("%s has Markdown in a text that reports show as it is", f.ID)
		}
		named := map[string]bool{"": true}
		for _, c := range g.Checks {
			if named[c.Name] || c.Fails == "" || !slices.Contains(severities, c.Severity) {
				t.Errorf("%s has a sub-check that is repeated or lacks a part: %+v", f.ID, c)
			}
			named[c.Name] = true
		}
	}
	if files, _ := fs.Glob(sources, "guides/*"); len(files) != len(evidence.Features()) {
		t.Errorf("got %d guides for %d features", len(files), len(evidence.Features()))
	}
	if g := About("nothing"); g.Claim != "" {
		t.Errorf("an unknown id has the guide %+v", g)
	}
}

func TestAFindingHasItsSubChecksSeverityOrElseItsFeatures(t *testing.T) {
	for check, want := range map[string]evidence.Severity{"execute": evidence.Critical, "preview": evidence.Medium, "": evidence.High} {
		if got := About("write-sweep").SeverityOf(check); got != want {
			t.Errorf("%q: got %s, want %s", check, got, want)
		}
	}
}
