package detail

import (
	"cmp"
	"maps"
	"slices"

	"msp-verify/evidence/internal/compare"
)

// Start gives the file a connector that it lacks. The features that are listed as
// FAILs stay accepted whole until a result names their findings.
func (f *File) Start(slug string, failing []string) {
	if f.Connectors[slug] != nil {
		return
	}
	c := newConnector()
	for _, feature := range failing {
		c.AcceptWhole(feature)
	}
	f.Connectors[slug] = c
}

// Clone copies the connector's entries. That of nil has none.
func (c *Connector) Clone() *Connector {
	if c == nil {
		return newConnector()
	}
	return &Connector{maps.Clone(c.Accepted), maps.Clone(c.Held), maps.Clone(c.Removed)}
}

// Accepts reports whether any finding of the feature is accepted.
func (c *Connector) Accepts(feature string) bool { return len(itemsOf(feature, c.Accepted)) > 0 }

// AcceptWhole accepts a feature that has no accepted finding.
func (c *Connector) AcceptWhole(feature string) {
	if !c.Accepts(feature) {
		c.Accepted[compare.Item{Feature: feature}] = Acceptance{Whole: true}
	}
}

// Outranks reports whether the entries say more than a result of an older version can confirm or replace.
func (c *Connector) Outranks(now *compare.Result) bool {
	return slices.ContainsFunc(itemsOf(now.Feature, c.Held), func(item compare.Item) bool { return now.OfHeld(item).State == compare.Unknown }) ||
		slices.ContainsFunc(itemsOf(now.Feature, c.Accepted), func(item compare.Item) bool { return c.Accepted[item].fate(item, now).State == compare.Unknown })
}

// Absorb makes a feature's entries say what the result shows. What is no longer checked
// is recorded as removed if there is a reason, and otherwise stays and is returned.
// The entries must not outrank the result.
func (c *Connector) Absorb(now *compare.Result, reason string) (kept []compare.Fate) {
	told := map[compare.Fate]bool{}
	leaves := func(fate compare.Fate) bool {
		switch {
		case fate.State == compare.Gone:
			c.Removed[fate.At] = goneReason
		case fate.Lost() && reason != "":
			c.Removed[fate.At] = reason
		case fate.Lost():
			if !told[fate] {
				kept, told[fate] = append(kept, fate), true
			}
			return false
		}
		return fate.State != compare.Same && fate.State != compare.Unjudged
	}
	for _, item := range itemsOf(now.Feature, c.Removed) {
		if state := now.OfHeld(item).State; state == compare.Same || state == compare.Faulted {
			delete(c.Removed, item)
		}
	}
	for _, item := range itemsOf(now.Feature, c.Held) {
		if leaves(now.OfHeld(item)) {
			delete(c.Held, item)
		}
	}
	for _, item := range itemsOf(now.Feature, c.Accepted) {
		if entry := c.Accepted[item]; entry.Whole && len(now.Found) > 0 || leaves(entry.fate(item, now)) {
			delete(c.Accepted, item)
		}
	}
	c.record(now)
	return kept
}

func (c *Connector) record(now *compare.Result) {
	for item, finding := range now.Found {
		// Several sessions may show one fault, and the line should not change with which came first.
		c.Accepted[item] = Acceptance{Severity: finding.Severity, ShownBy: cmp.Or(c.Accepted[item].ShownBy, finding.ShownBy)}
	}
	if now.Opaque() {
		c.AcceptWhole(now.Feature)
	}
	// A finding that this run could not show keeps its sub-check and its feature from counting as held.
	open := map[compare.Item]bool{}
	for item := range c.Accepted {
		for _, scope := range item.Scopes() {
			open[scope] = true
		}
	}
	for item := range now.Holds {
		if !open[item] {
			c.Held[item] = true
		}
	}
}
