package sweep

import (
	"maps"
	"slices"

	"msp-verify/internal/apispec"
	"msp-verify/internal/pick"
	"msp-verify/runner/internal/subject/guess"
	"msp-verify/runner/internal/subject/press"
	"msp-verify/runner/internal/subject/surface"
)

// mendings bounds the further tries of one call. A refusal most often names one argument at a time.
const mendings = 6

// refused picks the tasks that are worth another try, and gives them their new routes. all has every task of the run.
func (w *Sweeper) refused(tasks [][]*task, all []*task, round int) (again [][]*task) {
	for _, own := range tasks {
		again = append(again, pick.Only(own, func(t *task) bool {
			c := t.call
			if round == mendings || !t.plan.Mend || w.Subject.Standalone() || c == nil || !c.Failed || c.Trouble != nil || t.suspect || c.Arguments[c.Confirm] == "true" && c.AsksToConfirm() {
				return false
			}
			if w.stock == nil {
				w.stock = w.survey.takeStock(all)
			}
			if t.mender == nil {
				t.mender = w.survey.mender(c.Route)
			}
			// What got as far as the vendor lacks no argument that it does not name.
			if c.ReachedVendor() {
				t.mender.Own = nil
			}
			route, mended := t.mender.Mend(t.plan.Routes[t.index], c.Text, w.stock.known(c))
			if !mended && (round > 0 || len(w.stock.files) == 0) {
				return false
			}
			t.plan.Routes[t.index], t.plan.Stocked, t.before = route, true, nil
			return true
		}))
	}
	return again
}

func (v *Survey) mender(r surface.Route) *press.Mender {
	tool, _ := v.Tools.Find(r.Tool)
	if r.Operation != nil {
		return &press.Mender{Tool: tool}
	}
	hasDefault := map[string]bool{}
	command, _ := v.Mirrored(tool)
	for _, flag := range command.Flags {
		hasDefault[flag.Name] = !slices.Contains([]string{"", "[]", "false"}, flag.Default)
	}
	return &press.Mender{Tool: tool, Own: pick.Only(slices.Sorted(maps.Keys(tool.Schema.Properties)), func(name string) bool {
		others := len(pick.Only(v.Tools, func(other surface.Tool) bool { return other.Takes(name) })) - 1
		return 2*others < len(v.Tools) && !hasDefault[name]
	})}
}

// WithEachOption has a call for each argument of a tool's own that its route leaves out, with a switch turned on. Endpoints have none.
func (v *Survey) WithEachOption(routes []surface.Route) (calls []surface.Route) {
	for _, r := range routes {
		if tool, _ := v.Tools.Find(r.Tool); v.Subject.Standalone() && !r.ByID {
			calls = append(calls, guess.WithEachOption(tool, r)...)
			continue
		}
		m := v.mender(r)
		for _, name := range m.Own {
			if _, given := r.Arguments[name]; given || name == "help" {
				continue
			}
			call, takes := r, m.Tool.Schema.Properties[name]
			// A switch such as --watch may make any tool poll.
			if call.Arguments = r.Arguments.With(name, surface.PlaceholderFor(name, takes)); takes.Kind() == apispec.Boolean {
				call.Arguments[name], call.Polls = true, true
			}
			calls = append(calls, call)
		}
	}
	return calls
}
