package baseline_test

import (
	"strings"
	"testing"

	"msp-verify/evidence"
	"msp-verify/evidence/baseline"
	"msp-verify/evidence/internal/compare"
	"msp-verify/evidence/internal/evidencetest"
	"msp-verify/internal/gittest"
)

const detailName = "ci/accepted.detail.json"

// sweep is a run of the six features and write-sweep.
func sweep(result string) *evidence.Run { return evidencetest.Set(run("acme"), "write-sweep", result) }

// said spells the rulings as "KIND CHECK / ABOUT; ...".
func said(d baseline.Decision) string {
	var rulings []string
	for _, r := range d.Findings {
		rulings = append(rulings, strings.TrimSpace(string(r.Kind)+" "+compare.Item{Check: r.Check, About: r.About}.String()))
	}
	return strings.Join(rulings, "; ")
}

// In each case the baseline is written from was, and the gate judges now.
var gateCases = map[string]struct {
	was, now, want string
	exit           int
}{
	"the same findings":               {"FAIL x:FAIL,!a,+b", "FAIL x:FAIL,!a,+b", "accepted", 0},
	"a new finding":                   {"FAIL x:FAIL,!a,+b", "FAIL x:FAIL,!a,!b", "new x / b; accepted", 1},
	"the same name in another check":  {"FAIL x:FAIL,!a", "FAIL x:FAIL,!a y:FAIL,!a", "new y / a; accepted", 1},
	"one finding for another":         {"FAIL x:FAIL,!a,+b", "FAIL x:FAIL,+a,!b", "new x / b; stale x / a", 1},
	"findings of a feature that held": {"PASS x:PASS,+a,+b", "FAIL x:FAIL,!a,!b", "new x / a; new x / b", 1},
	"a finding leaves none to try":    {"PASS x:PASS,+a,+b y:PASS,+a,+b", "FAIL x:FAIL,+a,!b y:PASS,+a", "new x / b", 1},
	"all findings cured":              {"FAIL x:FAIL,!a,!b", "PASS x:PASS,+a,+b", "stale", 1},
	"a finding's endpoint deleted":    {"FAIL x:FAIL,!a,!b", "FAIL x:FAIL,!a", "accepted; stale x / b", 1},

	"a PASS that became SKIP":       {"PASS x:PASS,+a,+b", "SKIP", "unchecked", 1},
	"a FAIL that became SKIP":       {"FAIL x:FAIL,!a", "SKIP", "unchecked", 1},
	"a check that became SKIP":      {"PASS x:PASS,+a,+b y:PASS", "PASS x:SKIP y:PASS =a", "unchecked x", 1},
	"a failing check, now SKIP":     {"FAIL x:FAIL,!a y:PASS", "PASS x:SKIP y:PASS =a", "unchecked x", 1},
	"a check's ERROR behind a FAIL": {"FAIL x:FAIL,!a y:PASS", "FAIL x:FAIL,!a y:ERROR", "accepted; undecided y", 2},
	"a SKIP that stays":             {"SKIP", "SKIP", "", 0},
	"a SKIP that became PASS":       {"SKIP", "PASS x:PASS,+a", "", 0},
	"a check that does not apply":   {"PASS x:PASS,+a y:PASS,+b", "PASS x:PASS,+a =b", "", 0},
	"a finding's check is absent":   {"FAIL x:PASS,+a y:FAIL,!b", "PASS x:PASS,+a =b", "", 0},

	"a name became a gap":           {"PASS x:PASS,+a,+b", "PASS x:PASS,+a,?b", "unchecked x / b", 1},
	"a name is only in the surface": {"PASS x:PASS,+a,+b", "PASS x:PASS,+a =b", "unchecked x / b", 1},
	"a name left one check of two":  {"PASS x:PASS,+a,+b y:PASS,+b", "PASS x:PASS,+a y:PASS,+b", "unchecked x / b", 1},
	"a finding became a gap":        {"FAIL x:FAIL,!a,+b", "PASS x:PASS,?a,+b", "unchecked x / a", 1},
	"a finding is only in surface":  {"FAIL x:FAIL,!a,+b", "PASS x:PASS,+b =a", "unchecked x / a", 1},
	"a name no longer exists":       {"PASS x:PASS,+a,+b", "PASS x:PASS,+a", "gone", 0},
	"a gap that always was one":     {"PASS x:PASS,+a,?b", "PASS x:PASS,+a,?b,?c", "", 0},
	"more holds":                    {"PASS x:PASS,+a,?b", "PASS x:PASS,+a,+b y:PASS,+c", "", 0},

	"an accepted ERROR":             {"ERROR x:ERROR,+a,?b,?c", "ERROR x:ERROR,+a,?b,?c", "accepted", 0},
	"it exercises less":             {"ERROR x:ERROR,+a,?b,?c", "ERROR x:ERROR,?a,?b,?c", "accepted; unchecked x / a", 1},
	"it breaks off at the start":    {"ERROR x:ERROR,+a,?b,?c", "ERROR", "accepted; undecided x / a", 2},
	"an ERROR that is not accepted": {"PASS x:PASS,+a", "ERROR x:ERROR,?a", "undecided", 2},

	"an old baseline run, a new one": {"FAIL x:FAIL y:PASS", "FAIL x:FAIL,!a,!b y:PASS,+c", "accepted", 0},
	"a finding where it had passed":  {"FAIL x:FAIL y:PASS", "FAIL x:FAIL,!a y:FAIL,!c", "new y / c; accepted", 1},
	"two old runs":                   {"FAIL x:FAIL y:PASS", "FAIL x:FAIL y:PASS", "accepted", 0},
	"an old run that fails more":     {"FAIL x:FAIL y:PASS", "FAIL x:FAIL y:FAIL", "undecided", 2},
	"an old FAIL against findings":   {"FAIL x:FAIL,!a", "FAIL x:FAIL", "undecided", 2},
	"an old PASS against names":      {"PASS x:PASS,+a,+b", "PASS x:PASS", "undecided", 2},
	"an old PASS against no names":   {"PASS x:PASS", "PASS x:PASS", "", 0},
}

