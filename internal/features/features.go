// Package features says what each feature is, and reads a user's choice of them, for a run and for the gate alike.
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

// Find takes a feature's number or id, in any letter case.
func Find(word string) (evidence.Feature, bool) {
	word = strings.TrimSpace(word)
	for _, f := range evidence.Features() {
		if word == strconv.Itoa(f.Number) || strings.EqualFold(word, f.ID) {
			return f, true
		}
	}
	return evidence.Feature{}, false
}

// Choose lists, in order, the features that the words name. With no word, those are the first six. deep adds 7 to 15.
func Choose(words []string, deep bool) ([]evidence.Feature, error) {
	all, named := evidence.Features(), map[string]bool{}
	for _, word := range words {
		word = strings.ToLower(strings.TrimSpace(word))
		if f, found := Find(word); found {
			word = f.ID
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

// RunBy names the least that makes a connector's run include the feature: "default", or a flag.
func RunBy(f evidence.Feature) string {
	switch {
	case !f.Deep():
		return "default"
	case f.Number <= lastOfDeep:
		return "--deep"
	}
	return "--features " + All
}
