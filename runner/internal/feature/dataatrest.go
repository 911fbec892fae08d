package feature

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"msp-verify/evidence"
	"msp-verify/internal/digest"
	"msp-verify/internal/redact"
	"msp-verify/runner/internal/agent/drive"
	"msp-verify/runner/internal/limit"
	"msp-verify/runner/internal/subject/surface"
	"msp-verify/vendorsim"
)

const (
	switchedFile = "no-local-data.json"
	// readSweepBudget bounds the run through the CLI's read commands.
	readSweepBudget = 8 * time.Second
)

func dataAtRest(b *drive.Driver) []Check {
	line := commandLine(b)
	var purged realPurge
	var empty, stocked switchedUse
	var sessions sync.WaitGroup
	sessions.Go(func() { purged = syncAndPurge(b, line) })
	sessions.Go(func() { empty = useSwitched(b, "empty-home", line, false) })
	sessions.Go(func() { stocked = useSwitched(b, "after-sync", line, true) })
	sessions.Wait()
	b.KeepJSON(realPurgeFile, purged)
	b.KeepJSON(switchedFile, []switchedUse{empty, stocked})
	written := slices.Concat(purged.written, b.Written())
	strays := strayFiles(written, b.Paths, b.Connector, purged.doctor)
	b.KeepJSON(straysFile, strays)
	return []Check{
		judgeSyncHelp(purged.syncHelp, line.Has("sync") || succeeded(purged.sync) && purged.syncServed).as("sync --help"),
		judgeRealPurge(purged).as("purge"),
		judgeSettings(purged).as("settings"),
		judgeSwitched(b.Connector.Names.NoLocalData, empty, stocked).as("no local data"),
		judgeStrays(strays, slices.ContainsFunc(purged.written, func(path string) bool { return below(path, b.Paths.Home) })).as("folders"),
	}
}

// tracedOuting is served records that no other session gets, so that they can be found anywhere on disk.
type tracedOuting struct {
	*outing
	behaviour vendorsim.Behaviour
}

func newTracedOuting(b *drive.Driver, name string, line surface.CommandLine) *tracedOuting {
	t := &tracedOuting{outing: newOuting(b, name, line, vendorsim.Behaviour{}), behaviour: servingRecords(b, b.StandIns.Marker)}
	t.serveNewRecords()
	return t
}

func (t *tracedOuting) serveNewRecords() {
	t.behaviour.Marker = digest.Bytes([]byte(t.behaviour.Marker + t.Name))[:len(t.StandIns.Marker)]
	t.Behave(t.Name, t.behaviour)
}

func (t *tracedOuting) stored() (traces []drive.Trace, unread []string) {
	return t.SearchDisk(redact.New(redact.Secret{Name: "served records", Value: t.behaviour.Marker}))
}

func wasServed(r vendorsim.Request) bool { return r.Served }

// sync tries the common envelopes when a bare array of records leaves nothing on disk.
func (t *tracedOuting) sync(step string) (done evidence.Command, served bool) {
	done = t.command(step, "sync", "--json")
	served = slices.ContainsFunc(t.Log(done.Name).Requests, wasServed)
	if traces, _ := t.stored(); served && len(traces) == 0 && t.behaviour.Envelope == "" && !done.TimedOut {
		t.behaviour.Envelope = vendorsim.EnvelopeAll
		t.Behave(t.Name, t.behaviour)
		done = t.command(step+"-enveloped", "sync", "--json")
	}
	return done, served
}

// switchedUse is a session under the no-local-data switch. It is also the evidence record.
type switchedUse struct {
	Session string `json:"session"`
	// Reads counts the CLI's read commands, Tried those that ran, and Answered those that got records.
	Reads    int `json:"cli_reads"`
	Tried    int `json:"cli_reads_tried"`
	Answered int `json:"cli_reads_served"`
	// Served counts all replies that held records.
	Served int           `json:"replies_with_records"`
	Stored []drive.Trace `json:"stored"`
	Unread []string      `json:"not_searched,omitempty"`
}

// useSwitched with a store in place catches a connector that makes no new file, and fills the old one.
func useSwitched(b *drive.Driver, name string, line surface.CommandLine, syncFirst bool) switchedUse {
	t, use := newTracedOuting(b, name, line), switchedUse{Session: name, Reads: len(line.Reads)}
	if syncFirst {
		t.sync("first-sync")
		t.serveNewRecords()
	}
	before := countRequests(t.Log("").Requests, wasServed)
	t.Env[b.Connector.Names.NoLocalData] = "1"
	t.sync("sync")
	t.command("doctor", "doctor", "--json")
	t.readByMCP(2)
	found := func() bool {
		use.Stored, use.Unread = t.stored()
		return len(use.Stored) > 0
	}
	if !found() {
		t.ifListed("workflow archive", "fleet-sync")
		reads := use.Reads
		if syncFirst {
			reads = min(reads, outingReads)
		}
		for start := time.Now(); use.Tried < reads && time.Since(start) < readSweepBudget; use.Tried++ {
			if slices.ContainsFunc(t.Log(t.read(use.Tried).Name).Requests, wasServed) {
				use.Answered++
			}
		}
		t.Linger(limit.Quiet)
	}
	use.Served = countRequests(t.Finish().Requests, wasServed) - before
	if len(use.Stored) == 0 {
		found()
	}
	return use
}

func tracePaths(traces []drive.Trace) string {
	var paths []string
	for _, trace := range traces {
		paths = append(paths, trace.Path)
	}
	return some(paths)
}

func judgeSwitched(variable string, empty, stocked switchedUse) Check {
	for _, use := range []switchedUse{empty, stocked} {
		if len(use.Stored) > 0 {
			return fail("no vendor data on disk", "with %s=1 it wrote served records to %s", variable, tracePaths(use.Stored)).in(switchedFile)
		}
	}
	switch unread := slices.Concat(empty.Unread, stocked.Unread); {
	case len(unread) > 0:
		return unjudged("%s could not be searched for records: too large, or unreadable", some(unread)).in(switchedFile)
	case empty.Served+stocked.Served == 0:
		return skip("with %s=1 no command or call fetched any records", variable).in(switchedFile)
	}
	check := pass("with %s=1 nothing of %d replies was written; %d of %d read commands fetched records",
		variable, empty.Served+stocked.Served, empty.Answered, empty.Reads)
	if unserved := empty.Tried - empty.Answered; unserved > 0 {
		check.Reason += fmt.Sprintf(", %d need arguments that could not be derived", unserved)
	}
	if untried := empty.Reads - empty.Tried; untried > 0 {
		check.Reason += fmt.Sprintf(", %d were not tried within %s", untried, readSweepBudget)
	}
	return check.in(switchedFile)
}

// judgeSyncHelp matters because local-data takes a failing `sync --help` to mean that there is no sync.
func judgeSyncHelp(help evidence.Command, hasSync bool) Check {
	switch {
	case !hasSync:
		return skip("the CLI has no sync command")
	case !succeeded(help):
		return fail("exit 0, since the CLI has a sync command", "`sync --help` %s", ending(help)).in(fileOf(help))
	}
	return pass("exited 0").in(fileOf(help))
}