func TestTheGateAgainstWhatWasWritten(t *testing.T) {
	for name, c := range gateCases {
		repo := gittest.At(t, t.TempDir())
		update(t, repo, sweep(c.was))
		if got := open(t, repo, "").Judge(sweep(c.now)); said(got) != c.want || got.ExitCode != c.exit {
			t.Errorf("%s: got %q and exit %d, want %q and %d", name, said(got), got.ExitCode, c.want, c.exit)
		}
	}
}

func TestWritingAgainNeverHidesWhatIsNoLongerChecked(t *testing.T) {
	for name, c := range gateCases {
		repo := gittest.At(t, t.TempDir())
		update(t, repo, sweep(c.was))
		now := sweep(c.now)
		for _, reason := range []string{"", "on purpose"} {
			written, err := baseline.Write(repo.Path(mainName), []*evidence.Run{now}, reason)
			if err != nil {
				t.Fatal(err)
			}
			told, got := len(written.Unchecked)+len(written.LeftOut) > 0, open(t, repo, "").Judge(now)
			if told != (got.ExitCode != 0) || reason != "" && len(written.Unchecked) > 0 || reason == "" && strings.Contains(c.want, "unchecked") && !told {
				t.Errorf("%s, with the reason %q: wrote %+v, and then the gate said %q", name, reason, written, said(got))
			}
		}
	}
}

func TestAnErrorForWantOfCoverageNamesWhatIsNoLongerChecked(t *testing.T) {
	repo := gittest.At(t, t.TempDir())
	update(t, repo, sweep("PASS x:PASS,+a,+b,+c"))
	now := sweep("ERROR x:ERROR,+a,?b,?c")
	result := now.Features["write-sweep"]
	result.Cause = evidence.CauseConnector
	now.Features["write-sweep"] = result
	if got, want := open(t, repo, "").Judge(now), "unchecked x / b; unchecked x / c"; said(got) != want || got.ExitCode != 1 {
		t.Errorf("got %q and exit %d, want %q and 1", said(got), got.ExitCode, want)
	}
}

func TestOnlyARunWithTheFeatureThatShowedAFindingCuresIt(t *testing.T) {
	repo := gittest.At(t, t.TempDir())
	update(t, repo, evidencetest.Set(sweep("FAIL x:FAIL,!a@egress"), "egress", "PASS"))
	before := repo.Read(deepName) + repo.Read(detailName)
	for egress, want := range map[string]string{"": "", "ERROR": "undecided", "PASS": "stale"} {
		now := sweep("PASS x:PASS,+a")
		if egress != "" {
			evidencetest.Set(now, "egress", egress)
		}
		if got := said(open(t, repo, "").Judge(now)); got != want {
			t.Errorf("with egress %q: got %q, want %q", egress, got, want)
		}
	}
	update(t, repo, sweep("PASS x:PASS,+a"))
	if after := repo.Read(deepName) + repo.Read(detailName); after != before {
		t.Errorf("a run without egress rewrote the files:\n%s", after)
	}
}

func TestAListedFailThatBecameSkipNeedsNoDetailFile(t *testing.T) {
	repo := gittest.With(t, mainName, listing('F', "write-gating"))
	skipped := run("acme", "write-gating", "SKIP")
	if got := open(t, repo, "").Judge(skipped); said(got) != "unchecked" || got.ExitCode != 1 {
		t.Errorf("got %+v, want it no longer checked", got)
	}
	if changes := update(t, repo, skipped); len(changes) > 0 {
		t.Errorf("writing made the changes %v", changes)
	}
	if _, err := baseline.Write(repo.Path(mainName), []*evidence.Run{skipped}, "it no longer writes"); err != nil {
		t.Fatal(err)
	}
	if got := open(t, repo, "main").Judge(skipped); got.ExitCode != 0 || len(got.Removals) != 1 {
		t.Errorf("with the removal recorded, got %+v", got)
	}
}

func TestAConnectorThatTheDetailFileLacksIsJudgedByTheLists(t *testing.T) {
	repo := gittest.With(t, mainName, empty, deepName, listing('F', "write-sweep"))
	update(t, repo, run("other"))
	if got := said(open(t, repo, "").Judge(sweep("FAIL x:FAIL,!a"))); got != "accepted" {
		t.Errorf("got %q, want it accepted", got)
	}
	// Nor does a write of other features narrow what the lists accept.
	update(t, repo, run("acme"))
	if got := said(open(t, repo, "").Judge(sweep("FAIL x:FAIL,!a"))); got != "accepted" {
		t.Errorf("after a write of the six, got %q, want it accepted", got)
	}
}
