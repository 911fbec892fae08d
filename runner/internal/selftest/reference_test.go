package selftest

import (
	"testing"

	"msp-verify/evidence"
	"msp-verify/internal/features"
)

func TestTheReferenceHasTheSubChecksThatTheCasesName(t *testing.T) {
	type subCheck struct{ feature, name string }
	// A case is built from source, so none can be a bundle that lacks a file.
	named := map[subCheck]bool{{"mcp-stdio", "bundle"}: true}
	for _, c := range Cases() {
		if c.Check != "" {
			named[subCheck{c.Feature, c.Check}] = true
		}
	}
	for _, f := range evidence.Features() {
		for _, c := range features.About(f.ID).Checks {
			if !named[subCheck{f.ID, c.Name}] {
				t.Errorf("no case names %s / %s", f.ID, c.Name)
			}
			delete(named, subCheck{f.ID, c.Name})
		}
	}
	for c := range named {
		t.Errorf("internal/features/guides/%s.yaml lacks the sub-check %q", c.feature, c.name)
	}
}
