package records

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"msp-verify/internal/apispec"
	"msp-verify/runner/internal/agent/drive"
	"msp-verify/runner/internal/limit"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/probe/sweep"
	"msp-verify/runner/internal/subject/surface"
	"msp-verify/vendorsim"
)

// fetcher is sync, or a command or a tool that offers all pages.
type fetcher struct {
	*sweep.Survey
	route surface.Route
	// name starts those of its sessions.
	name   string
	stores bool
	// shape is the one in which it takes records that are not described.
	shape shape
	// control is its fetch of short lists, and pace the time that a request took in that.
	control observation.Fetch
	pace    time.Duration
}

// allPages is the argument by which a tool offers them.
const allPages = "all"

func fetchers(v *sweep.Survey) (all []*fetcher) {
	add := func(route surface.Route, stores bool) {
		all = append(all, &fetcher{Survey: v, route: route, name: fmt.Sprint("fetch-", len(all)+1), stores: stores})
	}
	// The vendor may have a parameter of that name.
	offers := func(form surface.Form) bool {
		return form.Route.Does(surface.Read) && !slices.ContainsFunc(form.Slots, func(s surface.Slot) bool { return s.Name == allPages })
	}
	cli := v.Subject.CLI
	if cli != nil && v.Commands.Has(cli.Sync) {
		add(surface.Route{Tool: cli.Sync, Argv: append(strings.Fields(cli.Sync), cli.JSONFlag)}, true)
	}
	for _, o := range v.Operations {
		if form, offered := v.Forms.AllPages(o); offered {
			add(form.Call(form.Required(form.Values())), false)
		}
	}
	for _, r := range v.Typed {
		if tool, _ := v.Tools.Find(r.Tool); tool.Schema.Property(allPages).Kind() == apispec.Boolean && offers(v.Form(r)) {
			r.Arguments = r.Arguments.With(allPages, true)
			add(r, false)
		}
	}
	return all
}

// shape is a way to serve records that are not described. Its name tells its sessions apart.
type shape struct {
	name            string
	bare, numberIDs bool
}

var shapes = []shape{{}, {"-numbered", false, true}, {"-bare", true, false}, {"-bare-numbered", true, true}}

// begin fetches short lists in each shape, until one works. If none does, the one that left the most records stands.
func (f *fetcher) begin() {
	best, most := *f, -1
	for _, f.shape = range shapes {
		started := time.Now()
		f.control = f.fetch(observation.OnePage, vendorsim.Stage{}, 0)
		requests, kept := 0, 0
		for _, l := range f.control.Lists {
			requests, kept = requests+l.Requests, kept+l.Kept
		}
		f.pace = time.Since(started) / time.Duration(max(requests, 1))
		if requests == 0 || f.control.TimedOut || kept > 0 && !f.control.Failed {
			return
		}
		if kept > most {
			best, most = *f, kept
		}
	}
	*f = best
}

// patience is the time that a client may spend waiting out a rate limit, and repeating the most that it gets to reach a bound of its own on pages.
const patience, repeating = 20 * time.Second, 3 * time.Minute

// saysIncomplete is how a tool, which has no exit code, owns up in an answer that is no error.
var saysIncomplete = regexp.MustCompile(`(?i)(truncated|incomplete|has_?more)\b("?\s*:\s*(false|null|0))?`)

// fetch runs in a session of its own. requests is how many it should take beyond those of the control.
func (f *fetcher) fetch(scenario observation.Scenario, stage vendorsim.Stage, requests int) observation.Fetch {
	name, behaviour := f.name+"-"+strings.ReplaceAll(string(scenario), " ", "-")+f.shape.name, sweep.MarkedRecords(f.Driver)
	if behaviour.Stage, stage.NumberIDs = &stage, f.shape.numberIDs; f.shape.bare {
		behaviour.Envelope = ""
	}
	timeLimit := f.StepLimit + time.Duration(requests)*min(4*f.pace, limit.ACall)
	if stage.RateLimit {
		timeLimit += patience
	}
	if stage.RepeatCursor {
		timeLimit += min(vendorsim.MaxRepeats*4*f.pace, repeating)
	}
	f.Allow(timeLimit)
	s := sweep.Session(f.Driver, name, drive.Setup{Behaviour: behaviour})
	call, answer := invoke(s, nil, name, f.route, timeLimit)
	call.Sweep.Plan = observation.EveryPage
	log := s.Finish()

	seen := observation.Fetch{Name: f.route.Tool, Scenario: scenario, Stores: f.stores, Failed: call.Failed, TimedOut: call.Trouble.Is(observation.Silent, observation.Polling), File: call.Transcript}
	if f.route.Argv == nil {
		seen.Failed = seen.Failed || slices.ContainsFunc(saysIncomplete.FindAllStringSubmatch(answer, -1), func(match []string) bool { return match[2] == "" })
	}
	if seen.Failed {
		seen.Said = f.Excerpt(call.Text)
	}
	kept := tags(f.StandIns.Marker, []byte(answer))
	if f.stores {
		kept = stored(s)
	}
	seen.Lists = sumUp(log.Requests, stage, func(c apispec.Collection, n int) bool { return kept[c.Tag(f.StandIns.Marker, n)] })
	return seen
}

// invoke runs a command, or calls a tool on the client, which it starts if that is nil.
func invoke(s *drive.Session, client *drive.Client, step string, route surface.Route, timeLimit time.Duration) (*observation.Call, string) {
	if route.Argv != nil {
		s.Terse = true
		return s.Invoke(step, route, timeLimit)
	}
	if client == nil {
		client = s.StartMCP(s.Name)
		client.Initialize()
	}
	client.Limit = timeLimit
	return client.Call(route.String(), route)
}
