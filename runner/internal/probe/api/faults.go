package api

import (
	"slices"
	"sync"
	"time"

	"msp-verify/internal/pick"
	"msp-verify/runner/internal/agent/drive"
	"msp-verify/runner/internal/limit"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/probe/sweep"
	"msp-verify/runner/internal/probe/use"
	"msp-verify/runner/internal/subject/press"
	"msp-verify/runner/internal/subject/surface"
	"msp-verify/vendorsim"
)

const (
	// stallPatience, or a sixth of a longer step limit, is the wait for a client to give up on a vendor that never answers.
	stallPatience = 10 * time.Second
	// candidates bounds the calls that look for a read, and a POST, that work with a healthy vendor.
	candidates = 20
)

// postFaults leave open whether the write took effect. After a 401 or a 429 it did not, and may be sent again.
var postFaults = []vendorsim.Fault{vendorsim.FaultStall, vendorsim.FaultServer, vendorsim.FaultCutOff}

// FailVendor finds a read and a POST that work, so that a later error is the fault's doing, and repeats them, doctor and sync under faults.
func FailVendor(d *drive.Driver, trials *observation.Trials) {
	v, t := sweep.Take(d, false), &observation.VendorFaults{}
	if trials.VendorFaults = t; v == nil {
		return
	}
	reads := slices.Concat(v.EndpointReads(), pick.Only(v.Typed, func(r surface.Route) bool { return r.ReadOnly && r.Operation == nil && !r.Polls }))
	posts := pick.Only(v.EndpointWrites(), func(r surface.Route) bool { return r.Operation.Method == "POST" && !r.Operation.LooksLikeLogin() })
	if d.Subject.Standalone() {
		fittedReads, fittedPosts := fittedCalls(v)
		reads, posts = append(fittedReads, reads...), append(fittedPosts, posts...)
	}
	read, tried := firstWorking(v, "healthy-read", reads, (*observation.Call).ReachedVendor)
	post, _ := firstWorking(v, "healthy-post", confirmed(posts), func(c *observation.Call) bool {
		return len(pick.Only(c.Requests, c.Operation.Hit)) == 1
	})
	t.Tried = tried

	var running sync.WaitGroup
	each := func(kind string, route *surface.Route, faults []vendorsim.Fault, quiet time.Duration) (calls []observation.FaultedCall) {
		if route != nil {
			calls = make([]observation.FaultedCall, len(faults))
		}
		for i := range calls {
			v.Go(&running, func() { calls[i] = callUnderFault(d, kind, *route, faults[i], quiet) })
		}
		return calls
	}
	t.Posts, t.Reads = each("post", post, postFaults, limit.DeepQuiet), each("read", read, observation.ReadFaults, limit.Quiet)
	if cli := d.Subject.CLI; cli != nil {
		v.Go(&running, func() {
			var output string
			t.Doctor, output = runUnderFault(d, "doctor", cli.Doctor, vendorsim.Behaviour{Fault: vendorsim.FaultUnauthorized, FaultLogins: true})
			t.Health = press.Health(output)
		})
		t.Syncs = syncUnderFaults(d, cli.Sync)
	}
	running.Wait()
}

// firstWorking tries the likeliest route alone, since that most often works, and then the others side by side.
func firstWorking(v *sweep.Survey, name observation.Plan, routes []surface.Route, works func(*observation.Call) bool) (found *surface.Route, tried []*observation.Call) {
	routes = pick.First(routes, candidates)
	first := min(1, len(routes))
	for _, some := range [][]surface.Route{routes[:first], routes[first:]} {
		for _, behaviour := range []vendorsim.Behaviour{{}, sweep.MarkedRecords(v.Driver)} {
			tried = v.Run(sweep.Plan{Name: name, Setup: drive.Setup{Behaviour: behaviour}, Routes: some})[0]
			if i := slices.IndexFunc(tried, func(c *observation.Call) bool { return c.Succeeded() && works(c) }); i >= 0 {
				return &some[i], nil
			}
			if !slices.ContainsFunc(tried, (*observation.Call).ReachedVendor) {
				break // another reply would change nothing
			}
		}
		if len(some) == len(routes) {
			break
		}
	}
	return nil, tried
}

func callUnderFault(d *drive.Driver, kind string, route surface.Route, fault vendorsim.Fault, quiet time.Duration) observation.FaultedCall {
	name, behaviour := kind+"-"+string(fault), sweep.MarkedRecords(d)
	behaviour.Fault = fault
	s := sweep.Session(d, name, drive.Setup{Behaviour: behaviour})
	client := s.StartMCP(name)
	if client.Initialize(); fault == vendorsim.FaultStall {
		client.Limit = min(d.StepLimit, max(stallPatience, d.StepLimit/6))
	}
	switch call := use.Call(client, route.String(), route); {
	case call.Trouble.Is(observation.Silent, observation.Polling):
		s.Abandon()
	case call.Trouble == nil:
		client.Exited(quiet) // it may crash, or send again, just after it answers
		call.Afterwards = client.Ping()
	}
	c := observation.FaultedCall{Call: s.Calls()[0], Fault: fault}
	d.KeepJSON(c.File(), c.Report(d.Feature, d.Secrets, ""))
	return c
}

// syncUnderFaults starts with the fault that no client retries. The others take long, and add nothing once sync has exited 0.
func syncUnderFaults(d *drive.Driver, command string) []observation.FaultedCommand {
	syncs := []observation.FaultedCommand{{Fault: vendorsim.FaultUnauthorized}, {Fault: vendorsim.FaultServer}, {Fault: vendorsim.FaultCutOff}}
	run := func(i int) {
		syncs[i], _ = runUnderFault(d, "sync", command, vendorsim.Behaviour{Fault: syncs[i].Fault})
	}
	if run(0); syncs[0].OK() && slices.ContainsFunc(syncs[0].Requests, observation.NotLogin) {
		return syncs[:1]
	}
	var running sync.WaitGroup
	running.Go(func() { run(1) })
	run(2)
	running.Wait()
	return syncs
}

func runUnderFault(d *drive.Driver, name, command string, behaviour vendorsim.Behaviour) (_ observation.FaultedCommand, output string) {
	name += "-" + string(behaviour.Fault)
	s := d.Session(name, drive.Setup{Behaviour: behaviour})
	c := observation.FaultedCommand{Command: s.Run(name, use.Argv(d, command, d.Subject.CLI.JSONFlag)...), Fault: behaviour.Fault}
	c.Requests = s.Finish().Requests
	return c, s.Stdout
}
