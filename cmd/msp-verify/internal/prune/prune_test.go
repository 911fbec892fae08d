package prune

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"msp-verify/evidence"
	"msp-verify/evidence/receipts"
	"msp-verify/evidence/report"
	"msp-verify/internal/atomicfile"
	"msp-verify/internal/testtime"
)

// history is one connector's runs, a day apart, in a project of their own.
type history struct {
	t             *testing.T
	project, root string
	dirs          []string
	head          string
}

func newHistory(t *testing.T) *history {
	project := t.TempDir()
	return &history{t: t, project: project, root: filepath.Join(project, evidence.DefaultRoot)}
}

func (h *history) must(err error) {
	h.t.Helper()
	if err != nil {
		h.t.Fatal(err)
	}
}

func (h *history) write(path string, v any) {
	h.t.Helper()
	text, err := atomicfile.EncodeJSON(v)
	h.must(err)
	h.must(os.MkdirAll(filepath.Dir(path), 0o755))
	h.must(os.WriteFile(path, text, 0o644))
}

// noProcess is above every system's limit for process ids.
const noProcess = 99999999

// folder is for a run that began 100 days ago, and each further one a day later.
func (h *history) folder() string {
	started := time.Now().UTC().AddDate(0, 0, len(h.dirs)-100)
	dir := filepath.Join(h.root, "acme", fmt.Sprint(started.Format("20060102T150405Z"), "-", noProcess))
	h.must(os.MkdirAll(dir, 0o755))
	h.dirs = append(h.dirs, dir)
	return dir
}

// add takes results such as "install=PASS egress=FAIL:host". It writes no manifest, as the Python harness did not, which spares the disk.
func (h *history) add(results string, changes ...func(*evidence.Run)) {
	run := &evidence.Run{Slug: "acme", RunDir: h.folder(), Binaries: map[string]string{"cli": "1"}, Features: map[string]evidence.FeatureResult{}}
	for word := range strings.FieldsSeq(results) {
		feature, result, _ := strings.Cut(word, "=")
		verdict, about, found := strings.Cut(result, ":")
		r := evidence.FeatureResult{Outcome: evidence.Outcome{Verdict: evidence.Verdict(verdict)}}
		if found {
			r.Findings = []evidence.Finding{{Feature: feature, About: about}}
		}
		run.Features[feature] = r
	}
	for _, change := range changes {
		change(run)
	}
	h.write(filepath.Join(run.RunDir, evidence.VerdictFile), run)
}

func (h *history) pin(run int) {
	h.write(filepath.Join(h.project, receipts.Dir, "replaced", fmt.Sprint(run, ".json")), receipts.Receipt{Checks: []receipts.Check{{Evidence: h.dirs[run]}}})
}

func (h *history) reports() ([]*report.Report, error) {
	r, err := report.Load([]string{h.root}, report.Options{Head: h.head})
	return []*report.Report{r}, err
}

func (h *history) report() string {
	reports, err := h.reports()
	h.must(err)
	var text bytes.Buffer
	h.must(reports[0].Write(&text, report.JSON))
	return text.String()
}

func (h *history) prune(o Options) (*Result, error) {
	if o.Root = h.root; o.Reports == nil {
		o.Reports = h.reports
	}
	return Run(h.t.Context(), o)
}

// leaves prunes, and checks which runs are still on the disk.
func (h *history) leaves(o Options, want ...int) {
	h.t.Helper()
	result, err := h.prune(o)
	h.must(err)
	var left []int
	for i, dir := range h.dirs {
		_, gone := os.Lstat(dir)
		if kept := slices.ContainsFunc(result.Kept, func(k Kept) bool { return k.RunDir == dir }); kept != (gone == nil) {
			h.t.Errorf("run %d is said to be kept: %v; on the disk: %v", i, kept, gone)
		} else if kept {
			left = append(left, i)
		}
	}
	if !slices.Equal(left, want) {
		h.t.Errorf("left %v, want %v: %+v", left, want, result.Kept)
	}
}

func TestARunGoesOnlyIfBothFlagsLetIt(t *testing.T) {
	const day = 24 * time.Hour
	for _, test := range []struct {
		o    Options
		want []int
	}{
		{Options{}, []int{4}},
		{Options{Keep: 2}, []int{2, 3, 4}},
		{Options{OlderThan: 97*day + time.Hour}, []int{3, 4}},
		{Options{Keep: 3, OlderThan: 97*day + time.Hour}, []int{1, 2, 3, 4}},
		{Options{Keep: 1, OlderThan: 98*day + time.Hour}, []int{2, 3, 4}},
	} {
		h := newHistory(t)
		for i := range 5 {
			if i == 3 {
				h.folder() // it was killed at once
			} else {
				h.add("install=PASS")
			}
		}
		h.leaves(test.o, test.want...)
	}
}

