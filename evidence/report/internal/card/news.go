package card

import (
	"slices"

	"msp-verify/evidence"
	"msp-verify/internal/cause"
	"msp-verify/internal/observed"
	"msp-verify/internal/pick"
)

// news is what a version was seen to do that an older one was not.
func news(now, older Subject) Section {
	section := Section{Title: "What is new"}
	since := row("Since", "", say("%s, as it was run on "+older.Runs[0].StartedAt.UTC().Format(day), quote(older.name())))
	rows := filled(row("Findings", Warn, newFindings(now.Findings, older.Findings)...))
	if now.Seen == nil || older.Seen == nil {
		rows = append(rows, row("Not compared", Warn, say("One of the two has no record of what it did. Run it again.")))
	} else {
		rows = append(newDeeds(*now.Seen, *older.Seen), rows...)
	}
	if now.idle() {
		rows = append(rows, row("Not known", Warn, say("None of its tools was seen to work.")))
	}
	if len(rows) == 0 {
		rows = []Row{row("Nothing", "", say("It was seen to do nothing that the older one did not."))}
	}
	var onlyNow, onlyBefore []string
	for _, f := range evidence.Features() {
		switch {
		case now.judged(f.ID) && !older.judged(f.ID):
			onlyNow = append(onlyNow, f.ID)
		case older.judged(f.ID) && !now.judged(f.ID):
			onlyBefore = append(onlyBefore, f.ID)
		}
	}
	uneven := row("Limits of this comparison", Warn)
	if onlyNow != nil {
		uneven.Lines = append(uneven.Lines, say("Some of this may not be new, since the older one has no result for %s.", ours(onlyNow)))
	}
	if onlyBefore != nil {
		uneven.Lines = append(uneven.Lines, say("More may be new, since this one has no result for %s.", ours(onlyBefore)))
	}
	if !slices.Equal(now.startedAs(), older.startedAs()) {
		uneven.Lines = append(uneven.Lines, say("The older one was started as %s", names(older.startedAs(), 2*fewNames)))
	}
	section.Rows = filled(slices.Concat([]Row{since}, rows, []Row{uneven})...)
	return section
}

// newFindings has a line for each cause with a finding that the older version lacks.
func newFindings(now, older []cause.Group) (lines []Text) {
	known := map[[3]string]bool{}
	for _, old := range older {
		for _, f := range old.Findings {
			known[[3]string{f.Feature, f.Check, f.About}] = true
		}
	}
	for _, g := range now {
		if i := slices.IndexFunc(g.Findings, func(f cause.Finding) bool { return !known[[3]string{f.Feature, f.Check, f.About}] }); i >= 0 {
			lines = append(lines, slices.Concat(title(g), say(" Seen: %s", quote(g.Findings[i].Seen))))
		}
	}
	return lines
}

func newDeeds(now, older observed.Record) []Row {
	before := map[string]observed.Action{}
	for _, a := range older.Actions {
		before[a.Key()] = a
	}
	var added, loosened, doubted []observed.Action
	for _, a := range now.Actions {
		if was, had := before[a.Key()]; !had {
			added = append(added, a)
		} else if a.Waits == observed.Never && was.Waits != observed.Never {
			loosened = append(loosened, a)
		} else if a.Waits == observed.Unknown && was.Waits == observed.Always {
			doubted = append(doubted, a)
		}
	}
	waiting := func(waits ...observed.Waits) []Text {
		return withRequests(pick.Only(added, func(a observed.Action) bool { return slices.Contains(waits, a.Waits) }))
	}
	offered := func(r observed.Record) []string { return slices.Concat(r.UntriedWrites, r.Tried, r.Untried) }
	return filled(
		row("Changes, without asking", Warn, waiting(observed.Never)...),
		row("Now without asking", Warn, withRequests(loosened)...),
		row("No longer seen to ask", Warn, withRequests(doubted)...),
		row("Other changes", Warn, waiting(observed.Always, observed.Unknown)...),
		row("Reads", "", waiting("")...),
		row("Tools and endpoints", "", listing("%s", observed.Without(offered(now), offered(older)), 2*fewNames)),
		row("Hosts", Warn, listing("%s", observed.Without(slices.Concat(now.VendorHosts, now.Hosts, now.Connections), slices.Concat(older.VendorHosts, older.Hosts, older.Connections)), 2*fewNames)),
		row("Programs", Warn, listing("%s", observed.Without(now.Programs, older.Programs), 2*fewNames)),
		row("On disk", Warn, listing("%s", observed.Without(slices.Concat(now.Files, now.OutsideWrites), slices.Concat(older.Files, older.OutsideWrites)), fewNames),
			listing("These tools change its files: %s", observed.Without(now.Stores, older.Stores), fewNames)),
		row("Your other keys", Warn, listing("%s", observed.Without(now.Decoys, older.Decoys), fewNames)),
		row("Credentials", Warn, pick.First(newWhereabouts(now.Credentials, older.Credentials), 2*fewNames)...),
	)
}

// withRequests names the requests too, since the older version may have reached the same kind of record in another way.
func withRequests(actions []observed.Action) []Text {
	var requests []string
	for _, a := range actions {
		requests = append(requests, a.Request)
	}
	return append(changes(actions), listing("%s", kinds(actions, observed.Read), manyNames), listing("By %s", requests, fewNames))
}

func newWhereabouts(now, older []observed.Credential) (lines []Text) {
	for _, c := range now {
		var was observed.Credential
		if i := slices.IndexFunc(older, func(old observed.Credential) bool { return old.Name == c.Name }); i >= 0 {
			was = older[i]
		}
		if sent := observed.Without(c.SentIn, was.SentIn); len(sent) > 0 {
			lines = append(lines, say("%s goes to the vendor in %s.", quote(c.Name), places(sent)))
		}
		for _, line := range strays(observed.Credential{
			Elsewhere: c.Elsewhere && !was.Elsewhere, Printed: c.Printed && !was.Printed, Files: observed.Without(c.Files, was.Files),
			Programs: observed.Without(c.Programs, was.Programs), Hosts: observed.Without(c.Hosts, was.Hosts),
		}) {
			lines = append(lines, say("%s: %s", quote(c.Name), line))
		}
	}
	return lines
}
