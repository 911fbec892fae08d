package judge

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"msp-verify/evidence"
)

func TestWhatDiffersFromRunToRunIsLeftOut(t *testing.T) {
	for got, want := range map[string]string{
		Steady("~/.cache/x-cli/http/00f97ca229d243d8.json"):                     "~/.cache/x-cli/http/*.json",
		Steady("~/.config/oauth2/backup-2026-12-29.db"):                         "~/.config/oauth2/backup*.db",
		Quote("GET http://127.0.0.1:41234/x: open /sandbox/home/read-3/.x: no"): `"GET http://127.0.0.1/x: open ~/.x: no"`,
		Some(strings.Fields("a b c d e f g")):                                   "a, b, c, d, e and 2 more",
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestOfAllThatIsSaidOfOneThingTheWorstStands(t *testing.T) {
	var tally Tally
	for _, name := range []string{"held", "gap", "faulty"} {
		tally.Hold(name)
	}
	tally.Gap("gap", "why")
	tally.Fault("faulty", Fail("calm", "first"))
	tally.Fault("faulty", Fail("calm", "second"))
	tally.Hold("gap")
	tally.Block("faulty", "late", evidence.CauseHarness)
	got := tally.Result()
	want := []any{&evidence.Coverage{Exercised: 2, Total: 3, Gaps: map[string][]string{"why": {"gap"}}}, []string{"held"}, []evidence.Finding{{About: "faulty", Seen: "first", Wanted: "calm"}}}
	if diff := cmp.Diff([]any{got.Coverage, tally.Held(), got.Findings}, want); diff != "" {
		t.Error(diff)
	}
}
