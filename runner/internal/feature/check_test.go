package feature

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"msp-verify/evidence"
	"msp-verify/runner/internal/agent/drive"
	"msp-verify/vendorsim"
)

// ruling is a row of a decision table: what a judge said, and the verdict and words that it should have said.
type ruling struct {
	got    Check
	want   evidence.Verdict
	reason string
}

func holdRulings(t *testing.T, table map[string]ruling) {
	t.Helper()
	for name, row := range table {
		switch got := row.got; {
		case got.Verdict != row.want || !strings.Contains(got.Reason, row.reason):
			t.Errorf("%s: got %s %q, want %s with %q", name, got.Verdict, got.Reason, row.want, row.reason)
		case got.Verdict == evidence.Fail && got.Wanted == "":
			t.Errorf("%s: a FAIL does not say what was wanted", name)
		case got.Verdict == evidence.Error && got.Cause == "":
			t.Errorf("%s: an ERROR does not say whose it is", name)
		}
	}
}

// altered returns a changed copy of a sound observation.
func altered[T any](sound T, change func(*T)) T {
	change(&sound)
	return sound
}

func verbatim(text string) string { return text }

var (
	exitedOne    = evidence.Command{Name: "step", RC: 1}
	ranOutOfTime = evidence.Command{Name: "step", RC: -1, TimedOut: true, Seconds: 60}

	loginRequest = vendorsim.Request{Method: "POST", Target: "/oauth/token", Login: true}
	listRequest  = vendorsim.Request{Method: "GET", Target: "/tickets?key=hidden"}
)

func TestCombineFollowsTheGravestCheck(t *testing.T) {
	passed, failed, skipped, broke := pass("p").as("p"), fail("w", "f").as("f"), skip("s").as("s"), unjudged("e").as("e")
	for _, row := range []struct {
		checks []Check
		want   evidence.Verdict
	}{
		{nil, evidence.Error},
		{[]Check{skipped, skip("t").as("t")}, evidence.Skip},
		{[]Check{skipped, passed}, evidence.Pass},
		{[]Check{passed, skipped, broke}, evidence.Error},
		{[]Check{passed, broke, failed, skipped}, evidence.Fail},
	} {
		if got := combine(evidence.Features()[0], row.checks); got.Verdict != row.want || len(got.Checks) != len(row.checks) {
			t.Errorf("%v: got %+v, want %s and each sub-check", row.checks, got, row.want)
		}
	}
}

func TestCombineNamesFilesAndLeadsWithTheFailure(t *testing.T) {
	got := combine(evidence.Features()[2], []Check{pass("fine").as("a"), fail("calm", "loud").in("b.json").as("b"), pass("namesake").as("b")})
	loud := evidence.Outcome{Verdict: evidence.Fail, Reason: "loud", Wanted: "calm", File: "f3-mcp-http/b.json"}
	want := evidence.FeatureResult{
		Outcome: altered(loud, func(o *evidence.Outcome) { o.Reason = "b FAIL: loud; a PASS: fine; b PASS: namesake" }),
		Checks:  map[string]evidence.Outcome{"a": {Verdict: evidence.Pass, Reason: "fine"}, "b": loud},
	}
	if diff := cmp.Diff(got, want); diff != "" {
		t.Errorf("(-got +want):\n%s", diff)
	}
	if got := combine(evidence.Features()[1], []Check{pass("alone")}); got.Reason != "alone" || got.Checks != nil {
		t.Errorf("a lone check with no name gave %+v", got)
	}
}

func TestSilenceIsNotJudgedAndAnExitIs(t *testing.T) {
	holdRulings(t, map[string]ruling{
		"silent": {unanswered(fmt.Errorf("%w for 1s", drive.ErrSilent)), evidence.Error, "did not answer"},
		"exited": {unanswered(errors.New("the server exited 1")), evidence.Fail, "exited 1"},
	})
}

func TestReasonsStayShortAndHoldNoQuery(t *testing.T) {
	for got, want := range map[string]string{
		describe(listRequest): "GET /tickets",
		describe(vendorsim.Request{Method: "POST", Target: "/rpc", Call: "add"}): "POST /rpc#add",
		some(strings.Fields("a b c d e f g")):                                    "a, b, c, d, e and 2 more",
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
