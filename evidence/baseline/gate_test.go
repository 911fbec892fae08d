package baseline_test

import (
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"msp-verify/evidence"
	"msp-verify/evidence/baseline"
	"msp-verify/internal/gittest"
)

func TestMain(m *testing.M) {
	gittest.Isolate()
	os.Exit(m.Run())
}

const (
	empty    = `{"connectors": {}}`
	mainName = "ci/accepted.json"
	deepName = "ci/accepted_deep.json"
)

// run passes the six features, but for the verdicts given as id, verdict, id, verdict.
func run(slug string, verdicts ...string) *evidence.Run {
	r := &evidence.Run{Slug: slug, Features: map[string]evidence.FeatureResult{}}
	for _, feature := range evidence.Features()[:6] {
		verdicts = append([]string{feature.ID, "PASS"}, verdicts...)
	}
	for i := 0; i < len(verdicts); i += 2 {
		r.Features[verdicts[i]] = evidence.FeatureResult{Outcome: evidence.Outcome{Verdict: evidence.Verdict(verdicts[i+1])}}
	}
	return r
}

// listing has acme's feature in no list (-), as a FAIL (F) or as an ERROR (E).
func listing(where rune, feature string) string {
	entry := `{"acme": ["` + feature + `"]}`
	return map[rune]string{'-': empty, 'F': `{"connectors": ` + entry + `}`, 'E': `{"connectors": {}, "known_errors": ` + entry + `}`}[where]
}

func open(t *testing.T, repo *gittest.Repo, ref string) *baseline.Gate {
	t.Helper()
	gate, err := baseline.Open(t.Context(), repo.Path(mainName), ref)
	if err != nil {
		t.Fatal(err)
	}
	return gate
}

func TestEveryVerdictAgainstEveryPairOfBaselines(t *testing.T) {
	type answer struct {
		Pass, Skip, Fail, Error int
		Grown                   bool
	}
	// The key is the trusted list, then the working list.
	table := map[string]answer{
		"--": {0, 0, 1, 2, false}, "-F": {1, 1, 1, 2, true}, "-E": {1, 1, 1, 2, true},
		"F-": {0, 1, 1, 2, false}, "FF": {1, 1, 0, 2, false}, "FE": {1, 1, 1, 2, true},
		"E-": {0, 0, 1, 2, false}, "EF": {1, 1, 0, 2, false}, "EE": {1, 1, 1, 0, false},
	}
	for feature, file := range map[string]string{"read-only": mainName, "secrets": deepName} {
		for _, trusted := range "-FE" {
			repo := gittest.With(t, mainName, empty, file, listing(trusted, feature))
			for _, working := range "-FE" {
				repo.Write(file, listing(working, feature))
				for ref, key := range map[string]string{"main": string(trusted) + string(working), "": string(working) + string(working)} {
					gate := open(t, repo, ref)
					code := func(verdict string) int { return gate.Judge(run("acme", feature, verdict)).ExitCode }
					got := answer{code("PASS"), code("SKIP"), code("FAIL"), code("ERROR"), len(gate.Additions()) > 0}
					if diff := cmp.Diff(got, table[key]); diff != "" {
						t.Errorf("%s, lists %s, policy base %q (-got +want):\n%s", feature, key, ref, diff)
					}
				}
			}
		}
	}
}

func TestRunsThatNoBaselineExcuses(t *testing.T) {
	gate := open(t, gittest.With(t, mainName, listing('E', "install")), "")
	for name, c := range map[string]struct {
		spoil func(*evidence.Run)
		want  int
	}{
		"the listed ERROR alone": {func(*evidence.Run) {}, 0},
		"a harness problem":      {func(r *evidence.Run) { r.HarnessProblems = []string{"the engine died"} }, 2},
		"no features":            {func(r *evidence.Run) { r.Features = nil }, 2},
		"one of the six missing": {func(r *evidence.Run) { delete(r.Features, "mcp-http") }, 2},
		"a deep one missing":     {func(r *evidence.Run) { r.FeaturesRequested = []int{1, 9} }, 2},
		"another verdict word":   {func(r *evidence.Run) { *r = *run("acme", "install", "ERROR", "mcp-http", "pass") }, 2},
		"an unknown FAIL":        {func(r *evidence.Run) { *r = *run("acme", "install", "ERROR", "future", "FAIL") }, 1},
		"another's entry":        {func(r *evidence.Run) { r.Slug = "other" }, 2},
		"2 outranks a later 1":   {func(r *evidence.Run) { *r = *run("other", "install", "ERROR", "local-data", "FAIL") }, 2},
	} {
		r := run("acme", "install", "ERROR")
		c.spoil(r)
		if got := gate.Judge(r); got.ExitCode != c.want {
			t.Errorf("%s: got %+v, want exit %d", name, got, c.want)
		}
	}
}

func TestEntriesOfFeaturesThatDidNotRunAreNotStale(t *testing.T) {
	gate := open(t, gittest.With(t, mainName, empty, deepName, listing('F', "secrets")), "main")
	if got := gate.Judge(run("acme")); got.ExitCode != 0 {
		t.Errorf("got %+v, want exit 0", got)
	}
}

func TestBaselineThatIsNewSinceThePolicyBase(t *testing.T) {
	repo := gittest.With(t, "README", "")
	repo.Write(mainName, listing('F', "install"))
	gate := open(t, repo, "main")
	if got := gate.Judge(run("acme", "install", "FAIL")); got.ExitCode != 0 {
		t.Errorf("got %+v, want exit 0", got)
	}
	if notes := gate.Notes(); len(notes) != 1 || !strings.Contains(notes[0], "is new since main") {
		t.Errorf("got notes %q, want one that asks for a review", notes)
	}
}

func TestPolicyBaseThatCannotBeRead(t *testing.T) {
	repo := gittest.With(t, mainName, "{")
	repo.Write(mainName, empty)
	if err := os.Symlink("ci", repo.Path("alias")); err != nil {
		t.Fatal(err)
	}
	outside := gittest.At(t, t.TempDir())
	outside.Write(mainName, empty)
	for _, c := range [][3]string{
		{repo.Path(mainName), "nowhere", "names no commit"},
		{repo.Path(mainName), "--all", "names no commit"},
		{repo.Path(mainName), "main", "main:ci/accepted.json:1: not valid JSON"},
		{repo.Path("alias/accepted.json"), "main", "is a symbolic link"},
		{outside.Path(mainName), "main", "is in no git checkout"},
	} {
		if _, err := baseline.Open(t.Context(), c[0], c[1]); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s at %s: got %v, want %q", c[0], c[1], err, c[2])
		}
	}
}
