package feature

import (
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"msp-verify/evidence"
	"msp-verify/runner/internal/agent/drive"
	"msp-verify/runner/internal/limit"
	"msp-verify/runner/internal/subject/surface"
	"msp-verify/vendorsim"
)

const (
	// faultPatience outlasts three retries with back-off, which take 7 s.
	faultPatience = 10 * time.Second
	// faultCandidates bounds the calls that look for a read, and a POST, that work with a healthy vendor.
	faultCandidates = 10
)

var (
	readFaults = []vendorsim.Fault{
		vendorsim.FaultStall, vendorsim.FaultServer, vendorsim.FaultRateLimit,
		vendorsim.FaultUnauthorized, vendorsim.FaultNotFound, vendorsim.FaultCutOff,
	}
	// postFaults leave open whether the write took effect. After a 401 or a 429 it did not, and may be sent again.
	postFaults = []vendorsim.Fault{vendorsim.FaultStall, vendorsim.FaultServer, vendorsim.FaultCutOff}
	syncFaults = []vendorsim.Fault{vendorsim.FaultServer, vendorsim.FaultUnauthorized, vendorsim.FaultCutOff}
)

// faultedCall is a call that works with a healthy vendor, made under a fault in a session of its own.
type faultedCall struct {
	sweptCall
	fault vendorsim.Fault
	// afterwards is why the server did not answer a ping once the call had ended.
	afterwards error
}

// faultedCommand is a command, run under a fault in a session of its own.
type faultedCommand struct {
	evidence.Command
	fault    vendorsim.Fault
	requests []vendorsim.Request
}

type vendorFaultsSeen struct {
	// reads and posts are empty when no such call works with a healthy vendor.
	reads, posts []faultedCall
	doctor       faultedCommand
	syncs        []faultedCommand
	patience     time.Duration
	excerpt      func(string) string
}

func vendorFaults(b *drive.Driver) []Check {
	v, check := surveyConnector(b)
	if check.Verdict != "" {
		return []Check{check}
	}
	w := newSweeper(b, v)
	seen := vendorFaultsSeen{patience: patienceFor(b, faultPatience), excerpt: b.Excerpt, syncs: make([]faultedCommand, len(syncFaults))}
	read, post := workingCalls(w, v)
	if read != nil {
		seen.reads = make([]faultedCall, len(readFaults))
	}
	if post != nil {
		seen.posts = make([]faultedCall, len(postFaults))
	}

	var trials sync.WaitGroup
	try := func(trial func()) {
		w.slots <- struct{}{}
		trials.Go(func() {
			trial()
			<-w.slots
		})
	}
	for i := range seen.posts {
		try(func() { seen.posts[i] = callUnderFault(b, "post", *post, postFaults[i], limit.DeepQuiet) })
	}
	for i := range seen.reads {
		try(func() { seen.reads[i] = callUnderFault(b, "read", *read, readFaults[i], limit.Quiet) })
	}
	for i, fault := range syncFaults {
		try(func() { seen.syncs[i] = runUnderFault(b, "sync", vendorsim.Behaviour{Fault: fault}) })
	}
	try(func() {
		seen.doctor = runUnderFault(b, "doctor", vendorsim.Behaviour{Fault: vendorsim.FaultUnauthorized, FaultLogins: true})
	})
	trials.Wait()

	for _, c := range slices.Concat(seen.reads, seen.posts) {
		b.KeepJSON(c.file(), c.record(b, ""))
	}
	return judgeVendorFaults(seen)
}

// workingCalls finds a read and a POST that reach a healthy vendor and succeed, so that a later error is the fault's doing.
func workingCalls(w sweeper, v survey) (read, post *route) {
	reads := slices.Concat(v.endpointReads(w.Driver), only(v.typedRoutes(), func(r route) bool { return r.tool.ReadOnly && r.operation == nil }))
	posts := only(v.endpointWrites(w.Driver), func(r route) bool { return r.operation.Method == "POST" && !r.operation.LooksLikeLogin() })
	read = firstWorking(w, "healthy-read", firstFew(reads, faultCandidates), sweptCall.reachedVendor)
	post = firstWorking(w, "healthy-post", allConfirmed(firstFew(posts, faultCandidates)), func(c sweptCall) bool {
		return len(only(c.Requests, c.operation.Hit)) == 1
	})
	return read, post
}

func firstWorking(w sweeper, name string, routes []route, works func(sweptCall) bool) *route {
	for i, r := range routes {
		for j, behaviour := range []vendorsim.Behaviour{{}, markedRecords(w.Driver)} {
			c := w.run(sweepPlan{name: numbered(name, 2*i+j), setup: drive.Setup{Behaviour: behaviour}, routes: []route{r}})[0]
			if c.succeeded() && works(c) {
				return &r
			}
			if !c.reachedVendor() {
				break // another reply would change nothing
			}
		}
	}
	return nil
}

func callUnderFault(b *drive.Driver, kind string, r route, fault vendorsim.Fault, quiet time.Duration) faultedCall {
	name := kind + "-" + string(fault)
	behaviour := markedRecords(b)
	behaviour.Fault = fault
	s := sweepSession(b, name, drive.Setup{Behaviour: behaviour})
	client := s.StartMCP(name)
	c := faultedCall{sweptCall: sweptCall{route: r, transcript: client.File()}, fault: fault}
	if c.err = client.Initialize(); c.err == nil {
		client.Limit = patienceFor(b, faultPatience)
		c.Call, c.err = client.Call(r.String(), r.tool.Name, r.arguments)
	}
	if errors.Is(c.err, drive.ErrSilent) {
		c.Requests = s.Abandon().Requests
		return c
	}
	if c.err == nil {
		client.Exited(quiet) // it may crash, or send again, just after it answers
		_, c.afterwards = client.Request(mcp.MethodPing, nil)
	}
	c.Requests = s.Finish().Requests
	return c
}

func runUnderFault(b *drive.Driver, command string, behaviour vendorsim.Behaviour) faultedCommand {
	name := command + "-" + string(behaviour.Fault)
	s := b.Session(name, drive.Setup{Behaviour: behaviour})
	c := faultedCommand{Command: s.RunWithin(patienceFor(b, faultPatience), name, b.CLI(), command, "--json"), fault: behaviour.Fault}
	c.requests = s.Finish().Requests
	return c
}

func (c faultedCall) isPost() bool { return c.does(surface.Write) }
