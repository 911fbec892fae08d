package runner

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"msp-verify/evidence"
)

// untidyCheckout has one connector, and two that lack a folder or an entry.
func untidyCheckout(t *testing.T) string {
	root := t.TempDir()
	for _, dir := range []string{"tools/maintainer", "skills/whole/cli", "skills/unlisted/cli/go.mod"} {
		if err := os.MkdirAll(filepath.Join(root, dir), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	registry := `{"skills": {"whole": {}, "moved": {}, "notes": {"markdown_only": true}}}`
	if err := os.WriteFile(filepath.Join(root, "tools/maintainer/skills.json"), []byte(registry), 0o644); err != nil {
		t.Fatal(err)
	}
	return root
}

func TestAnEmptySelectionLeavesTheRootThatWasNamed(t *testing.T) {
	root := filepath.Join(t.TempDir(), "shards", "1")
	runs, err := Run(t.Context(), Options{Repo: untidyCheckout(t), Shard: "1/100", EvidenceRoot: root})
	if err != nil || len(runs) > 0 {
		t.Fatalf("got %d runs and %v, want neither", len(runs), err)
	}
	if _, err := evidence.Folders(root); err != nil {
		t.Errorf("report could not read the root: %v", err)
	}
}

func TestARunThatLeavesSomethingOutSaysSo(t *testing.T) {
	var told []string
	runs, err := Run(t.Context(), Options{Repo: untidyCheckout(t), Failed: true, Progress: func(e Event) { told = append(told, e.Message) }})
	if err != nil || len(runs) > 0 {
		t.Fatalf("got %d runs and %v, want neither", len(runs), err)
	}
	if want := []string{"skills/moved has no cli folder", "skills/unlisted is not verified", "no earlier result"}; !slices.EqualFunc(told, want, strings.Contains) {
		t.Errorf("got %q, want warnings that hold %q", told, want)
	}
}

func TestFailedRepeatsAPassWhoseEvidenceIsDamaged(t *testing.T) {
	root, install := t.TempDir(), evidence.Features()[0]
	dir, err := evidence.Create(root, "acme", time.Now())
	if err != nil {
		t.Fatal(err)
	}
	passed := map[string]evidence.FeatureResult{install.ID: {Outcome: evidence.Outcome{Verdict: evidence.Pass}}}
	if err := evidence.Finish(&evidence.Run{FormatVersion: evidence.FormatVersion, Slug: "acme", RunDir: dir, Features: passed}); err != nil {
		t.Fatal(err)
	}
	if again, err := lastFailed(root, "acme", evidence.Features()); err != nil || len(again) > 0 {
		t.Errorf("with intact evidence got %v and %v, want nothing", again, err)
	}
	if err := os.Remove(filepath.Join(dir, evidence.SummaryFile)); err != nil {
		t.Fatal(err)
	}
	if again, err := lastFailed(root, "acme", evidence.Features()); err != nil || len(again) != 1 || again[0].ID != install.ID {
		t.Errorf("with a file gone got %v and %v, want install", again, err)
	}
}

func TestFailedBringsAlongWhatShowedAFault(t *testing.T) {
	// Runs are oldest first, and of the same binaries. After the verdict comes the feature that showed the finding, or "?" where the run does not say.
	for runs, want := range map[string]string{
		"install=PASS read-only=FAIL secrets=PASS":                     "read-only",
		"install=PASS read-only=ERROR secrets=PASS":                    "read-only",
		"install=PASS mcp-http=PASS egress=FAIL:install":               "install egress",
		"install=PASS mcp-http=PASS egress=FAIL:?":                     "install mcp-http egress",
		"install=PASS mcp-http=PASS egress=ERROR:?":                    "install mcp-http egress",
		"install=PASS secrets=FAIL:install; secrets=PASS":              "install secrets",
		"install=PASS secrets=FAIL:install; install=PASS secrets=PASS": "",
	} {
		root := t.TempDir()
		for i, results := range strings.Split(runs, ";") {
			dir, err := evidence.Create(root, "acme", time.Now().Add(time.Duration(i)*time.Minute))
			if err != nil {
				t.Fatal(err)
			}
			run := &evidence.Run{FormatVersion: evidence.FormatVersion, Slug: "acme", RunDir: dir, Binaries: map[string]string{"cli": "1"}, Features: map[string]evidence.FeatureResult{}}
			for words := range strings.FieldsSeq(results) {
				id, said, _ := strings.Cut(words, "=")
				verdict, shownBy, _ := strings.Cut(said, ":")
				result := evidence.FeatureResult{Outcome: evidence.Outcome{Verdict: evidence.Verdict(verdict)}}
				if shownBy == "?" {
					result.Checks = map[string]evidence.Outcome{"other features": result.Outcome}
				} else if shownBy != "" {
					result.Findings = []evidence.Finding{{ShownBy: shownBy}}
				}
				run.Features[id] = result
			}
			if err := evidence.Finish(run); err != nil {
				t.Fatal(err)
			}
		}
		again, err := lastFailed(root, "acme", evidence.Features())
		var ids []string
		for _, feature := range again {
			ids = append(ids, feature.ID)
		}
		if got := strings.Join(ids, " "); err != nil || got != want {
			t.Errorf("after %s: got %q and %v, want %q", runs, got, err, want)
		}
	}
}
