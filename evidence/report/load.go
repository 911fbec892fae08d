package report

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"msp-verify/evidence"
)

// Options say what the evidence should cover.
type Options struct {
	// Head is the checkout's commit, written as in a verdict. Results from any
	// other are marked. When it is empty, the newest run's stands in.
	Head string
	// Slugs are the connectors that should have a result.
	Slugs []string
	// Only leaves out every connector that is not in Slugs.
	Only bool
	// SameCode reports whether another commit differs from Head in nothing that
	// a result depends on. When it is nil, none does.
	SameCode func(commit string) bool
	// Edited are the connectors whose files differ from Head's commit, so that
	// a result from a clean tree did not test them.
	Edited []string
	// Signature, when set, makes a problem of each run that does not bear it.
	Signature *Signature
}

// folder is a run folder, with its verdict or the reason that it has none.
type folder struct {
	dir string
	run *evidence.Run
	err error
}

// Load merges evidence roots, such as those of several shards. A run folder
// that is unreadable or damaged is no error: it becomes a problem of its row.
func Load(roots []string, o Options) (*Report, error) {
	dirs, err := foldersBySlug(roots)
	if err != nil {
		return nil, err
	}
	opened := map[string][]folder{}
	for slug, dirs := range dirs {
		if !o.Only || slices.Contains(o.Slugs, slug) {
			opened[slug] = openNewestFirst(dirs, slug)
		}
	}
	o.Head = cmp.Or(o.Head, newestHead(opened))
	r := &Report{head: o.Head, signature: o.Signature}
	for _, slug := range o.Slugs {
		r.row(slug).expected = true
	}
	for slug, folders := range opened {
		r.row(slug).load(folders, dirs[slug], o)
	}
	return r, nil
}

func foldersBySlug(roots []string) (map[string][]string, error) {
	bySlug := map[string][]string{}
	for _, root := range roots {
		root, err := filepath.Abs(root)
		if err != nil {
			return nil, err
		}
		if _, err := os.Lstat(filepath.Join(root, evidence.VerdictFile)); err == nil {
			return nil, fmt.Errorf("%s is one run's folder, and runs lie in ROOT/SLUG/RUN; if it has not been moved, its evidence root is %s", root, filepath.Dir(filepath.Dir(root)))
		}
		if runs, _ := evidence.FoldersOf(filepath.Split(root)); len(runs) > 0 { // Folders reports what cannot be read
			return nil, fmt.Errorf("%s is one connector's folder; its evidence root is %s", root, filepath.Dir(root))
		}
		dirs, err := evidence.Folders(root)
		if err != nil {
			return nil, fmt.Errorf("read the evidence root: %w", err)
		}
		for _, dir := range dirs {
			if slug := filepath.Base(filepath.Dir(dir)); !slices.Contains(bySlug[slug], dir) {
				bySlug[slug] = append(bySlug[slug], dir)
			}
		}
	}
	return bySlug, nil
}

func openNewestFirst(dirs []string, slug string) []folder {
	folders := make([]folder, len(dirs))
	for i, dir := range dirs {
		run, err := openRun(dir, slug)
		folders[i] = folder{dir, run, err}
	}
	slices.SortStableFunc(folders, func(a, b folder) int { return compareAge(b, a) })
	return folders
}

func newestHead(opened map[string][]folder) string {
	newest := &evidence.Run{}
	for _, slug := range slices.Sorted(maps.Keys(opened)) {
		i := slices.IndexFunc(opened[slug], func(f folder) bool { return f.err == nil })
		if i >= 0 && opened[slug][i].run.StartedAt.After(newest.StartedAt) {
			newest = opened[slug][i].run
		}
	}
	return newest.Head
}

// sourceOf places a run against the report's commit.
func (o Options) sourceOf(run *evidence.Run) *source {
	// Editing the baseline dirties the tree and leaves the commit's results good.
	// The reverse does not hold: edits that were tested and are gone prove nothing.
	other := o.Head != "" && run.Head != o.Head && (slices.Contains(o.Edited, run.Slug) || run.Head+" (dirty)" != o.Head)
	return &source{Run: run, otherCommit: other, sameCode: o.SameCode}
}

