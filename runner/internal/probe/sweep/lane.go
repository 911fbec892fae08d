package sweep

import (
	"fmt"
	"path/filepath"

	"msp-verify/runner/internal/agent/drive"
	"msp-verify/runner/internal/limit"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/probe/use"
	"msp-verify/runner/internal/subject/press"
	"msp-verify/runner/internal/subject/surface"
)

// Session lets as many tools run as possible: one that cannot find its input file would hide what it sends.
func Session(d *drive.Driver, name string, setup drive.Setup) *drive.Session {
	s := d.Session(name, setup)
	s.WriteFile(filepath.Join(s.Work, surface.TextProbe), []byte(`{"name":"probe"}`+"\n"), 0o600)
	return s
}

// lane gives one server tasks until there are none, or it is lost or full.
func (w *Sweeper) lane(t *task, next func() *task, alone bool) {
	plan := t.plan
	w.mu.Lock()
	name := use.Numbered(string(plan.Name), w.sessions[plan.Name])
	w.sessions[plan.Name]++
	w.mu.Unlock()
	s := Session(w.Driver, name, plan.Setup)
	if plan.Stocked {
		w.stock.plant(s)
		for name, content := range plan.inputs {
			s.WriteFile(filepath.Join(s.Work, name), content, 0o600)
		}
	}
	if plan.Routes[t.index].Argv != nil {
		commands(s, t, next)
		return
	}
	client := s.StartMCP(name)
	client.Initialize()
	var made []*task
	for ; t != nil; t = next() {
		if len(made) > 0 {
			t.before = made[len(made)-1]
		}
		t.try(s, client, alone)
		if made = append(made, t); t.call.Trouble != nil || len(made) == laneCalls || client.Printed() > laneBytes {
			break
		}
	}
	// Linger would read the process table over and over, in every lane at once. Finish waits for what outlives the server.
	switch last := made[len(made)-1]; {
	case last.call.Trouble.Is(observation.Silent, observation.Polling):
		if last.suspect = last.call.Trouble.Is(observation.Silent); last.suspect && !alone {
			w.hangs.Add(1)
		}
		s.Abandon()
	case last.call.Trouble != nil:
		last.suspect = true
	case client.Exited(plan.Quiet):
		last.suspect, last.call.Afterwards = true, client.Exit("just after it answered")
	}
	byIndex := map[int]*observation.Call{}
	for _, call := range s.Calls() {
		if call.Sweep.Plan == plan.Name {
			byIndex[call.Sweep.Index] = call
		}
	}
	for _, t := range made {
		t.call = byIndex[t.index]
	}
}

// commands runs those of a plan that has no tool calls. Each is a process of its own, so none is a suspect.
func commands(s *drive.Session, t *task, next func() *task) {
	defer s.Finish()
	s.Terse = true
	for n := 1; t != nil; t, n = next(), n+1 {
		t.call, _ = s.Invoke(fmt.Sprintf("%s-command-%d", s.Name, n), t.plan.Routes[t.index], s.StepLimit)
		if t.call.Sweep = (observation.Sweep{Plan: t.plan.Name, Index: t.index}); n == laneCalls {
			break
		}
	}
}

func (t *task) try(s *drive.Session, client *drive.Client, alone bool) {
	call := func(route surface.Route) {
		var answer string
		made := func(*observation.Call, string) {}
		if t.plan.Stage != nil {
			route, made = t.plan.Stage(s, t.index, route)
		}
		t.call, answer = client.Call(route.String(), route)
		made(t.call, answer+string(client.Result))
		t.call.Preview, t.call.Sweep = press.Preview(answer), observation.Sweep{Plan: t.plan.Name, Index: t.index, Alone: alone}
		if t.plan.Answered != nil && t.call.Succeeded() {
			t.plan.Answered(t.index, answer)
		}
	}
	route := t.plan.Routes[t.index]
	if call(route); !t.plan.Rehearse || t.call.Trouble != nil {
		return
	}
	t.call.Sweep.Rehearsal = true
	if call(route.Saying(true)); t.call.Succeeded() && !t.call.ReachedVendor() {
		client.Exited(limit.Quiet) // a queued write must not run into the next call's
	}
	if t.plan.Repeat && t.call.Trouble == nil {
		t.call.Sweep.Rehearsal = true
		call(route)
	}
}
