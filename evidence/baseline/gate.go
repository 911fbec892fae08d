package baseline

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"msp-verify/evidence/internal/detail"
)

// Gate judges runs by the baselines in the working tree and at a trusted commit.
type Gate struct {
	main, deep policy
	detail     detail.Policy
	notes      []string
	// removals are, by slug, the notes on removals since the trusted commit.
	removals map[string][]string
}

type policy struct{ working, trusted *file }

// Open reads the baseline at path, which must exist, and the deep features'
// file and the detail file beside it. With a policyBase, an entry counts only if that ref has it too.
// An error here means that the gate cannot decide, which is exit 2.
func Open(ctx context.Context, path, policyBase string) (*Gate, error) {
	paths := Paths(path)
	g := &Gate{}
	for i, p := range []*policy{&g.main, &g.deep} {
		working, err := readFile(paths[i], p == &g.deep)
		if err != nil {
			return nil, err
		}
		if working.absent && !working.deep {
			return nil, fmt.Errorf("there is no baseline at %s; `msp-verify baseline write` makes one", working.path)
		}
		*p = policy{working, working}
		if policyBase == "" {
			continue
		}
		trusted, err := readAt(ctx, working.path, policyBase, func(name string, text []byte) (*file, error) { return parse(name, text, working.deep) })
		switch {
		case err != nil:
			return nil, err
		case trusted != nil:
			p.trusted = trusted
		case !working.absent:
			g.noteNew(working.path, policyBase)
		}
	}
	if err := g.openDetail(ctx, DetailPath(path), policyBase); err != nil {
		return nil, err
	}
	return g, nil
}

func (g *Gate) openDetail(ctx context.Context, path, policyBase string) error {
	working, err := readDetail(path)
	g.detail = detail.Policy{Working: working, Trusted: detail.Absent(path)}
	if err != nil || policyBase == "" {
		return err
	}
	switch trusted, err := readAt(ctx, path, policyBase, detail.Parse); {
	case err != nil:
		return err
	case trusted != nil:
		g.detail.Trusted = trusted
	case !working.Absent:
		g.noteNew(path, policyBase)
	}
	g.removals = map[string][]string{}
	for _, slug := range slices.Sorted(maps.Keys(working.Connectors)) {
		g.removals[slug] = g.detail.Removals(slug)
		g.notes = append(g.notes, g.removals[slug]...)
	}
	return nil
}

func (g *Gate) noteNew(path, policyBase string) {
	g.notes = append(g.notes, fmt.Sprintf("%s is new since %s, so its entries are taken as they stand; review them", path, policyBase))
}

// Notes says what a reviewer should know about the baselines themselves.
func (g *Gate) Notes() []string { return g.notes }

// Slugs lists, sorted, the connectors that the working baselines name.
func (g *Gate) Slugs() []string {
	named := map[string]bool{}
	for _, p := range []policy{g.main, g.deep} {
		for entry := range p.working.lists {
			named[entry.slug] = true
		}
	}
	for slug := range g.detail.Working.Connectors {
		named[slug] = true
	}
	return slices.Sorted(maps.Keys(named))
}

// Additions lists the changes by which the working baselines allow more than the trusted ones:
// entries that were added, and lines of what held that were deleted.
func (g *Gate) Additions() []Change {
	var added []Change
	for _, p := range []policy{g.main, g.deep} {
		for _, change := range p.working.changesFrom(p.trusted.lists) {
			// An ERROR that became a FAIL is the same trouble, now understood.
			if change.To == errorList || change.From == "" {
				added = append(added, change)
			}
		}
	}
	path := g.detail.Working.Path
	if g.detail.Working.Absent && !g.detail.Trusted.Absent {
		return append(added, Change{File: path})
	}
	for _, slug := range slices.Sorted(maps.Keys(g.detail.Trusted.Connectors)) {
		if g.detail.Dropped(slug) {
			added = append(added, Change{File: path, Slug: slug})
			continue
		}
		for _, item := range g.detail.Added(slug) {
			added = append(added, detailChange(path, slug, item, "", detail.AcceptedList))
		}
		for _, item := range g.detail.Deleted(slug) {
			added = append(added, detailChange(path, slug, item, detail.HeldList, ""))
		}
	}
	return added
}
