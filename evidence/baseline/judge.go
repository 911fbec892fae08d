package baseline

import (
	"fmt"
	"maps"
	"slices"

	"msp-verify/evidence"
	"msp-verify/evidence/internal/compare"
	"msp-verify/internal/term"
)

// Judge decides a run on the features that it requested and on any other that it holds.
func (g *Gate) Judge(run *evidence.Run) Decision { return g.JudgeMerged(run, nil) }

// JudgeMerged is Judge for results that come from several runs. origins has the
// run of each feature's result, which says what existed and what else was driven.
func (g *Gate) JudgeMerged(run *evidence.Run, origins map[string]*evidence.Run) Decision {
	d := Decision{Slug: run.Slug, Findings: []Ruling{}, Removals: g.removals[run.Slug]}
	for _, problem := range run.HarnessProblems {
		d.add(Ruling{Kind: Undecided, Message: problem})
	}
	if len(run.Features) == 0 {
		if len(d.Findings) == 0 {
			d.add(Ruling{Kind: Undecided, Message: "no result"})
		}
		return d
	}
	judge := func(lists policy, id string) {
		origin := origins[id]
		if origin == nil {
			origin = run
		}
		d.add(g.judgeFeature(lists, run.Slug, compare.Index(origin, id, run.Features[id]))...)
	}
	rest := maps.Clone(run.Features)
	for _, feature := range evidence.Features() {
		_, present := rest[feature.ID]
		delete(rest, feature.ID)
		requested := slices.Contains(run.FeaturesRequested, feature.Number) || len(run.FeaturesRequested) == 0 && !feature.Deep()
		switch {
		case present && feature.Deep():
			judge(g.deep, feature.ID)
		case present:
			judge(g.main, feature.ID)
		case requested:
			d.add(Ruling{Feature: feature.ID, Kind: Undecided, Message: "no result"})
		}
	}
	// No baseline can list a feature that we do not know, so it has to hold.
	for _, id := range slices.Sorted(maps.Keys(rest)) {
		judge(g.deep, id)
	}
	d.add(g.judgeDeletions(run.Slug))
	return d
}

// judgeDeletions stops a change that deletes lines even while they hold: once it is merged, nothing demands them.
func (g *Gate) judgeDeletions(slug string) Ruling {
	path := g.detail.Working.Path
	if g.detail.Dropped(slug) {
		return Ruling{Kind: Unchecked, Message: fmt.Sprintf("the policy base has this connector in %s, and this change does not; restore it", path)}
	}
	if deleted := g.detail.Deleted(slug); len(deleted) > 0 {
		return Ruling{Kind: Unchecked, Message: fmt.Sprintf("this change deletes what held from %s and records no removal: %s", path, term.Some(deleted, 5))}
	}
	return Ruling{}
}
