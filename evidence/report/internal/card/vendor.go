package card

import (
	"slices"
	"strings"

	"msp-verify/internal/observed"
	"msp-verify/internal/pick"
)

// changeVerbs are in the order of the harm that they can do.
var changeVerbs = []struct {
	verb  observed.Verb
	words string
}{
	{observed.Delete, "Deletes %s"}, {observed.Update, "Updates %s"}, {observed.Create, "Creates %s"},
	{observed.Other, "Acts on %s"}, {observed.Unclear, "May read or change %s"},
}

func atVendor(seen observed.Record) Section {
	waiting := func(waits observed.Waits) []Text {
		return changes(pick.Only(seen.Actions, func(a observed.Action) bool { return a.Waits == waits }))
	}
	reads := listing("%s", kinds(seen.Actions, observed.Read), manyNames)
	if reads == nil {
		reads = say("No read was seen.")
	}
	section := Section{Title: "What it can read and change", Rows: filled(
		row("Changes, without asking", Warn, waiting(observed.Never)...),
		row("Changes, after asking", "", waiting(observed.Always)...),
		row("Changes, perhaps after asking", Warn, waiting(observed.Unknown)...),
	)}
	if len(section.Rows) == 0 {
		section.Rows = []Row{row("Changes", "", say("No change at the vendor was seen."))}
	} else {
		section.Note = say("A tool “asks” if it sends nothing until it is called again with a confirmation. An agent can confirm by itself, so have your client ask you before such tools run.")
	}
	if len(waiting(observed.Unknown)) > 0 {
		section.Note = append(section.Note, say(" “Perhaps” means that the change was only tried with a confirmation.")...)
	}
	section.Rows = append(section.Rows, filled(
		row("Not seen", Warn, listing("These may change things too, and were not seen to work: %s", seen.UntriedWrites, fewNames)),
		row("Reads", "", reads),
		row("Without the vendor", "", listing("These tools answered by themselves: %s", seen.Local, 2*fewNames), listing("These changed its files: %s", seen.Stores, fewNames)),
	)...)
	return section
}

// changes has a line for each verb.
func changes(actions []observed.Action) (lines []Text) {
	for _, v := range changeVerbs {
		if line := listing(v.words, kinds(actions, v.verb), manyNames); line != nil {
			lines = append(lines, line)
		}
	}
	return lines
}

func kinds(actions []observed.Action, verb observed.Verb) (all []string) {
	for _, a := range actions {
		if a.Verb == verb {
			all = append(all, strings.TrimSuffix(a.Kind+": "+a.Detail, ": "))
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}
