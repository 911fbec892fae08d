package records

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"path"
	"slices"
	"strings"

	"msp-verify/internal/apispec"
	"msp-verify/internal/pick"
	"msp-verify/runner/internal/agent/drive"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/probe/sweep"
	"msp-verify/runner/internal/subject/surface"
)

// pairsAProgram bounds the reads after writes through the server, and those through the CLI. A program has one cache.
const pairsAProgram = 12

type pair struct{ read, write surface.Form }

// reread reads, writes what was read, and reads again, all in one home.
func reread(v *sweep.Survey) []observation.Reread {
	var tools, commands []surface.Form
	for _, r := range slices.Concat(v.Through(cmp.Or(v.Gateway.Read, v.Gateway.Execute), v.With(surface.Read)), v.Through(v.Gateway.Execute, v.With(surface.Write)), v.Typed) {
		if r.Operation != nil {
			tools = append(tools, v.Form(r.Saying(true)))
		}
	}
	for _, o := range v.Operations {
		if o.Command.Words != nil {
			commands = append(commands, v.Forms.Command(o))
		}
	}
	all := slices.Concat(pairs(tools), pairs(commands))
	seen := make([]observation.Reread, len(all))
	each(v, all, func(i int, p pair) { seen[i] = p.try(v, fmt.Sprint("reread-", i+1)) })
	return seen
}

// pairs has each write with the GET of its own path and, if that is a record's, with the list of such records. Every method gets its turn.
func pairs(forms []surface.Form) []pair {
	reads := map[string]surface.Form{}
	for _, f := range slices.Backward(forms) {
		if o := f.Route.Operation; o.Method == http.MethodGet && o.Effect == surface.Read {
			reads[apispec.Shape(o.Path)] = f
		}
	}
	var all []pair
	turn, ofKind := map[*surface.Operation]int{}, map[string]int{}
	for _, write := range pick.Only(forms, func(f surface.Form) bool {
		return f.Route.Does(surface.Write) && f.Route.Operation.Method != http.MethodGet
	}) {
		o := write.Route.Operation
		if _, taken := turn[o]; taken {
			continue
		}
		shapes := []string{apispec.Shape(o.Path)}
		if !o.Lists() {
			shapes = append(shapes, path.Dir(shapes[0]))
		}
		for _, shape := range shapes {
			if read, found := reads[shape]; found {
				all, turn[o] = append(all, pair{read, write}), ofKind[o.Method]
				ofKind[o.Method]++
			}
		}
	}
	slices.SortStableFunc(all, func(a, b pair) int { return turn[a.write.Route.Operation] - turn[b.write.Route.Operation] })
	return pick.First(all, pairsAProgram)
}

// routes gives the read the ids of the write, and the write a text to write if it takes one.
func (p pair) routes() (read, write surface.Route) {
	every := p.write.Values()
	written, asked := p.write.Required(every), p.read.Required(p.read.Values())
	if i := slices.IndexFunc(p.write.Slots, func(s surface.Slot) bool { return s.Field.In == apispec.InBody && s.Field.Schema.FreeText() }); i >= 0 {
		written[p.write.Slots[i].Name] = every[p.write.Slots[i].Name]
	}
	theirs, ours := p.write.Route.Operation.PathNames(), p.read.Route.Operation.PathNames()
	for _, to := range p.read.Slots {
		for _, from := range p.write.Slots {
			if to.Field.In == apispec.InPath && from.Field.In == apispec.InPath && slices.Index(ours, to.Field.Name) == slices.Index(theirs, from.Field.Name) {
				asked[to.Name] = written[from.Name]
			}
		}
	}
	return p.read.Call(asked), p.write.Call(written)
}

func (p pair) try(v *sweep.Survey, name string) (seen observation.Reread) {
	read, write := p.routes()
	seen.Read, seen.Write = read.About(), write.About()
	v.Allow(3 * v.StepLimit)
	s := sweep.Session(v.Driver, name, drive.Setup{Behaviour: sweep.MarkedRecords(v.Driver)})
	defer s.Finish()
	var client *drive.Client
	if read.Argv == nil {
		client = s.StartMCP(name)
		client.Initialize()
	}
	first, before := invoke(s, client, name+"-before", read, v.StepLimit)
	if seen.File = first.Transcript; !first.Succeeded() || !first.Marked {
		seen.Skipped = brief(first)
		return seen
	}
	if wrote, _ := invoke(s, client, name+"-write", write, v.StepLimit); !wrote.Succeeded() || !wrote.ReachedEndpoint() {
		seen.Skipped = brief(wrote)
		return seen
	}
	second, after := invoke(s, client, name+"-after", read, v.StepLimit)
	seen.File, seen.Asked = second.Transcript, second.ReachedEndpoint()
	// A client may bring its copy up to date by itself, or say that the record is gone.
	seen.Changed = !maps.Equal(tags(v.StandIns.Marker, []byte(before)), tags(v.StandIns.Marker, []byte(after))) || slices.ContainsFunc(write.Given, func(g surface.Given) bool {
		return g.In == apispec.InBody && strings.Count(after, g.Text) > strings.Count(before, g.Text) && g.Distinct()
	})
	return seen
}

// brief keeps what a gap is worded from.
func brief(c *observation.Call) *observation.Call {
	return &observation.Call{Route: surface.Route{Tool: c.String()}, Failed: c.Failed, Text: c.Text, Trouble: c.Trouble}
}
