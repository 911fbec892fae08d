package chain

import (
	"strings"
	"testing"

	"msp-verify/evidence"
	"msp-verify/evidence/baseline"
	"msp-verify/evidence/receipts"
	"msp-verify/internal/enginetest"
	"msp-verify/internal/gittest"
	"msp-verify/internal/testtime"
	"msp-verify/runner/internal/demo"
)

const (
	soundCheck    = "connector " + demo.Sound
	oldStyleCheck = "connector " + demo.OldStyle
	emptyBaseline = `{"connectors": {}}`
	fullBaseline  = `{"connectors": {"legacy": ["mcp-http", "write-gating", "read-only", "local-data"]}}`
)

func demoCheckout(t *testing.T, files ...string) *gittest.Repo {
	t.Helper()
	r := gittest.New(t)
	if err := demo.Lay(r.Dir); err != nil {
		t.Fatal(err)
	}
	r.Write(files...)
	return r
}

func touch(r *gittest.Repo, slugs ...string) {
	for _, slug := range slugs {
		r.Write("skills/"+slug+"/NOTES.md", "touched")
	}
}

func TestTouchedConnectorsAreChecks(t *testing.T) {
	testtime.Slow(t)
	t.Parallel()
	want := func(r *gittest.Repo, checks ...string) {
		t.Helper()
		listing, err := List(t.Context(), Options{Dir: r.Path("skills")})
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, check := range listing.Checks {
			got = append(got, check.Name)
		}
		if strings.Join(got, ",") != strings.Join(checks, ",") {
			t.Errorf("got %q, want %q", got, checks)
		}
	}
	origin := demoCheckout(t)
	want(origin, soundCheck, oldStyleCheck)
	origin.Commit("first")
	origin.Git("config", "receive.denyCurrentBranch", "updateInstead")
	r := origin.Clone()
	arm(t, r, false)
	r.Write("README.md", "no connector's")
	want(r)
	touch(r, demo.OldStyle)
	want(r, oldStyleCheck)
	r.Commit("touch")
	want(r, oldStyleCheck)
	r.Git("push", "-q")
	want(r, oldStyleCheck)

	inner := gittest.At(t, r.Path("skills/"+demo.Sound))
	inner.Git("init", "-q")
	if listing, err := List(t.Context(), Options{Dir: inner.Dir}); err != nil || len(listing.Checks) > 0 {
		t.Errorf("a repository within the checkout got %+v, %v", listing, err)
	}
}

func TestConnectorThatCannotRunFails(t *testing.T) {
	r := demoCheckout(t, configFile, "checks: [{run: 'true'}]")
	r.Commit("first")
	touch(r, demo.Sound)
	t.Setenv("DOCKER_CONTEXT", "")
	t.Setenv("DOCKER_HOST", "unix://"+r.Path("no-engine"))
	run(t, Options{Dir: r.Dir, Runtime: "docker"}, receipts.Fail, "PASS true", "FAIL "+soundCheck)
}

func TestConnectorsRunInSandboxesAndLinkTheirEvidence(t *testing.T) {
	testtime.Slow(t)
	enginetest.Need(t)
	t.Setenv("MSP_VERIFY_BASE_IMAGE", "host")
	r := demoCheckout(t, baseline.File, emptyBaseline)
	r.Commit("first")
	touch(r, demo.Sound, demo.OldStyle)
	r.Write(baseline.File, fullBaseline)
	opts := Options{Dir: r.Dir, Runtime: "docker", Strict: true}
	got := run(t, opts, receipts.Fail, "PASS "+soundCheck, "FAIL "+oldStyleCheck)
	wantText(t, got.Checks[1].OutputTail, "a change cannot excuse itself")
	for _, check := range got.Checks {
		if linked, err := evidence.Open(check.Evidence); err != nil || check.Name != "connector "+linked.Slug {
			t.Errorf("%s links to %q: %v", check.Name, check.Evidence, err)
		}
	}

	r.Remove("skills/" + demo.OldStyle + "/NOTES.md")
	r.Commit("accept the failures")
	touch(r, demo.OldStyle)
	r.Git("update-ref", "refs/remotes/origin/main", "HEAD")
	wantText(t, run(t, opts, receipts.Pass, "PASS "+oldStyleCheck).Checks[0].OutputTail, "accepted read-only")
}

func TestJudgeWithoutABaseline(t *testing.T) {
	for name, tc := range map[string]struct {
		verdicts []evidence.Verdict
		problems []string
		exit     int
		output   string
	}{
		"pass":            {[]evidence.Verdict{evidence.Pass, evidence.Skip}, nil, 0, "SKIP mcp-stdio: why"},
		"fail":            {[]evidence.Verdict{evidence.Pass, evidence.Fail}, nil, 1, "FAIL mcp-stdio: why"},
		"error":           {[]evidence.Verdict{evidence.Error}, nil, 2, "ERROR install"},
		"harness problem": {[]evidence.Verdict{evidence.Pass}, []string{"no seal"}, 2, "no seal"},
		"only skips":      {[]evidence.Verdict{evidence.Skip}, nil, 1, "No feature was driven"},
		"no result":       {nil, nil, 1, "No feature was driven"},
	} {
		seen := &evidence.Run{HarnessProblems: tc.problems, Features: map[string]evidence.FeatureResult{}}
		for i, verdict := range tc.verdicts {
			seen.Features[evidence.Features()[i].ID] = evidence.FeatureResult{Outcome: evidence.Outcome{Verdict: verdict, Reason: "why"}}
		}
		if exit, output := judge(seen, nil); exit != tc.exit || !strings.Contains(output, tc.output) {
			t.Errorf("%s: exit %d, %q", name, exit, output)
		}
	}
}
