package stdio

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"msp-verify/internal/digest"
	"msp-verify/internal/payload"
	"msp-verify/internal/pick"
	"msp-verify/runner/internal/agent/drive"
	"msp-verify/runner/internal/limit"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/probe/sweep"
	"msp-verify/runner/internal/probe/use"
	"msp-verify/runner/internal/subject/surface"
)

const (
	// A server gets manyCalls, over so many tools, and then one call of each other tool. One that is slow gets fewestCalls, and more for as long as callTime lasts.
	manyCalls, fewestCalls, toolsInTurn = 128, 32, 8
	callTime                            = 10 * time.Second
	// Past mostPrinted, only the last look still fits in what a stream may hold.
	mostPrinted = limit.Output / 2
)

// clients are the names by which real ones introduce themselves. The first also makes many calls.
var clients = []string{"claude-ai", "claude-code", "cursor-vscode", "Visual Studio Code"}

// ListOverTime looks at what servers offer a model, and keeps every text that they give.
func ListOverTime(d *drive.Driver, trials *observation.Trials) {
	texts := &texts{driver: d, known: map[string]bool{}}
	d.Heard, trials.Integrity = texts.hear, &observation.Integrity{}
	v, behaviour := sweep.Take(d, true), sweep.MarkedRecords(d)
	// A spec's examples, which a described vendor serves, are not the subject's texts.
	behaviour.Described = false
	var answered []surface.Route
	large := map[string]bool{}
	if v != nil {
		endpoints, others := v.Everything()
		// The gateway's answers for a few endpoints stand for the rest.
		routes := slices.Concat(others, pick.Only(endpoints, func(r surface.Route) bool { return !r.ByID }), pick.First(endpoints, 2))
		plan := v.Ordinary(routes)
		plan.Setup.Behaviour, plan.Mend = behaviour, false
		for i, c := range v.Run(plan)[0] {
			if c.Trouble == nil && c.Afterwards == nil && !c.Sweep.Alone && !slices.ContainsFunc(answered, func(r surface.Route) bool { return r.Tool == c.Tool }) {
				answered, large[c.Tool] = append(answered, routes[i]), c.Bytes > mostPrinted/manyCalls/2
			}
		}
	}
	slices.SortStableFunc(answered, func(a, b surface.Route) int {
		return cmp.Or(surface.FalseFirst(large[a.Tool], large[b.Tool]), surface.FalseFirst(!a.ReadOnly, !b.ReadOnly))
	})
	d.Allow(2 * (callTime + time.Duration(fewestCalls+len(answered))*limit.ACall))

	names := append([]string{drive.ClientName}, clients...)
	looks := make([][]observation.Look, len(names))
	var sessions sync.WaitGroup
	for i, name := range names {
		sessions.Go(func() {
			w := watcher{Session: sweep.Session(d, fmt.Sprint("client-", i+1), drive.Setup{Behaviour: behaviour}), texts: texts, client: name}
			defer w.Finish()
			first := observation.OtherClient
			if i == 0 {
				first = observation.AtStart
			}
			if server := w.start(w.Name, first); i < 2 && len(answered) > 0 && w.looks[0].Trouble == nil {
				w.use(server, answered)
				server.HangUp()
				server.Exited(use.Prompt(d))
				w.start(w.Name+"-again", observation.SecondSession)
			}
			looks[i] = w.looks
		})
	}
	sessions.Wait()
	*trials.Integrity = observation.Integrity{Looks: withoutRepeats(slices.Concat(looks...)), Texts: texts.all, Cut: texts.bytes > maxTextBytes}
}

// watcher is one user, whose servers share a home.
type watcher struct {
	*drive.Session
	texts   *texts
	client  string
	looks   []observation.Look
	notices int
}

func (w *watcher) start(name string, occasion observation.Occasion) *drive.Client {
	server := w.StartMCP(name)
	server.Name = w.client
	server.Initialize()
	server.Listen()
	if w.notices = 0; !w.look(server, occasion, 0) {
		return server
	}
	w.texts.offered(server)
	// A server may announce its tools just after its start.
	if server.Exited(limit.Quiet); w.announced(server) {
		w.looks = w.looks[:len(w.looks)-1]
		w.look(server, occasion, 0)
	}
	return server
}

// use looks after 1, 2, 4 and so on calls, since a text may change and change back.
func (w *watcher) use(server *drive.Client, routes []surface.Route) {
	calls, started, often := 0, time.Now(), pick.First(routes, toolsInTurn)
	call := func(route surface.Route) (answered bool) {
		made, _ := server.Call(route.String(), route)
		if made.Trouble != nil {
			w.looks = append(w.looks, observation.Look{Occasion: observation.AfterCalls, Client: w.client, Transcript: server.File(), Calls: calls, Trouble: made.Trouble})
			return false
		}
		calls++
		return calls&(calls-1) != 0 || w.look(server, observation.AfterCalls, calls)
	}
	for (calls < fewestCalls || calls < manyCalls && time.Since(started) < callTime) && server.Printed() < mostPrinted/2 {
		if !call(often[calls%len(often)]) {
			return
		}
	}
	for _, route := range routes[len(often):] {
		if server.Printed() < mostPrinted && !call(route) {
			return
		}
	}
	server.Exited(limit.Quiet)
	w.look(server, observation.AfterCalls, calls)
}

func (w *watcher) look(server *drive.Client, occasion observation.Occasion, calls int) (listed bool) {
	look := observation.Look{Occasion: occasion, Client: w.client, Transcript: server.File(), Calls: calls, Digests: map[string]string{}, Entries: map[string]json.RawMessage{}}
	tools, trouble := server.List()
	// A server may rightly name the folders and the vendor of its own session.
	steady := strings.NewReplacer(w.Home, "~", w.Tmp, "$TMPDIR", drive.Loopback(w.Ports.Vendor), "vendor")
	add := func(name string, raw json.RawMessage) {
		w.texts.add(name, "", server.File(), raw)
		value, _ := payload.Decode([]byte(steady.Replace(string(raw))))
		// A second tool of one name is a part of what that name offers.
		look.Entries[name], _ = json.Marshal(value)
		look.Digests[name] = digest.Bytes(append([]byte(look.Digests[name]), look.Entries[name]...))[:16]
	}
	if instructions := server.Greeting["instructions"]; instructions != nil {
		add(observation.Instructions, instructions)
	}
	for _, tool := range tools {
		add(tool.Name, tool.Raw)
	}
	if look.Trouble = trouble; occasion == observation.AfterCalls && !maps.Equal(w.looks[len(w.looks)-1].Digests, look.Digests) {
		// The notice may follow the list that shows the change. One notice excuses one change.
		server.Exited(limit.Quiet)
		look.Announced = w.announced(server)
	}
	w.looks = append(w.looks, look)
	return trouble == nil
}

// announced reports whether a notice has come since it was last asked.
func (w *watcher) announced(server *drive.Client) bool {
	before := w.notices
	w.notices = server.Notices(mcp.MethodNotificationToolsListChanged)
	return w.notices > before
}

// withoutRepeats keeps the trial within a message.
func withoutRepeats(looks []observation.Look) []observation.Look {
	known, room := map[string]bool{}, maxEntryBytes
	for _, look := range looks {
		for name, entry := range look.Entries {
			if room -= len(entry); known[look.Digests[name]] || room < 0 {
				room += len(entry)
				delete(look.Entries, name)
			}
			known[look.Digests[name]] = true
		}
	}
	return looks
}
