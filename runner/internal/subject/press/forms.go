package press

import (
	"maps"
	"slices"
	"strings"

	"msp-verify/internal/apispec"
	"msp-verify/internal/payload"
	"msp-verify/runner/internal/subject"
	"msp-verify/runner/internal/subject/surface"
)

// Forms says where the arguments of a subject's tools and commands go.
type Forms struct {
	subject subject.Subject
	listed  map[[2]string][]subject.Endpoint
}

// NewForms indexes the catalogue.
func NewForms(s subject.Subject) Forms {
	f := Forms{s, map[[2]string][]subject.Endpoint{}}
	for _, e := range s.Catalogue {
		f.listed[[2]string{e.Method, e.Path}] = append(f.listed[[2]string{e.Method, e.Path}], e)
	}
	return f
}

// Of is the form of a route's tool. Its Route keeps the arguments that are no slots.
func (f Forms) Of(tool surface.Tool, r surface.Route) surface.Form {
	form := surface.Form{Route: r}
	switch {
	case r.Operation == nil:
		return form
	case r.ByID:
		form.Within, form.Slots = parameters, finish(f.places(r.Operation).ofGateway())
	default:
		form.Slots = finish(f.places(r.Operation).slotsOf(&tool.Schema))
	}
	form.Route.Arguments = maps.Clone(r.Arguments)
	maps.DeleteFunc(form.Route.Arguments, func(name string, _ any) bool {
		return name == form.Within || form.Within == "" && slices.ContainsFunc(form.Slots, func(s surface.Slot) bool { return s.Name == name })
	})
	return form
}

// Unplaced is the form of a tool that stands for no endpoint, from a route that works. It has traceable values for the route's
// placeholders and, unless the tool mirrors a command with its many flags, for its optional arguments. They are put in the query until they are seen.
func Unplaced(tool surface.Tool, r surface.Route, mirrors bool) surface.Form {
	form := surface.Form{Route: r}
	form.Route.Arguments = maps.Clone(r.Arguments)
	for _, name := range slices.Sorted(maps.Keys(tool.Schema.Properties)) {
		takes := tool.Schema.Properties[name]
		value, given := r.Arguments[name]
		if name != r.Confirm && name != mirrorWords && !strings.HasPrefix(r.Choice, name+"=") && (!given && !mirrors || given && payload.Text(value) == payload.Text(surface.PlaceholderFor(name, takes))) {
			form.Slots = append(form.Slots, surface.Slot{Name: name, Takes: takes, Required: given, Field: apispec.Field{Param: apispec.Param{Name: name, In: apispec.InQuery}}})
			delete(form.Route.Arguments, name)
		}
	}
	form.Slots = finish(form.Slots)
	return form
}

// flagTypes has the JSON type for each of pflag's.
var flagTypes = map[string]string{
	"string": apispec.String, "bool": apispec.Boolean, "float64": apispec.Number, "stringSlice": apispec.Array, "stringArray": apispec.Array,
	"int": apispec.Integer, "int32": apispec.Integer, "int64": apispec.Integer, "uint": apispec.Integer, "uint64": apispec.Integer,
}

// Command is the form of an operation's command, confirmed if it asks for that.
func (f Forms) Command(o *surface.Operation) surface.Form {
	c, cli, p := o.Command, f.subject.CLI, f.places(o)
	form := surface.Form{Route: surface.Route{Tool: c.Name(), ReadOnly: c.ReadOnly, Operation: o, Argv: append(slices.Clone(c.Words), cli.JSONFlag)}}
	if c.Takes(cli.YesFlag) {
		form.Route.Argv = append(form.Route.Argv, cli.YesFlag)
	}
	for _, flag := range c.Flags {
		if s := p.slot(flag.Name, apispec.Named(flagTypes[flag.Type]), false); s.Field.In != "" && "--"+flag.Name != cli.YesFlag && flagTypes[flag.Type] != "" {
			form.Slots = append(form.Slots, s)
		}
	}
	var positionals []surface.Slot
	for _, name := range o.PathNames() {
		if !slices.ContainsFunc(form.Slots, func(s surface.Slot) bool { return s.Field.In == apispec.InPath && s.Field.Name == name }) {
			positionals = append(positionals, p.slot(name, nil, true))
		}
	}
	// A setting may give the first of them.
	if !c.Optional {
		positionals = positionals[max(0, len(positionals)-c.Positionals):]
	}
	// Which further word goes where is not said, so those are not traced.
	for len(positionals) < c.Positionals {
		positionals = append(positionals, surface.Slot{Name: strings.Repeat("_", len(positionals)+1), Required: true})
	}
	for _, s := range positionals {
		s.Positional = true
		form.Slots = append(form.Slots, s)
	}
	form.Slots = finish(form.Slots)
	return form
}

// AllPages is the form of a read command with the flag that fetches every page, if it has one. The vendor may have a parameter of that name.
func (f Forms) AllPages(o *surface.Operation) (form surface.Form, offered bool) {
	cli := f.subject.CLI
	if cli == nil || o.Effect != surface.Read || !o.Command.Takes(cli.AllFlag) {
		return form, false
	}
	form = f.Command(o)
	form.Route.Argv, form.Route.Picks = append(form.Route.Argv, cli.AllFlag), cli.AllFlag
	// It turns the pages itself.
	form.Slots = slices.DeleteFunc(form.Slots, func(s surface.Slot) bool { return s.Pages && !s.Required })
	return form, !slices.ContainsFunc(form.Slots, func(s surface.Slot) bool { return "--"+s.Name == cli.AllFlag })
}
