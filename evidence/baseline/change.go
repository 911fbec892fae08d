package baseline

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"msp-verify/evidence/internal/compare"
	"msp-verify/evidence/internal/detail"
)

// Change is an entry that entered, left or moved between the lists of a file.
type Change struct {
	// With no Feature, the connector was deleted from the file; with no Slug either, the file was.
	File, Slug, Feature string
	// From and To are connectors or known_errors; in the detail file accepted, held or removed; or empty for none.
	From, To string
	// Check and About narrow an entry of the detail file.
	Check, About string
}

func (c Change) String() string {
	entry := c.Slug + " " + compare.Item{Feature: c.Feature, Check: c.Check, About: c.About}.String()
	switch {
	case c.Slug == "" && c.Feature == "":
		return c.File + " was deleted"
	case c.Feature == "":
		return fmt.Sprintf("%s: deleted from %s", c.Slug, c.File)
	case c.From == "":
		return fmt.Sprintf("%s: added to %s in %s", entry, c.To, c.File)
	case c.To == "":
		return fmt.Sprintf("%s: removed from %s in %s", entry, c.From, c.File)
	}
	return fmt.Sprintf("%s: moved from %s to %s in %s", entry, c.From, c.To, c.File)
}

func detailChange(path, slug string, item compare.Item, from, to string) Change {
	return Change{File: path, Slug: slug, Feature: item.Feature, Check: item.Check, About: item.About, From: from, To: to}
}

// detailChanges lists a connector's changes, but only counts what newly holds, which can be thousands of names.
func detailChanges(path, slug string, before, after *detail.Connector) (changes []Change, newlyHeld int) {
	was, is := listsOf(before), listsOf(after)
	either := maps.Clone(was)
	maps.Copy(either, is)
	for _, item := range compare.Sorted(either) {
		switch {
		case was[item] == is[item]:
		case was[item] == "" && is[item] == detail.HeldList:
			newlyHeld++
		case is[item] == "" && after.Removed[item.Scopes()[1]]+after.Removed[item.Scopes()[2]] != "":
			// The removal of its sub-check or feature speaks for it.
		default:
			changes = append(changes, detailChange(path, slug, item, was[item], is[item]))
		}
	}
	return changes, newlyHeld
}

func listsOf(c *detail.Connector) map[compare.Item]string {
	lists := map[compare.Item]string{}
	for item := range c.Removed {
		lists[item] = detail.RemovedList
	}
	for item := range c.Held {
		lists[item] = detail.HeldList
	}
	for item := range c.Accepted {
		lists[item] = detail.AcceptedList
	}
	return lists
}

func (f *file) changesFrom(before map[pair]string) []Change {
	either := maps.Clone(before)
	maps.Copy(either, f.lists)
	var changes []Change
	for _, p := range sortedPairs(either) {
		if before[p] != f.lists[p] {
			changes = append(changes, Change{File: f.path, Slug: p.slug, Feature: p.feature, From: before[p], To: f.lists[p]})
		}
	}
	return changes
}

func sortedPairs(lists map[pair]string) []pair {
	return slices.SortedFunc(maps.Keys(lists), func(a, b pair) int {
		return cmp.Or(cmp.Compare(a.slug, b.slug), compare.Number(a.feature)-compare.Number(b.feature))
	})
}
