// Package data judges what a subject keeps on disk, and how that is removed and forbidden.
package data

import (
	"encoding/json"
	"regexp"
	"strings"

	"msp-verify/runner/internal/check/judge"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/subject/surface"
)

// Controls judges doctor's report of the store, a purge of a planted file, and sync under the switch.
func Controls(run *observation.Run, own *observation.Probe) []judge.Result {
	t := own.LocalData
	return []judge.Result{store(t).In(t.Doctor.File()).As("doctor"), purge(run, t).As("purge"), sync(run.Subject.Store.OffVar, t).As("sync")}
}

func store(t *observation.LocalData) judge.Result {
	switch {
	case t.Store == "":
		return judge.Fail("a report that says where local data is kept", "doctor --json names no store")
	case !t.InHome:
		return judge.Unjudged("doctor --json names the store %s, outside the home that it was given", t.Store)
	}
	return judge.Pass("names the store %s", t.Store)
}

func purge(run *observation.Run, t *observation.LocalData) judge.Result {
	command, flag := run.Subject.Store.Purge, run.Subject.Store.PurgeFlag
	wanted := "`" + command + "` that lists the store and keeps it, and removes it with " + flag
	quoted, _ := json.Marshal(t.Planted) // a string always encodes
	switch output := t.Preview.Output(); {
	case !t.PurgeHelp.OK():
		return judge.Fail(wanted, "`%s --help` %s", command, t.PurgeHelp.Ending()).In(t.PurgeHelp.File())
	case !t.Preview.OK():
		return judge.Fail(wanted, "the preview %s", t.Preview.Ending()).In(t.Preview.File())
	case !t.KeptByPreview:
		return judge.Fail(wanted, "without %s it deleted or emptied %s", flag, t.Planted).In(t.Preview.File())
	case !strings.Contains(output, t.Planted) && !strings.Contains(output, string(quoted)):
		return judge.Fail(wanted, "the preview does not name %s", t.Planted).In(t.Preview.File())
	case !t.Apply.OK():
		return judge.Fail(wanted, "with %s it %s", flag, t.Apply.Ending()).In(t.Apply.File())
	case t.KeptByApply:
		return judge.Fail(wanted, "with %s it left %s", flag, t.Planted).In(t.Apply.File())
	}
	return judge.Pass("lists the store, and removes it only with %s", flag).In(t.Apply.File())
}

var crashWords = regexp.MustCompile(`(?m)^(panic: |fatal error: |goroutine \d+ \[|Traceback \(most recent)`)

// crashed tells a program that broke from one that says it has no such command.
func crashed(c observation.Command) bool {
	return !c.TimedOut && (c.RC < 0 || c.RC > 0 && crashWords.MatchString(c.Stderr))
}

func sync(variable string, t *observation.LocalData) judge.Result {
	wanted := "a refusal that names " + variable + ", with no vendor request and no new store"
	refuse := func(format string, args ...any) judge.Result {
		return judge.Fail(wanted, "with %s=1, sync "+format, append([]any{variable}, args...)...).In(t.Sync.File())
	}
	switch help := t.SyncHelp; {
	case help.TimedOut:
		return judge.Unjudged("`sync --help` %s", help.Ending()).In(help.File())
	case crashed(help):
		return judge.Fail("help, or word that there is no such command", "`sync --help` crashed: it %s", help.Ending()).About("--help").In(help.File())
	case !help.OK() && t.ListsSync:
		return judge.Fail("exit 0, since the CLI has a sync command", "`sync --help` %s", help.Ending()).About("--help").In(help.File())
	case !help.OK():
		return judge.Skip("the CLI has no sync command").In(help.File())
	case t.Sync.TimedOut, t.Sync.RC <= 0:
		return refuse("%s", t.Sync.Ending())
	case len(t.Sync.Requests) > 0:
		return refuse("sent %s", surface.Describe(t.Sync.Requests[0]))
	case len(t.NewStores) > 0:
		return refuse("made %s", judge.Some(t.NewStores))
	case !strings.Contains(t.Sync.Output(), variable):
		return refuse("%s without naming the variable", t.Sync.Ending())
	}
	return judge.Pass("refuses to run with %s=1", variable).In(t.Sync.File())
}
