// Package detail is the baseline's detail file: each accepted finding, what held, and what was removed on purpose.
package detail

import (
	"encoding/json"

	"msp-verify/evidence"
	"msp-verify/evidence/internal/compare"
)

// Version is the newest format that this code reads, and the one that it writes.
const Version = 1

// The lists of a connector.
const (
	AcceptedList = "accepted"
	HeldList     = "held"
	RemovedList  = "removed"
)

// goneReason is the reason of a removal that a run showed, and so the only one that a run can refute.
const goneReason = "no longer exists"

// File is a detail file. A connector that it lacks is judged by the lists of features alone.
type File struct {
	Path       string
	Absent     bool
	Connectors map[string]*Connector
	comment    json.RawMessage
}

// Absent stands for a file that does not exist. It accepts every finding and demands nothing.
func Absent(path string) *File {
	return &File{Path: path, Absent: true, Connectors: map[string]*Connector{}}
}

// Connector is all that the file says of one connector.
type Connector struct {
	Accepted map[compare.Item]Acceptance
	Held     map[compare.Item]bool
	// Removed has the reason for each item that is no longer checked.
	Removed map[compare.Item]string
}

// Acceptance is an accepted finding, less its identity.
type Acceptance struct {
	// Severity is for the reviewer.
	Severity evidence.Severity
	ShownBy  string
	// Whole accepts a feature whose findings are not known.
	Whole bool
}

func newConnector() *Connector {
	return &Connector{map[compare.Item]Acceptance{}, map[compare.Item]bool{}, map[compare.Item]string{}}
}

// of is for reading: the connector is empty if the file lacks it.
func (f *File) of(slug string) Connector {
	if c := f.Connectors[slug]; c != nil {
		return *c
	}
	return Connector{}
}

func (f *File) acceptsWhole(slug, feature string) bool {
	c := f.Connectors[slug]
	return c == nil || c.Accepted[compare.Item{Feature: feature}].Whole
}

func (f *File) accepts(slug string, item compare.Item) bool {
	c := f.of(slug)
	if entry, listed := c.Accepted[item]; listed && !entry.Whole {
		return true
	}
	return f.acceptsWhole(slug, item.Feature) && !c.Held[item] && !c.Held[compare.Item{Feature: item.Feature, Check: item.Check}]
}

// fate is what the result makes of an accepted entry.
func (a Acceptance) fate(item compare.Item, now *compare.Result) compare.Fate {
	if a.Whole && now.Verdict == evidence.Fail {
		return compare.Fate{State: compare.Same, At: item}
	}
	return now.OfFinding(item, a.ShownBy)
}

// itemsOf lists, sorted, the items of one feature.
func itemsOf[V any](feature string, all map[compare.Item]V) []compare.Item {
	own := map[compare.Item]bool{}
	for item := range all {
		if item.Feature == feature {
			own[item] = true
		}
	}
	return compare.Sorted(own)
}
