// Package compare says what a feature's result makes of an earlier finding, or of something that held.
// The gate, `baseline write` and `report --diff` share it, so that they never disagree.
package compare

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"msp-verify/evidence"
)

// Item is a feature, one of its sub-checks, or one thing that they are about. It is also a finding's identity.
type Item struct{ Feature, Check, About string }

// ItemOf is the identity of a finding in the feature's result.
func ItemOf(feature string, f evidence.Finding) Item { return Item{feature, f.Check, f.About} }

func (i Item) String() string {
	return evidence.Finding{Feature: i.Feature, Check: i.Check, About: i.About}.ID()
}

// InFeature spells the item where its feature is named already. It is empty for the feature itself.
func (i Item) InFeature() string { return Item{Check: i.Check, About: i.About}.String() }

// Scopes lists the item, its sub-check and its feature. Some may be the same.
func (i Item) Scopes() [3]Item {
	return [3]Item{i, {Feature: i.Feature, Check: i.Check}, {Feature: i.Feature}}
}

var featureNumbers = func() map[string]int {
	numbers := map[string]int{}
	for _, feature := range evidence.Features() {
		numbers[feature.ID] = feature.Number
	}
	return numbers
}()

// Number is that of a feature, or 0 for an id that this version lacks.
func Number(feature string) int { return featureNumbers[feature] }

// Known reports whether this version has the item's feature.
func (i Item) Known() bool { return featureNumbers[i.Feature] > 0 }

// Sorted lists a map's items in the order of the features.
func Sorted[V any](items map[Item]V) []Item {
	return slices.SortedFunc(maps.Keys(items), func(a, b Item) int {
		return cmp.Or(featureNumbers[a.Feature]-featureNumbers[b.Feature], cmp.Compare(a.Check, b.Check), cmp.Compare(a.About, b.About))
	})
}

var gravestFirst = []evidence.Severity{evidence.Critical, evidence.High, evidence.Medium, evidence.Low}

// GravestFirst sorts a copy of the findings by severity.
func GravestFirst(findings []evidence.Finding) []evidence.Finding {
	return slices.SortedStableFunc(slices.Values(findings), func(a, b evidence.Finding) int {
		return slices.Index(gravestFirst, a.Severity) - slices.Index(gravestFirst, b.Severity)
	})
}

// Title names a finding within its feature, such as "execute / tickets.create [critical]".
func Title(f evidence.Finding) string {
	return strings.TrimSpace(fmt.Sprintf("%s [%s]", ItemOf("", f), f.Severity))
}
