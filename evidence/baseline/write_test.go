package baseline_test

import (
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"msp-verify/evidence"
	"msp-verify/evidence/baseline"
	"msp-verify/evidence/internal/evidencetest"
	"msp-verify/internal/gittest"
)

func update(t *testing.T, repo *gittest.Repo, runs ...*evidence.Run) []baseline.Change {
	t.Helper()
	changes, err := baseline.Update(repo.Path(mainName), runs)
	if err != nil {
		t.Fatal(err)
	}
	return changes
}

func TestUpdateChangesOnlyWhatRan(t *testing.T) {
	repo := gittest.With(t, mainName, `{"known_errors": {"acme": ["install"]}, "_comment": "caf\u00e9 <&>",
		"connectors": {"zeta": ["mcp-http"], "cured": ["install"], "acme": ["local-data", "read-only"]}}`)
	partial := run("acme", "install", "FAIL", "mcp-stdio", "ERROR", "read-only", "PASS")
	delete(partial.Features, "local-data")
	changes := update(t, repo, partial, run("cured"))

	want := `{
 "_comment": "caf\u00e9 <&>",
 "connectors": {
  "acme": [
   "install",
   "local-data"
  ],
  "zeta": [
   "mcp-http"
  ]
 },
 "known_errors": {
  "acme": [
   "mcp-stdio"
  ]
 }
}
`
	if diff := cmp.Diff(repo.Read(mainName), want); diff != "" {
		t.Errorf("(-got +want):\n%s", diff)
	}
	var told []string
	for _, change := range changes {
		told = append(told, strings.TrimSuffix(change.String(), " in "+repo.Path(mainName)))
	}
	if diff := cmp.Diff(told, []string{
		"acme install: moved from known_errors to connectors", "acme mcp-stdio: added to known_errors",
		"acme read-only: removed from connectors", "cured install: removed from connectors",
	}); diff != "" {
		t.Errorf("changes (-got +want):\n%s", diff)
	}
	if _, err := os.Stat(repo.Path(deepName)); err == nil {
		t.Error("made a deep baseline though no deep feature ran")
	}
}

func TestDeepFailuresGoInTheirOwnFile(t *testing.T) {
	repo := gittest.New(t)
	r := run("acme", "secrets", "FAIL", "egress", "ERROR", "read-only", "FAIL")
	update(t, repo, r)
	if main, deep := repo.Read(mainName), repo.Read(deepName); strings.Contains(main, "secrets") || strings.Contains(deep, "read-only") {
		t.Errorf("the files are mixed:\n%s\n%s", main, deep)
	}
	if got := open(t, repo, "").Judge(r); got.ExitCode != 0 || len(got.Findings) != 3 {
		t.Errorf("got %+v, want three accepted findings", got)
	}
}

func TestUpdateLeavesAFileAloneWhenItCannotOrNeedNotWrite(t *testing.T) {
	repo := gittest.With(t, mainName, listing('F', "install"))
	update(t, repo, run("acme", "install", "FAIL"))
	repo.Write(deepName, "<<<<<<< ours")
	if _, err := baseline.Update(repo.Path(mainName), []*evidence.Run{run("acme")}); err == nil {
		t.Error("took a broken deep baseline")
	}
	if got := repo.Read(mainName); got != listing('F', "install") {
		t.Errorf("the file became %s", got)
	}
}

func TestUpdateWritesThroughALink(t *testing.T) {
	repo := gittest.With(t, "ci/real.json", empty)
	if err := os.Symlink("real.json", repo.Path(mainName)); err != nil {
		t.Fatal(err)
	}
	update(t, repo, run("acme", "install", "FAIL"))
	if got := repo.Read("ci/real.json"); !strings.Contains(got, "acme") {
		t.Errorf("the link's target is still %s", got)
	}
}

func TestTheDetailFileHasALineAnEntryAndKeepsWhatDidNotRun(t *testing.T) {
	repo := gittest.At(t, t.TempDir())
	alone := func(slug, feature, result string) *evidence.Run {
		return evidencetest.Set(&evidence.Run{Slug: slug}, feature, result)
	}
	update(t, repo, alone("zeta", "install", "PASS"), alone("acme", "write-sweep", "FAIL y:PASS,+gone,+b x:FAIL,!c@egress,+a"))
	update(t, repo, alone("acme", "read-only", "FAIL"), alone("mute", "install", "SKIP"))
	update(t, repo, alone("acme", "write-sweep", "FAIL x:FAIL,+a,!c@secrets y:PASS,+b,+\"\u202e"))
	want := `{
 "version": 1,
 "connectors": {
  "acme": {
   "accepted": [
    {"feature": "read-only", "whole": true},
    {"feature": "write-sweep", "check": "x", "about": "c", "severity": "critical", "shown_by": "egress"}
   ],
   "removed": [
    {"feature": "write-sweep", "check": "y", "about": "gone", "reason": "no longer exists"}
   ],
   "held": [
    {"feature": "write-sweep", "check": "x", "about": "a"},
    {"feature": "write-sweep", "check": "y"},
    {"feature": "write-sweep", "check": "y", "about": "\"\u202e"},
    {"feature": "write-sweep", "check": "y", "about": "b"}
   ]
  },
  "mute": {},
  "zeta": {
   "held": [
    {"feature": "install"}
   ]
  }
 }
}
`
	if diff := cmp.Diff(repo.Read(detailName), want); diff != "" {
		t.Errorf("(-got +want):\n%s", diff)
	}
	update(t, repo, alone("acme", "write-sweep", "FAIL x:FAIL,+a,!c y:PASS,+b,+gone,+\"\u202e"))
	if got := repo.Read(detailName); strings.Contains(got, "removed") {
		t.Errorf("what holds again is still removed:\n%s", got)
	}
}
