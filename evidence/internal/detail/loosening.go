package detail

import (
	"fmt"
	"maps"
	"slices"

	"msp-verify/evidence/internal/compare"
	"msp-verify/internal/term"
)

// Added lists the entries by which the working file accepts more of a connector than the trusted one.
func (p Policy) Added(slug string) []compare.Item {
	accepted := p.Working.of(slug).Accepted
	return slices.DeleteFunc(compare.Sorted(accepted), func(item compare.Item) bool {
		if accepted[item].Whole {
			return p.Trusted.acceptsWhole(slug, item.Feature)
		}
		return p.Trusted.accepts(slug, item)
	})
}

// Dropped reports whether the working file has lost the connector, and so accepts any finding of a listed feature.
func (p Policy) Dropped(slug string) bool {
	return p.Working.Connectors[slug] == nil && p.Trusted.Connectors[slug] != nil
}

// Deleted lists what held in the trusted file and left the working one with no removal.
// What gave way to an added finding is left to Added.
func (p Policy) Deleted(slug string) []compare.Item {
	faulted := map[compare.Item]bool{}
	for _, item := range p.Added(slug) {
		for _, scope := range item.Scopes() {
			faulted[scope] = true
		}
	}
	return slices.DeleteFunc(compare.Sorted(p.Trusted.of(slug).Held), func(item compare.Item) bool {
		return p.Working.of(slug).Held[item] || faulted[item] || p.Removal(slug, item) != ""
	})
}

// Removals tells a reviewer of the removals that this change records, a line for each reason.
func (p Policy) Removals(slug string) []string {
	removed, byReason := p.Working.of(slug).Removed, map[string][]compare.Item{}
	for _, item := range compare.Sorted(removed) {
		if reason := removed[item]; reason != p.Trusted.of(slug).Removed[item] {
			byReason[reason] = append(byReason[reason], item)
		}
	}
	var lines []string
	for _, reason := range slices.Sorted(maps.Keys(byReason)) {
		lines = append(lines, fmt.Sprintf("%s: this change stops checking %s; review its reason: %s", slug, term.Some(byReason[reason], 10), reason))
	}
	return lines
}
