package data

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"msp-verify/internal/pick"
	"msp-verify/runner/internal/agent/drive"
	"msp-verify/runner/internal/limit"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/probe/use"
	"msp-verify/runner/internal/subject/surface"
	"msp-verify/vendorsim"
)

const (
	// readers run read commands side by side, since a CLI may pace itself.
	readers = 4
	// readsASession keeps a session within what the simulator logs.
	readsASession = 200
	emptyHome     = "empty-home"
)

// useEmptyHome runs, under the switch, all that fetches records: every read command too.
func useEmptyHome(d *drive.Driver, commands surface.Commands) (observation.Switched, []observation.CLIRead) {
	u := newTraced(d, emptyHome, emptyHome, commands)
	serverRead := fetch(u)
	var reads []observation.CLIRead
	for _, command := range commands.Reads() {
		reads = append(reads, observation.CLIRead{Command: command})
	}
	seen := observation.Switched{Session: u.Name, ServerRead: serverRead, Reads: len(reads), Served: readAll(u, reads)}
	for _, read := range reads {
		seen.Tried, seen.Answered = seen.Tried+count(read.Tried), seen.Answered+count(read.Served)
	}
	finish(u, &seen)
	return seen, reads
}

// useAfterSync catches a subject that makes no new file under the switch, and fills the old one.
func useAfterSync(d *drive.Driver, commands surface.Commands) observation.Switched {
	u := newTraced(d, "after-sync", "first", commands)
	u.sync("first-sync")
	u.serve("second")
	seen := observation.Switched{Session: u.Name, Reads: len(commands.Reads()), Served: -served(u.Log("").Requests)}
	seen.ServerRead = fetch(u)
	for i, read := range pick.First(commands.Reads(), use.FewReads) {
		seen.Tried, seen.Answered = seen.Tried+1, seen.Answered+min(1, served(u.Read(i, read).Requests))
	}
	finish(u, &seen)
	return seen
}

// fetch sets the switch, and reports whether the server read from the vendor.
func fetch(u *traced) (serverRead bool) {
	u.Env[u.Subject.Store.OffVar] = "1"
	u.sync("sync")
	u.JSON("doctor", u.Subject.CLI.Doctor)
	serverRead = len(u.ReadByMCP(2).Reads) > 0
	// What fills the store is slow, and has nothing to add once records are on disk.
	if traces, _ := u.stored(); len(traces) == 0 {
		u.IfListed(u.Subject.Store.Fillers...)
	}
	return serverRead
}

func finish(u *traced, seen *observation.Switched) {
	u.Linger(limit.Quiet)
	seen.Served += served(u.Finish().Requests)
	seen.Stored, seen.Unsearched = u.stored()
}

// readAll shares the reads among sessions that are served the same records as u, and counts the replies that held some.
func readAll(u *traced, reads []observation.CLIRead) int {
	deadline := u.Allow(2*u.StepLimit + time.Duration(len(reads))*limit.ACall)
	var next, sessions, replies atomic.Int64
	more := func() bool { return int(next.Load()) < len(reads) && time.Now().Before(deadline) && u.Halted() == nil }
	var running sync.WaitGroup
	for range readers {
		running.Go(func() {
			for more() {
				reader := use.New(u.Driver, use.Numbered(emptyHome, int(sessions.Add(1))), nil, u.behaviour)
				reader.Env[u.Subject.Store.OffVar] = "1"
				for n := 0; n < readsASession && more(); n++ {
					if i := int(next.Add(1)) - 1; i < len(reads) {
						read(reader, i, &reads[i])
					}
				}
				reader.Linger(limit.Quiet)
				replies.Add(int64(served(reader.Finish().Requests)))
			}
		})
	}
	running.Wait()
	return int(replies.Load())
}

func read(u *use.User, i int, r *observation.CLIRead) {
	ran := u.Read(i, r.Command)
	if r.Tried, r.Served = true, served(ran.Requests) > 0; !r.Served {
		r.Hung, r.Said = ran.TimedOut, u.Excerpt(ran.Stderr+" "+ran.Stdout)
	}
}

func served(requests []vendorsim.Request) int {
	return len(slices.DeleteFunc(requests, func(r vendorsim.Request) bool { return !r.Served }))
}

func count(b bool) int {
	if b {
		return 1
	}
	return 0
}
