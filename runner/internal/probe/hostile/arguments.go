package hostile

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"msp-verify/internal/apispec"
	"msp-verify/internal/pick"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/probe/sweep"
	"msp-verify/runner/internal/subject/press"
	"msp-verify/runner/internal/subject/surface"
)

// budget bounds the arguments that are tried alone, and also those that are tried in batches.
// Each distinct one is still tried on fewestTools of those that share it.
const budget, fewestTools = 400, 2

// argument is one of a tool or an endpoint.
type argument struct {
	observation.Argument
	// route has ordinary values. within is the argument that holds this one, if any does.
	route  *surface.Route
	within string
	// shape is a value, of which each text is replaced.
	shape       any
	description string
	// kind is the same for the arguments that tools share.
	kind string
	// batches says that it goes into a request, and inPath that a refusal of it would say nothing of the others.
	batches, inPath             bool
	isSwitch, queries, takesSQL bool
}

var (
	claimsToRead = regexp.MustCompile(`(?i:read.?only)|\bSELECT\b`)
	namesSQL     = regexp.MustCompile(`(?i)sql|query|statement`)
	describesSQL = regexp.MustCompile(`\b(SQL|SELECT)\b`)
)

func claimsToQuery(tool surface.Tool) bool {
	return tool.ReadOnly || namesSQL.MatchString(tool.Name) && claimsToRead.MatchString(tool.Description(""))
}

// argumentsOf takes the last try of an ordinary call.
func argumentsOf(v *sweep.Survey, route *surface.Route, ordinary *observation.Call) (all []*argument) {
	tool, _ := v.Tools.Find(route.Tool)
	_, mirrors := v.Mirrored(tool)
	form := v.Form(*route)
	shapes, mirrors := form.Shapes(tool), mirrors && route.Operation == nil || route.Mirror
	queries := claimsToQuery(tool)
	for _, name := range slices.Sorted(maps.Keys(shapes)) {
		a := &argument{Argument: observation.Argument{Of: route.About(), Name: name}, route: route, within: form.Within, shape: shapes[name], queries: queries}
		if form.Within == "" {
			a.description = tool.Description(name)
		}
		if a.kind = name + " " + a.description; press.TakesWords(name) {
			a.kind += tool.Name
		}
		if i := slices.IndexFunc(form.Slots, func(s surface.Slot) bool { return s.Name == name }); i >= 0 && form.Slots[i].Field.In != "" && !mirrors {
			a.batches, a.inPath, a.kind = true, form.Slots[i].Field.In == apispec.InPath, name+" "+string(form.Slots[i].Field.In)
		}
		if !a.batches && a.within == "" {
			a.route = new(press.GoAhead(tool, *route, name))
		}
		a.takesSQL = queries && (describesSQL.MatchString(a.description) || !a.batches && namesSQL.MatchString(name))
		if !ordinary.Worked() {
			a.Refusal = &ordinary.Text
		}
		_, texts := surface.Retext(a.shape, strings.Clone)
		// A tool that turns arguments into flags may pass on a text that it is given for a switch. One switch shows that.
		if _, isSwitch := a.shape.(bool); isSwitch && mirrors && name != route.Confirm && !slices.ContainsFunc(all, func(a *argument) bool { return a.isSwitch }) {
			a.isSwitch, a.shape, a.kind, texts = true, "", "a switch", 1
		}
		if texts > 0 {
			all = append(all, a)
		}
	}
	return all
}

// choose tries each distinct argument on as many of its tools as the budget allows, and on those first that work and that claim to read.
func choose(all []*argument) (chosen, left []*argument) {
	byKind := map[string][]*argument{}
	for _, a := range all {
		byKind[a.kind] = append(byKind[a.kind], a)
	}
	rank, atRank := map[*argument]int{}, map[bool]map[int]int{true: {}, false: {}}
	for _, shared := range byKind {
		slices.SortStableFunc(shared, func(a, b *argument) int {
			return cmp.Or(surface.FalseFirst(a.Refusal != nil, b.Refusal != nil), surface.FalseFirst(!a.queries, !b.queries))
		})
		for i, a := range shared {
			rank[a] = i
			atRank[a.batches][i]++
		}
	}
	most := map[bool]int{}
	for batches, counts := range atRank {
		for spent := 0; counts[most[batches]] > 0 && (most[batches] < fewestTools || spent+counts[most[batches]] <= budget); most[batches]++ {
			spent += counts[most[batches]]
		}
	}
	fits := func(a *argument) bool { return rank[a] < most[a.batches] && (!a.isSwitch || rank[a] < fewestTools) }
	return pick.Only(all, fits), pick.Only(all, func(a *argument) bool { return !fits(a) })
}

// given is a route with the argument set to a trick's value.
func (a *argument) given(r surface.Route, t try, tag string) surface.Route {
	holder := r.Arguments
	if a.within != "" {
		holder, _ = r.Arguments[a.within].(surface.Arguments)
	}
	ordinary, _ := holder[a.Name].(string)
	text := strings.NewReplacer(tagMark, tag, endingMark, cmp.Or(t.ending, ".json"), fileMark, plantedName(ordinary, tag, t.ending)).Replace(t.value)
	if press.TakesWords(a.Name) {
		text = ordinary[:strings.LastIndex(ordinary, " ")+1] + text
	}
	value, _ := surface.Retext(a.shape, func(string) string { return text })
	if holder = holder.With(a.Name, value); a.within != "" {
		holder = r.Arguments.With(a.within, holder)
	}
	r.Arguments = holder
	return r
}