func TestAFailureThatWasReplacedDoesNotComeBack(t *testing.T) {
	h := newHistory(t)
	h.add("install=FAIL egress=PASS")
	h.pin(0)
	for _, results := range []string{"install=PASS egress=PASS", "install=PASS egress=PASS", "install=PASS", "egress=PASS"} {
		h.add(results)
	}
	h.leaves(Options{}, 0, 2, 3, 4)
}

func TestAResultThatReusePassesOverStaysPassedOver(t *testing.T) {
	h := newHistory(t)
	inputs := func(run *evidence.Run) { run.InputsKey = "same" }
	h.add("install=PASS", inputs)
	h.pin(0)
	h.add("install=FAIL")
	h.add("install=FAIL")
	h.add("install=PASS", func(run *evidence.Run) { run.Binaries["cli"] = "2" })
	h.leaves(Options{}, 0, 2, 3)
}

func TestPruningNeverChangesTheReport(t *testing.T) {
	testtime.Slow(t)
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(words ...string) string { return words[random.IntN(len(words))] }
	removed := 0
	for round := range 150 {
		h := newHistory(t)
		h.head = pick("a", "b")
		var spelled []string
		for i := range 10 {
			var results []string
			for _, feature := range []string{"install", "secrets", "egress"} {
				if random.IntN(3) > 0 {
					results = append(results, feature+"="+pick("PASS", "PASS", "PASS", "ERROR", "FAIL:x", "FAIL:y", "FAIL:z"))
				}
			}
			head, binary := pick("a", "b"), pick("1", "1", "2")
			h.add(strings.Join(results, " "), func(run *evidence.Run) { run.Head, run.Binaries["cli"] = head, binary })
			if spelled = append(spelled, fmt.Sprint(head, binary, results)); random.IntN(6) == 0 {
				h.pin(i)
			}
		}
		before := h.report()
		result, err := h.prune(Options{})
		h.must(err)
		if diff := cmp.Diff(before, h.report()); diff != "" {
			t.Fatalf("round %d, %q (-before +after):\n%s", round, spelled, diff)
		}
		removed += len(result.Removed)
	}
	if removed < 300 {
		t.Errorf("only %d of 1500 runs were removed", removed)
	}
}

func TestOnlyRunFoldersGoAndNoLinkIsFollowed(t *testing.T) {
	h, other := newHistory(t), newHistory(t)
	other.add("install=PASS")
	other.add("install=PASS")
	h.add("install=PASS")
	h.must(os.Symlink(other.root, filepath.Join(h.dirs[0], "link")))
	h.write(filepath.Join(h.folder(), "backup.json"), "a folder that only has a run's name")
	link := h.folder()
	h.must(os.Remove(link))
	h.must(os.Symlink(other.dirs[0], link))
	h.must(os.Symlink(filepath.Dir(other.dirs[0]), filepath.Join(h.root, "linked")))
	h.add("install=PASS")
	h.must(os.Rename(h.dirs[3], filepath.Join(h.root, "acme", "0-golden")))
	h.dirs[3] = filepath.Join(h.root, "acme", "0-golden")
	h.add("install=PASS")

	h.leaves(Options{}, 1, 2, 3, 4)
	other.leaves(Options{Keep: 2}, 0, 1)
}

func TestAVerdictThatCannotBeReadStopsAllRemoval(t *testing.T) {
	for _, verdict := range []any{"no verdict", evidence.Run{Slug: "acme", FormatVersion: 99}, evidence.Run{Slug: "another"}} {
		h := newHistory(t)
		h.add("install=PASS")
		h.write(filepath.Join(h.folder(), evidence.VerdictFile), verdict)
		h.add("install=PASS")
		result, err := h.prune(Options{})
		if _, gone := os.Stat(h.dirs[0]); gone != nil || result != nil || err == nil || !strings.Contains(err.Error(), h.dirs[1]) {
			t.Errorf("result %v, error %v, the oldest run: %v", result, err, gone)
		}
	}
}

func TestWhatAnotherRunMayBeReusingStays(t *testing.T) {
	h := newHistory(t)
	for _, key := range []string{"old", "old", "new"} {
		h.add("install=PASS", func(run *evidence.Run) { run.InputsKey = key })
	}
	beginning := func() ([]*report.Report, error) {
		_, err := evidence.Create(h.root, "acme", time.Now())
		h.must(err)
		return h.reports()
	}
	h.leaves(Options{Reports: beginning}, 0, 1, 2)
	h.leaves(Options{}, 1, 2)
}