func (r *row) load(folders []folder, dirs []string, o Options) {
	var all []*source
	for _, f := range folders {
		if f.err == nil {
			all = append(all, o.sourceOf(f.run))
			r.take(all[len(all)-1])
			r.past = append(r.past, f.run)
		}
	}
	r.preferFuller(o.Signature.weighed(all, r.sources))

	// An unreadable verdict stops mattering once newer runs have given every result.
	var pending []string
	for _, f := range folders {
		if f.err != nil {
			pending = append(pending, f.err.Error())
		} else if i := slices.IndexFunc(r.sources, func(s *source) bool { return s.Run == f.run }); i >= 0 {
			r.sources[i].inspect(dirs, o.Signature)
			r.unreadable, pending = append(r.unreadable, pending...), nil
		}
	}
	if slices.ContainsFunc(evidence.Features(), func(f evidence.Feature) bool { return !f.Deep() && r.cells[f.ID] == nil }) {
		r.unreadable = append(r.unreadable, pending...)
	}
}

// compareAge orders by the time in the folder's name, which even an unreadable
// verdict has. Where times cannot tell two runs apart, the worse counts as newer.
func compareAge(a, b folder) int {
	stampA, _, _ := strings.Cut(filepath.Base(a.dir), "-")
	stampB, _, _ := strings.Cut(filepath.Base(b.dir), "-")
	switch {
	case stampA != stampB:
		return cmp.Compare(stampA, stampB)
	case a.err != nil && b.err != nil:
		return 0
	case a.err != nil:
		return 1
	case b.err != nil:
		return -1
	}
	return cmp.Or(a.run.StartedAt.Compare(b.run.StartedAt), a.run.FinishedAt.Compare(b.run.FinishedAt),
		a.run.ExitCode()-b.run.ExitCode(), cmp.Compare(filepath.Base(a.dir), filepath.Base(b.dir)))
}

func openRun(dir, slug string) (*evidence.Run, error) {
	for _, name := range []string{evidence.VerdictFile, evidence.ManifestFile} {
		if info, err := os.Lstat(filepath.Join(dir, name)); err == nil && !info.Mode().IsRegular() {
			return nil, fmt.Errorf("%s is not a regular file", filepath.Join(dir, name))
		}
	}
	run, err := evidence.Open(dir)
	if err == nil && run.Slug != slug {
		return nil, fmt.Errorf("%s holds a verdict on %q, not on %q", dir, run.Slug, slug)
	}
	return run, err
}

// inspect checks the run's manifest and finds its records. Evidence gets moved, so
// a reused result's original is looked for by name among the slug's folders.
func (s *source) inspect(siblings []string, demand *Signature) {
	s.damage = demand.doubt(s.Run)
	if s.ReusedFrom == "" {
		s.details = s.RunDir
		return
	}
	for _, dir := range siblings {
		if dir == s.RunDir || filepath.Base(dir) != filepath.Base(s.ReusedFrom) {
			continue
		}
		original, err := openRun(dir, s.Slug)
		if err != nil {
			s.damage = cmp.Or(s.damage, err.Error())
			return
		}
		s.details, s.damage = dir, cmp.Or(s.damage, demand.doubt(original))
		return
	}
}

func damage(run *evidence.Run) string {
	files, err := evidence.VerifySeal(run.RunDir)
	switch {
	case errors.Is(err, evidence.ErrUnsealed) && run.FormatVersion == 0:
		return "" // the Python harness writes no manifest
	case err != nil:
		return "damaged evidence: " + err.Error()
	case len(files) == 0:
		return ""
	}
	text := fmt.Sprintf("damaged evidence: %s: %s is %s", run.RunDir, files[0].File, files[0].Change)
	if len(files) > 1 {
		text += fmt.Sprintf(", and %d more files differ", len(files)-1)
	}
	return text
}
