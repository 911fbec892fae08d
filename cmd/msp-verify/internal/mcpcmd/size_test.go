package mcpcmd

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"msp-verify/evidence"
	"msp-verify/evidence/tasks"
	"msp-verify/internal/gittest"
	"msp-verify/internal/term"
	"msp-verify/internal/testtime"
)

// fleet has 100 connectors: 97 old ones that fail features 3 to 6, one that is sound, one that fails anew and one with no result.
func fleet(t *testing.T) string {
	repo, registry := gittest.New(t), map[string]struct{}{}
	for i := range 100 {
		slug := fmt.Sprintf("connector-%02d", i)
		registry[slug] = struct{}{}
		repo.Write("skills/"+slug+"/cli/go.mod", "module m\n")
		if i == 99 {
			continue
		}
		dir, err := evidence.Create(repo.Path(evidence.DefaultRoot), slug, time.Now())
		must(t, err)
		run := &evidence.Run{FormatVersion: evidence.FormatVersion, Slug: slug, RunDir: dir, PressVersion: "4.24.0", Features: map[string]evidence.FeatureResult{}}
		for _, feature := range evidence.Features()[:6] {
			outcome := evidence.Outcome{Verdict: evidence.Pass}
			if i < 97 && feature.Number >= 3 || i == 98 && feature.Number == 2 {
				outcome = evidence.Outcome{Verdict: evidence.Fail, Reason: strings.Repeat("seen ", 60), Wanted: strings.Repeat("wanted ", 20), File: feature.Folder() + "/call.json"}
			}
			run.Features[feature.ID] = evidence.FeatureResult{Outcome: outcome}
		}
		must(t, evidence.Finish(run))
	}
	listed, err := json.Marshal(map[string]any{"skills": registry})
	must(t, err)
	repo.Write("tools/maintainer/skills.json", string(listed))
	return repo.Dir
}

func TestAFleetsReportIsSmallAndLeadsWithWhatIsNew(t *testing.T) {
	testtime.Slow(t)
	t.Parallel()
	const findings = 97*4 + 1
	dir := fleet(t)
	s := connect(t, dir)
	text := use[json.RawMessage](s, "verify_report", `{}`)
	t.Logf("the report has %d bytes", len(text))
	var got overview
	must(t, json.Unmarshal(text, &got))
	if len(text) > maxResult/2 || len(got.Connectors[evidence.Fail]) != 98 || len(got.Findings)+got.MoreFindings != findings {
		t.Fatalf("got %d bytes: %s", len(text), text)
	}
	if diff := cmp.Diff(
		[]any{got.Connectors[evidence.Pass], got.NoResult, got.Features["write-gating"], got.Findings[0].Slug, got.Findings[1].ReprintShouldCure},
		[]any{[]string{"connector-97"}, []string{"connector-99"}, map[evidence.Verdict]int{evidence.Fail: 97, evidence.Pass: 2}, "connector-98", true},
	); diff != "" {
		t.Error(diff)
	}
	for arguments, want := range map[string]int{
		fmt.Sprintf(`{"offset": %d}`, findings-2): 2, `{"offset": 100000}`: 0, `{"slugs": ["connector-05", "connector-05"]}`: 4,
	} {
		if page := use[overview](s, "verify_report", arguments); len(page.Findings) != want || page.MoreFindings != 0 {
			t.Errorf("%s gave %d findings and %d more, want the last %d", arguments, len(page.Findings), page.MoreFindings, want)
		}
	}
	if elsewhere := use[overview](connect(t, dir, "--evidence-root", t.TempDir()), "verify_report", `{}`); len(elsewhere.NoResult) != 100 {
		t.Errorf("an empty evidence root gave %+v", elsewhere)
	}
}

func TestAHugeVerdictIsShortenedAndSaysSo(t *testing.T) {
	testtime.Slow(t)
	t.Parallel()
	const strays = 1000
	repo := claim(t, gittest.New(t))
	for i := range strays {
		repo.Write(fmt.Sprintf("outside/of/the/scope/of/the/task/%04d.go", i), "package stray\n")
	}
	repo.Commit("feat: stray")
	got := use[struct {
		Verdict   tasks.Verdict
		Shortened map[string]int
	}](connect(t, repo.Dir), "verify_verdict_request", `{"taskId": "greet"}`)
	kept, dropped := len(got.Verdict.Reasons[0].FindingPaths), got.Shortened["verdict.reasons.findingPaths"]
	if got.Verdict.Decision != "FAIL" || kept == 0 || dropped == 0 || kept+dropped != strays {
		t.Errorf("got %s with %d paths, and shortened %v", got.Verdict.Decision, kept, got.Shortened)
	}
}

func TestALongTextIsCutBetweenCharacters(t *testing.T) {
	long := strings.Repeat("é", maxResult)
	text, err := fit(tasks.Error{Code: invalidArg, Message: long})
	must(t, err)
	want := fmt.Sprintf(`{"code":"INVALID_ARG","message":"%s…","shortened":{"message":%d}}`, term.Head(long, 4000), len(long)-8000)
	if text != want {
		t.Errorf("got %.100s ... %s", text, text[len(text)-100:])
	}
}
