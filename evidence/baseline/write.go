package baseline

import (
	"bytes"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"msp-verify/evidence"
	"msp-verify/evidence/internal/compare"
	"msp-verify/evidence/internal/detail"
	"msp-verify/internal/atomicfile"
	"msp-verify/internal/textfile"
)

// Written is what Write did.
type Written struct {
	// Lists has the changes to the two lists of features, and Detail those to the detail file.
	Lists, Detail []Change
	// NewlyHeld counts the lines that held gained, which Detail leaves out.
	NewlyHeld int
	// Unchecked names the entries that stayed though they are no longer checked.
	Unchecked []string
	// LeftOut names the results that are too old to replace their entries.
	LeftOut []string
}

// Update is Write with no removal. It returns the changes to the lists of features.
func Update(path string, runs []*evidence.Run) ([]Change, error) {
	written, err := Write(path, runs, "")
	return written.Lists, err
}

// Write makes the baseline at path, and the two files beside it, accept exactly what
// the runs showed. Entries of whatever they did not run stay as they are. So do those
// that are no longer checked, unless there is a reason to record for their removal.
func Write(path string, runs []*evidence.Run, removalReason string) (Written, error) {
	var w Written
	details, err := readDetail(DetailPath(path))
	if err != nil {
		return w, err
	}
	var lists [2]*file
	for i, path := range Paths(path) {
		if lists[i], err = readFile(path, i == 1); err != nil {
			return w, err
		}
	}
	before, detailText := map[string]*detail.Connector{}, details.Encode()
	for _, run := range runs {
		if before[run.Slug] == nil {
			before[run.Slug] = details.Connectors[run.Slug].Clone()
			details.Start(run.Slug, slices.Concat(lists[0].failing(run.Slug), lists[1].failing(run.Slug)))
		}
	}
	var rewrite []*file
	for _, f := range lists {
		entries := maps.Clone(f.lists)
		covered := w.absorb(f, details, runs, removalReason)
		changes := f.changesFrom(entries)
		// An empty deep file is worth making: a later change can then no longer pass as the one that introduces it.
		if len(changes) > 0 || f.absent && (covered || !f.deep) {
			rewrite = append(rewrite, f)
		}
		w.Lists = append(w.Lists, changes...)
	}
	for _, slug := range slices.Sorted(maps.Keys(before)) {
		changes, held := detailChanges(details.Path, slug, before[slug], details.Connectors[slug])
		w.Detail, w.NewlyHeld = append(w.Detail, changes...), w.NewlyHeld+held
	}

	if text := details.Encode(); details.Absent || !bytes.Equal(text, detailText) {
		if err := save(details.Path, text); err != nil {
			return Written{}, err
		}
	}
	for _, f := range rewrite {
		text, err := f.encode()
		if err == nil {
			err = save(f.path, text)
		}
		if err != nil {
			return Written{}, err
		}
	}
	return w, nil
}

// absorb takes in the results that belong in f, and reports whether there were any.
func (w *Written) absorb(f *file, details *detail.File, runs []*evidence.Run, removalReason string) (covered bool) {
	for _, run := range runs {
		for _, feature := range evidence.Features() {
			result, ran := run.Features[feature.ID]
			if !ran || feature.Deep() != f.deep {
				continue
			}
			covered = true
			if slices.Contains([]evidence.Verdict{evidence.Pass, evidence.Fail, evidence.Skip, evidence.Error}, result.Verdict) {
				w.absorbResult(f, details, run.Slug, compare.Index(run, feature.ID, result), removalReason)
			}
		}
	}
	return covered
}

func (w *Written) absorbResult(f *file, details *detail.File, slug string, now *compare.Result, removalReason string) {
	c, entry := details.Connectors[slug], pair{slug, now.Feature}
	if c.Outranks(now) {
		w.LeftOut = append(w.LeftOut, fmt.Sprintf("%s %s: %s", slug, now.Feature, tooOld(details.Path)))
		return
	}
	if now.Verdict == evidence.Skip && f.lists[entry] == failList {
		c.AcceptWhole(now.Feature) // it may have been listed by hand, and must not leave unseen either
	}
	for _, fate := range c.Absorb(now, removalReason) {
		w.Unchecked = append(w.Unchecked, fmt.Sprintf("%s %s: %s", slug, fate.At, fate.Why))
	}
	switch {
	case now.Verdict == evidence.Fail:
		f.lists[entry] = failList
	case now.Verdict == evidence.Error:
		f.lists[entry] = errorList
	case f.lists[entry] != failList || !c.Accepts(now.Feature):
		delete(f.lists, entry)
	}
}

// failing lists the connector's features that are accepted as FAILs.
func (f *file) failing(slug string) []string {
	var features []string
	for entry, list := range f.lists {
		if entry.slug == slug && list == failList {
			features = append(features, entry.feature)
		}
	}
	return features
}

func save(path string, text []byte) error {
	if len(text) > textfile.MaxSize {
		return fmt.Errorf("%s would pass the limit of %d MiB; split the fleet among several baselines with --slug", path, textfile.MaxSize>>20)
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target // a rename would replace the link
	}
	return atomicfile.Write(path, text, 0o644)
}
