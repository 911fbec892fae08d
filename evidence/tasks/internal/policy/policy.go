package policy

import (
	"reflect"
	"slices"

	"msp-verify/evidence/tasks/internal/archlint"
	"msp-verify/evidence/tasks/internal/glob"
	"msp-verify/evidence/tasks/internal/rank"
	"msp-verify/evidence/tasks/internal/risk"
)

// Policy is every edition that applies. Each question gets the strictest of their answers.
type Policy struct {
	// present starts with the working tree's edition, followed by HEAD's.
	present []*edition
	waiting []retired
}

// Rules is what a policy demands of a verdict.
type Rules struct {
	AutoMerge map[rank.Class]bool
	Witness   map[rank.Class]rank.Level
	Release
}

// Allows reports whether a class may pass without a person. No class is treated more leniently than a lower one.
func (r Rules) Allows(class rank.Class) bool { return r.LowestDenied(class) == 0 }

// LowestDenied is the lowest class, up to the given one, that may not pass without a person; else zero.
func (r Rules) LowestDenied(class rank.Class) rank.Class {
	for lower := rank.Low; lower <= class; lower++ {
		if !r.AutoMerge[lower] {
			return lower
		}
	}
	return 0
}

// Requires is the witness level that proof needs at a class, and at least that of each lower one.
func (r Rules) Requires(class rank.Class) (level rank.Level) {
	for lower := rank.Low; lower <= class; lower++ {
		level = max(level, r.Witness[lower])
	}
	return level
}

func (p Policy) editions() []*edition {
	all := slices.Clone(p.present)
	for _, old := range p.waiting {
		all = append(all, old.edition)
	}
	return all
}

// Rules joins the editions' demands.
func (p Policy) Rules() Rules {
	rules := Rules{AutoMerge: map[rank.Class]bool{}, Witness: map[rank.Class]rank.Level{}}
	for i, e := range p.editions() {
		for class := rank.Low; class <= rank.Critical; class++ {
			rules.AutoMerge[class] = e.autoMerge[class] && (i == 0 || rules.AutoMerge[class])
			rules.Witness[class] = max(rules.Witness[class], e.witness[class])
		}
		rules.RequireProofMapComplete = rules.RequireProofMapComplete || e.release.RequireProofMapComplete
		rules.RequireSignedCommits = rules.RequireSignedCommits || e.release.RequireSignedCommits
		rules.RequireCheckChain = rules.RequireCheckChain || e.release.RequireCheckChain
	}
	return rules
}

// Sensitive lists the globs that any edition holds sensitive.
func (p Policy) Sensitive() glob.Set {
	return union(p.editions(), func(e *edition) []string { return e.sensitive })
}

// Derive returns the row that gives the paths their highest class.
func (p Policy) Derive(paths []string) (highest risk.Row) {
	signals := risk.Signals(paths, p.Sensitive())
	for _, e := range p.editions() {
		row := e.risk.Match(signals)
		if row.Class > highest.Class || row.Class == highest.Class && row.Signal == risk.Sensitive {
			highest = row
		}
	}
	return highest
}

// Generated lists the pairs of generated files and sources.
func (p Policy) Generated() []Generated {
	return union(p.present, func(e *edition) []Generated { return e.generated })
}

// Architecture lists the differing sets of architecture rules.
func (p Policy) Architecture() []archlint.Rules {
	return union(p.present, func(e *edition) []archlint.Rules {
		if e.architecture == nil {
			return nil
		}
		return []archlint.Rules{*e.architecture}
	})
}

// Consulted lists each version of each file that was read.
func (p Policy) Consulted() []Consulted {
	return union(p.editions(), func(e *edition) []Consulted { return e.files })
}

func union[T any](editions []*edition, of func(*edition) []T) []T {
	all := []T{}
	for _, e := range editions {
		for _, item := range of(e) {
			if !slices.ContainsFunc(all, func(have T) bool { return reflect.DeepEqual(have, item) }) {
				all = append(all, item)
			}
		}
	}
	return all
}
