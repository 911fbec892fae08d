package features

import (
	"testing"

	"msp-verify/evidence"
)

func TestEveryFeatureHasAWholeGuide(t *testing.T) {
	for _, f := range evidence.Features() {
		if g := About(f.ID); g.Catches == "" || g.Claim == "" {
			t.Errorf("%s lacks a part: %+v", f.ID, g)
		}
	}
	if g := About("nothing"); g.Claim != "" {
		t.Errorf("an unknown id has the guide %+v", g)
	}
}
