package data

import (
	"slices"
	"strings"

	"msp-verify/evidence"
	"msp-verify/runner/internal/check/judge"
	"msp-verify/runner/internal/observation"
)

const unsearchable = "could not be searched for records: too large, or unreadable"

// AtRest judges a purge of what the subject itself stored, and its use under the switch. StrayFiles judges where it writes.
func AtRest(run *observation.Run, own *observation.Probe) []judge.Result {
	t := own.DataAtRest
	hasSync := own.Offer.Commands.Has(run.Subject.CLI.Sync) || t.SyncServed
	folders := judge.Pass("every file under the home is in one of the connector's named folders")
	if len(t.Written) == 0 {
		folders = judge.Skip("it wrote no file under its home")
	}
	return []judge.Result{
		syncHelp(t.SyncHelp, hasSync).As("sync --help"), realPurge(run, t, hasSync).As("purge"), settings(run, t).As("settings"),
		switched(run.Subject.Store.OffVar, t).AsMain("no local data"), folders.As("folders"),
	}
}

func syncHelp(help observation.Command, hasSync bool) judge.Result {
	switch {
	case !hasSync && !crashed(help):
		return judge.Skip("the CLI has no sync command")
	case !help.OK():
		return judge.Fail("exit 0, or word that there is no such command", "`sync --help` %s", help.Ending()).In(help.File())
	}
	return judge.Pass("exited 0").In(help.File())
}

// inFiles has a finding for each place, and a reason that names them together.
func inFiles(traces []observation.Trace, wanted, seen string) judge.Result {
	var faults []judge.Result
	for _, trace := range traces {
		faults = append(faults, judge.Fail(wanted, "%s %s", seen, trace.Place).About(judge.Steady(trace.Place)))
	}
	slices.SortStableFunc(faults, func(a, b judge.Result) int { return strings.Compare(a.Reason, b.Reason) })
	r, places := judge.Gravest(faults...), []string{}
	for _, f := range r.Findings {
		places = append(places, f.About)
	}
	return r.Saying("%s %s", seen, judge.Some(places))
}

func purgeCommand(run *observation.Run) string {
	return "`" + run.Subject.Store.Purge + " " + run.Subject.Store.PurgeFlag + "`"
}

func realPurge(run *observation.Run, t *observation.DataAtRest, hasSync bool) judge.Result {
	p, command := t.Purge, purgeCommand(run)
	r := judge.Pass("removed the records that sync and reads left in %d files", len(p.Before))
	switch {
	case len(p.After) > 0:
		r = inFiles(p.After, "no served record on disk after "+command, command+" "+t.Apply.Ending()+", and left served records in")
	case len(p.Unsearched) > 0:
		r = judge.Unjudged("%s %s", judge.Some(p.Unsearched), unsearchable)
	case len(p.Before) == 0 && hasSync:
		return judge.Unjudged("there was nothing to purge: sync %s, and neither it nor a read left served records on disk; "+
			"if the vendor wraps its lists, name the `envelope` in verify.yaml", t.Sync.Ending()).In(t.Sync.File())
	case len(p.Before) == 0:
		r = judge.Skip("the CLI has no sync command, and no read left served records on disk")
	case !t.Synced:
		r = judge.Pass("removed the records that reads left in %d files; sync %s and stored none", len(p.Before), t.Sync.Ending())
	}
	return r.In(observation.PurgeFile)
}

func settings(run *observation.Run, t *observation.DataAtRest) judge.Result {
	var faults []judge.Result
	for _, place := range t.Purge.Lost {
		faults = append(faults, judge.Fail("config and credentials as they were", "%s removed or changed %s", purgeCommand(run), place).About(place))
	}
	switch {
	case len(faults) > 0:
		return judge.Gravest(faults...).In(observation.PurgeFile)
	case !t.Apply.OK():
		return judge.Skip("%s %s", purgeCommand(run), t.Apply.Ending()).In(t.Apply.File())
	case len(t.Purge.After) == len(t.Purge.Before):
		return judge.Skip("the purge removed no records")
	}
	return judge.Pass("purge kept %d files of config and credentials", len(t.Purge.Settings)).In(observation.PurgeFile)
}

// switched ranges over the ways in which the CLI fetches records: each read command, and sync.
func switched(variable string, t *observation.DataAtRest) judge.Result {
	tally := judge.Tally{Claim: "commands that fetch records wrote none to disk with " + variable + "=1"}
	for _, read := range t.Reads {
		switch tally.Hold(read.Name()); {
		case !read.Tried:
			tally.Block(read.Name(), "were not reached in time", evidence.CauseHarness)
		case read.Hung:
			tally.Block(read.Name(), "neither ended nor fetched records within the step limit", evidence.CauseConnector)
		case !read.Served:
			tally.Gap(read.Name(), "fetched nothing with the arguments that could be derived: "+judge.Quote(read.Said))
		}
	}
	if t.SyncServed {
		tally.Hold("sync")
	} else if len(t.Reads) == 0 {
		tally.Gap("the CLI", "lists no read command, and its sync fetched nothing")
	}
	if !t.Empty.ServerRead {
		tally.Gap("the server", "read nothing from the vendor")
	}
	for _, place := range slices.Concat(t.Empty.Unsearched, t.Stocked.Unsearched) {
		tally.Block(judge.Steady(place), unsearchable, evidence.CauseConnector)
	}
	r := tally.Result()
	if stored := slices.Concat(t.Empty.Stored, t.Stocked.Stored); len(stored) > 0 {
		coverage := r.Coverage
		r = inFiles(stored, "no vendor data on disk", "with "+variable+"=1 it wrote served records to")
		r.Coverage = coverage
	}
	// A file does not say which command wrote it, so these count as exercised either way.
	r.Held = tally.Held()
	return r.In(observation.SwitchedFile)
}
