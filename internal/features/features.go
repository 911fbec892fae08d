// Package features reads a user's choice of features, for a run and for the gate alike.
package features

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"msp-verify/evidence"
)

// All is the word for every feature.
const All = "all"

// lastOfDeep is fixed, so that no gate turns red by an upgrade.
const lastOfDeep = 15

// Names lists the words that choose features, apart from their numbers.
func Names() (names []string) {
	for _, f := range evidence.Features() {
		names = append(names, f.ID)
	}
	return append(names, All)
}

// Choose lists, in order, the features that the words name. With no word, those are the first six. deep adds 7 to 15.
func Choose(words []string, deep bool) ([]evidence.Feature, error) {
	all, named := evidence.Features(), map[string]bool{}
	for _, word := range words {
		word = strings.ToLower(strings.TrimSpace(word))
		if i := slices.IndexFunc(all, func(f evidence.Feature) bool { return word == strconv.Itoa(f.Number) }); i >= 0 {
			word = all[i].ID
		}
		if named[word] = true; !slices.Contains(Names(), word) {
			return nil, fmt.Errorf("%q is not a feature; use a number from 1 to %d, or one of %s", word, len(all), strings.Join(Names(), ", "))
		}
	}
	return slices.DeleteFunc(all, func(f evidence.Feature) bool {
		wanted := named[All] || named[f.ID] || deep && f.Deep() && f.Number <= lastOfDeep || !f.Deep() && len(named) == 0
		return !wanted
	}), nil
}
