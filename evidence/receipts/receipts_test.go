package receipts

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"msp-verify/internal/atomicfile"
	"msp-verify/internal/worktree"
)

var (
	passed  = Check{Status: Pass, Exit: new(0)}
	failed  = Check{Status: Fail, Exit: new(1)}
	skipped = Check{Status: Skip}
)

func finish(t *testing.T, root, id, fingerprint string, checks ...Check) *Receipt {
	t.Helper()
	r := Begin(KindRun, id, root)
	r.Bind(worktree.Snapshot{Fingerprint: fingerprint, Kind: worktree.KindTree})
	r.Checks = checks
	if path, err := r.Finish(); err != nil || path != r.Path() {
		t.Fatal(path, err)
	}
	return r
}

func TestJudge(t *testing.T) {
	for name, tc := range map[string]struct {
		checks []Check
		want   Status
		exit   int
	}{
		"no checks":        {nil, NothingDetected, 3},
		"all skipped":      {[]Check{skipped}, NothingDetected, 3},
		"partly skipped":   {[]Check{skipped, passed}, Pass, 0},
		"one failure":      {[]Check{passed, failed, passed}, Fail, 1},
		"required skipped": {[]Check{passed, {Status: Skip, Required: true}}, Fail, 1},
		"PASS with exit 1": {[]Check{{Status: Pass, Exit: new(1)}}, Fail, 1},
		"PASS, no exit":    {[]Check{{Status: Pass}}, Fail, 1},
		"unknown status":   {[]Check{{Status: "OK", Exit: new(0)}}, Fail, 1},
	} {
		if r := (Receipt{Verdict: Judge(tc.checks)}); r.Verdict != tc.want || r.ExitCode() != tc.exit {
			t.Errorf("%s: %s, exit %d", name, r.Verdict, r.ExitCode())
		}
	}
}

func TestFileNames(t *testing.T) {
	for id, want := range map[string]string{
		"":                       `\d{8}T\d{6}Z`,
		"a.b-c_d":                `a\.b-c_d`,
		"../../x y/é z":          `x_y_z`,
		"._-":                    `task`,
		strings.Repeat("x", 999): `x{160}-[0-9a-f]{12}`,
	} {
		root := t.TempDir()
		r := finish(t, root, id, "f", passed)
		stored, err := Read(r.Path())
		if !regexp.MustCompile(`^`+want+`\.json$`).MatchString(strings.TrimPrefix(r.Path(), root+"/"+Dir+"/")) || err != nil || id != "" && stored.TaskID != id {
			t.Errorf("%q: stored at %s, %v", id, r.Path(), err)
		}
	}
}

func TestWhatGitDidNotTellIsNull(t *testing.T) {
	path, err := Begin(KindRun, "x", t.TempDir()).Finish()
	if err != nil {
		t.Fatal(err)
	}
	text, _ := os.ReadFile(path)
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(text, &fields); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{
		"head": "null", "dirty": "null", "untracked_count": "null", "tree_fingerprint": "null", "checks": `\[\]`,
		"finished": `"[\d-]{10}T[\d:]{8}Z"`, "verifier_sha256": `"[0-9a-f]{64}"`, "can_fail_demonstrated": "false", "format_version": "1",
	} {
		if !regexp.MustCompile("^" + want + "$").Match(fields[name]) {
			t.Errorf("%s is %s, want %s", name, fields[name], want)
		}
	}
}

func TestOwnGitignoreIsKept(t *testing.T) {
	root := t.TempDir()
	ignore := filepath.Join(root, Dir, ".gitignore")
	if err := atomicfile.Write(ignore, []byte("mine"), 0o644); err != nil {
		t.Fatal(err)
	}
	finish(t, root, "x", "f")
	if got, _ := os.ReadFile(ignore); string(got) != "mine" {
		t.Errorf("got %q", got)
	}
}

func TestNewestGoesByFinishThenFileTimeThenDoubt(t *testing.T) {
	root, then := t.TempDir(), time.Now().Add(-time.Hour).Truncate(time.Second)
	for _, step := range []struct {
		id                 string
		check              Check
		finished, modified time.Duration
		want               string
	}{{"m", passed, 1, 5, "m"}, {"n", failed, 0, 9, "m"}, {"b", passed, 1, 6, "b"}, {"a", failed, 1, 6, "a"}} {
		r := finish(t, root, step.id, "f", step.check)
		r.Finished = then.Add(step.finished * time.Second)
		if err := atomicfile.WriteJSON(r.Path(), r); err != nil {
			t.Fatal(err)
		}
		if err := os.Chtimes(r.Path(), then, then.Add(step.modified*time.Second)); err != nil {
			t.Fatal(err)
		}
		if got := Newest(root, worktree.KindTree, "f").TaskID; got != step.want {
			t.Errorf("after %s the newest is %s, want %s", step.id, got, step.want)
		}
	}
}

func TestReplacingAFailureDoesNotReviveThePassItCancelled(t *testing.T) {
	root := t.TempDir()
	finish(t, root, "old", "tree1", passed)
	finish(t, root, "session", "tree1", failed)
	finish(t, root, "session", "tree2", passed)
	if got := Newest(root, worktree.KindTree, "tree1"); got.Verdict != Fail {
		t.Errorf("got %+v", got)
	}
}

func TestReadRefusesANewerFormat(t *testing.T) {
	path := filepath.Join(t.TempDir(), "r.json")
	if err := atomicfile.WriteJSON(path, Receipt{FormatVersion: FormatVersion + 1}); err != nil {
		t.Fatal(err)
	}
	if _, err := Read(path); err == nil || !strings.Contains(err.Error(), "update msp-verify") {
		t.Errorf("got %v", err)
	}
}

func TestReceiptsOfOneSecondKeepTheirOwnFiles(t *testing.T) {
	const runs = 8
	first := Begin(KindRun, "", t.TempDir())
	var group sync.WaitGroup
	for i := range runs {
		group.Go(func() {
			r := *first
			r.Notes = []string{strconv.Itoa(i)}
			if _, err := r.Finish(); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	paths, _ := filepath.Glob(filepath.Join(first.Root, Dir, "*.json"))
	notes := map[string]bool{}
	for _, path := range paths {
		r, err := Read(path)
		if err != nil || r.Path() != path {
			t.Fatalf("%s holds %+v, %v", path, r, err)
		}
		notes[r.Notes[0]] = true
	}
	if len(notes) != runs {
		t.Errorf("got %d receipts, want %d", len(notes), runs)
	}
}

func TestAReceiptThatContradictsItselfDoesNotStand(t *testing.T) {
	root, tree := t.TempDir(), worktree.Snapshot{Fingerprint: "f", Tracked: "f"}
	r := finish(t, root, "x", "f", failed)
	if got, path := Standing(root, tree); got == nil || got.Verdict != Fail || path != r.Path() {
		t.Fatalf("got %+v at %q", got, path)
	}
	r.Verdict = Pass
	if err := atomicfile.WriteJSON(r.Path(), r); err != nil {
		t.Fatal(err)
	}
	if got, _ := Standing(root, tree); got != nil {
		t.Errorf("got %+v", got)
	}
}
