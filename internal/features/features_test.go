package features

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"msp-verify/evidence"
)

func TestDeepStaysAtFifteenAndAllIsEveryFeature(t *testing.T) {
	for _, c := range []struct {
		words       string
		deep        bool
		first, last int
	}{{"", false, 1, 6}, {"", true, 1, 15}, {"ALL", false, 1, len(evidence.Features())}, {"requests", true, 7, 16}, {"17 requests", false, 16, 17}} {
		got, err := Choose(strings.Fields(c.words), c.deep)
		if want := evidence.Features()[c.first-1 : c.last]; err != nil || fmt.Sprint(got) != fmt.Sprint(want) {
			t.Errorf("%q, deep %v: got %v, %v", c.words, c.deep, got, err)
		}
	}
	if _, err := Choose([]string{"0"}, false); err == nil || !strings.Contains(err.Error(), "tool-integrity, all") {
		t.Errorf("got %v", err)
	}
}

func TestRunByNamesTheLeastChoiceThatHasTheFeature(t *testing.T) {
	plain, _ := Choose(nil, false)
	deep, _ := Choose(nil, true)
	for _, f := range evidence.Features() {
		want := "--features all"
		if slices.Contains(plain, f) {
			want = "default"
		} else if slices.Contains(deep, f) {
			want = "--deep"
		}
		if got := RunBy(f); got != want {
			t.Errorf("%s: got %q, want %q", f.ID, got, want)
		}
	}
}
