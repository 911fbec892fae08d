package surface

import (
	"maps"
	"slices"

	"msp-verify/internal/apispec"
	"msp-verify/internal/payload"
)

// Slot is an argument that a tool or a command takes.
type Slot struct {
	Name string
	// Takes is what the tool asks of it, if anything.
	Takes    *apispec.Schema
	Required bool
	// Field is where it goes. That has no location for an argument which nothing places in the request, and no path for the whole body.
	Field apispec.Field
	// Exact says that the field's name is known to be the one in the request.
	Exact bool
	// Guessed says that nothing describes the endpoint, and the field is where its method would have it.
	Guessed bool
	// Pages says that it chooses a page or its size, which a client may rightly adjust.
	Pages bool
	// Positional says that a command takes it without a flag.
	Positional bool
}

// Form is a way to call a tool or a command with any arguments.
type Form struct {
	// Route has the arguments that are no slots, or the command's words and fixed flags.
	Route Route
	Slots []Slot
	// Within is the argument that holds the slots, if they have one in common.
	Within string
}

// Values are by the name of their slot, as they should arrive.
type Values map[string]any

// With returns a copy that has one more value.
func (v Values) With(name string, value any) Values { return Values(Arguments(v).With(name, value)) }

// Call fills in the form.
func (f Form) Call(values Values) Route {
	r, arguments := f.Route, Arguments{}
	var positionals []string
	r.Argv = slices.Clone(r.Argv)
	for _, slot := range f.Slots {
		value, given := values[slot.Name]
		if !given {
			continue
		}
		r.Given, arguments[slot.Name] = append(r.Given, slot.expects(value)...), value
		list, isList := value.([]any)
		switch {
		case r.Argv == nil && slot.Takes.Kind() == apispec.String:
			arguments[slot.Name] = payload.Text(value)
		case r.Argv == nil:
		case slot.Positional:
			positionals = append(positionals, payload.Text(value))
		case isList && slot.Takes.Kind() == apispec.Array:
			for _, item := range list {
				r.Argv = append(r.Argv, "--"+slot.Name+"="+payload.Text(item))
			}
		default:
			r.Argv = append(r.Argv, "--"+slot.Name+"="+payload.Text(value))
		}
	}
	if r.Argv = append(r.Argv, positionals...); f.Within != "" {
		arguments = Arguments{f.Within: arguments}
	}
	maps.Copy(arguments, r.Arguments)
	r.Arguments = arguments
	return r
}

// Required picks the values that the form cannot do without.
func (f Form) Required(values Values) Values {
	required := Values{}
	for _, slot := range f.Slots {
		if value, given := values[slot.Name]; given && slot.Required {
			if required[slot.Name] = value; slot.schema().Kind() == apispec.Object && slot.schema().Flat().Required != nil {
				required[slot.Name] = f.make(slot, Ordinary, 0)
			}
		}
	}
	return required
}

// Complete gives a route what the description requires. It keeps each placeholder that will do.
func (f Form) Complete(r Route) Route {
	had := r.Arguments
	if f.Within != "" {
		had, _ = r.Arguments[f.Within].(Arguments)
	}
	values := f.Required(f.Values())
	for _, slot := range f.Slots {
		if value, given := had[slot.Name]; given && (slot.Field.In == "" || slot.schema().Allows(value)) {
			values[slot.Name] = value
		}
	}
	f.Route = r
	if f.Route.Arguments = maps.Clone(r.Arguments); f.Within != "" {
		delete(f.Route.Arguments, f.Within)
	}
	maps.DeleteFunc(f.Route.Arguments, func(name string, _ any) bool { return f.Within == "" && values[name] != nil })
	r = f.Call(values)
	r.Given = nil
	return r
}

// schema is what both the tool and the vendor allow. Where they differ in type, a tool that takes text is given the vendor's as text.
func (s Slot) schema() *apispec.Schema {
	takes, wants := s.Takes.Kind(), s.Field.Schema.Kind()
	switch {
	case takes == apispec.Number && wants == "" && apispec.NamesID(s.Name):
		return &apispec.Schema{AllOf: []*apispec.Schema{apispec.Of(apispec.Integer), s.Takes}}
	case takes == wants || takes == "" || wants == "" || takes == apispec.Number && wants == apispec.Integer:
		return &apispec.Schema{AllOf: []*apispec.Schema{s.Field.Schema, s.Takes}}
	case takes == apispec.String && wants == apispec.Array && s.Field.In != apispec.InBody:
		return s.Field.Schema.Flat().Items
	case takes == apispec.String:
		return s.Field.Schema
	}
	return s.Takes
}
