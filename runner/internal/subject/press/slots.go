package press

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"msp-verify/internal/apispec"
	"msp-verify/runner/internal/subject"
	"msp-verify/runner/internal/subject/surface"
)

// places is all that says where an operation's arguments go.
type places struct {
	*surface.Operation
	params []subject.Param
	// described are the spec's fields, and listed says that the catalogue has the operation.
	described []apispec.Field
	spec      *apispec.Operation
	listed    bool
}

func (f Forms) places(o *surface.Operation) places {
	p := places{Operation: o, spec: &apispec.Operation{}}
	for _, e := range f.listed[[2]string{o.Method, o.Path}] {
		if e.Name == o.Listed || !p.listed {
			p.params, p.listed = e.Params, true
		}
	}
	if spec := f.subject.API.Find(o.Method, o.Path); spec != nil && spec.InSpec {
		p.spec, p.described = spec, slices.DeleteFunc(spec.Fields(), func(field apispec.Field) bool {
			return field.In != apispec.InBody && f.subject.API.IsSetting(field.Name)
		})
		// The spec may have other names for the path's parameters.
		theirs, ours := apispec.PathNames(spec.Path), o.PathNames()
		for i, field := range p.described {
			if at := slices.Index(theirs, field.Name) + len(ours) - len(theirs); field.In == apispec.InPath && slices.Contains(theirs, field.Name) && at >= 0 {
				p.described[i].Name = ours[at]
			}
		}
	}
	return p
}

// slot finds the place of an argument. The subject's own word on that comes first.
func (p places) slot(name string, takes *apispec.Schema, required bool) surface.Slot {
	s := surface.Slot{Name: name, Takes: takes, Required: required}
	alike := func(other string) bool { return apispec.Plain(other) == apispec.Plain(name) }
	listed := slices.IndexFunc(p.params, func(param subject.Param) bool { return param.Name == name })
	if listed < 0 {
		listed = slices.IndexFunc(p.params, func(param subject.Param) bool { return alike(param.Name) || alike(param.WireName) })
	}
	inPath, described := slices.IndexFunc(p.PathNames(), alike), slices.IndexFunc(p.described, func(f apispec.Field) bool { return alike(f.Name) })
	switch {
	case listed >= 0:
		s.Field, s.Exact = p.params[listed].Field(), p.params[listed].WireName != ""
	case inPath >= 0:
		s.Field.Param = apispec.Param{Name: p.PathNames()[inPath], In: apispec.InPath}
	case takes != nil && takes.Location != "":
		s.Field.Param = apispec.Param{Name: name, In: takes.Location}
	// Search says of a command's endpoint what its flags do not.
	case p.Schema.Property(name).Flat().Location != "":
		s.Field.Param = apispec.Param{Name: name, In: p.Schema.Property(name).Location, Required: slices.Contains(p.Schema.Required, name), Schema: p.Schema.Property(name)}
	case described >= 0:
		s.Field = p.described[described]
	case apispec.Plain(name) == apispec.Plain(wholeBody):
		s.Field.Param, s.Exact = apispec.Param{In: apispec.InBody, Required: true, Schema: cmp.Or(p.spec.Body, apispec.Of(apispec.Object))}, p.spec.Body != nil
	}
	if i := slices.IndexFunc(p.described, func(f apispec.Field) bool { return f.Name == s.Field.Name && f.In == s.Field.In }); i >= 0 {
		s.Field.Schema, s.Field.Required, s.Exact = p.described[i].Schema, s.Field.Required || p.described[i].Required, true
	}
	// These wrap their arguments in a body of their own making.
	if s.Field.In != "" && s.Field.In != apispec.InPath && (p.Call() != "" || strings.Contains(strings.ToLower(p.Path), "graphql")) {
		s.Field.In, s.Exact = apispec.InBody, false
	}
	if !slices.Contains([]apispec.Location{apispec.InPath, apispec.InQuery, apispec.InHeader, apispec.InBody}, s.Field.In) {
		s.Field.In = ""
	}
	s.Required = s.Required || s.Field.Required || s.Field.In == apispec.InPath
	return s
}

// finish leaves out a slot for a whole object where there are slots for its parts, and marks those that page.
func finish(slots []surface.Slot) []surface.Slot {
	var names []string
	for _, s := range slots {
		if s.Field.In == apispec.InQuery || s.Field.In == apispec.InBody {
			names = append(names, s.Field.Name)
		}
	}
	paging, all := apispec.PagingOf(names), slices.Clone(slots)
	for i, s := range slots {
		slots[i].Pages = s.Field.Name != "" && s.Field.In != apispec.InPath && (s.Field.Name == paging.Size || apispec.PagingOf([]string{s.Field.Name, paging.Size}).Position != "")
	}
	return slices.DeleteFunc(slots, func(whole surface.Slot) bool {
		return whole.Field.In == apispec.InBody && slices.ContainsFunc(all, func(part surface.Slot) bool {
			return part.Field.In == apispec.InBody && part.Name != whole.Name && (whole.Field.Name == "" || strings.HasPrefix(part.Field.Name, whole.Field.Name+"."))
		})
	})
}

func (p places) slotsOf(s *apispec.Schema) (slots []surface.Slot) {
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		slot := p.slot(name, s.Properties[name], slices.Contains(s.Required, name))
		// A mirror's optional arguments are mostly the CLI's own switches.
		if offered := slot.Required || p.Command.Words == nil || p.Command.Takes("--"+name); slot.Field.In == "" && !p.listed && !p.spec.InSpec && offered && !confirms.MatchString(name) {
			slot.Guessed, slot.Field.Param = true, apispec.Param{Name: name, In: map[bool]apispec.Location{true: apispec.InQuery, false: apispec.InBody}[surface.SafeMethod(p.Method)]}
		}
		if name != confirm && name != mirrorWords && (slot.Field.In != "" || slot.Required) {
			slots = append(slots, slot)
		}
	}
	return slots
}

// ofGateway has what search says that the endpoint takes. Failing that, the gateway takes parameters and the body's properties by the request's own names.
func (p places) ofGateway() (slots []surface.Slot) {
	add := func(s surface.Slot) {
		if !slices.ContainsFunc(slots, func(other surface.Slot) bool { return other.Name == s.Name }) {
			slots = append(slots, s)
		}
	}
	if p.Schema != nil {
		slots = p.slotsOf(p.Schema)
	}
	for _, name := range p.PathNames() {
		if !slices.ContainsFunc(slots, func(s surface.Slot) bool { return s.Field.In == apispec.InPath && s.Field.Name == name }) {
			add(p.slot(name, nil, true))
		}
	}
	if p.Schema != nil && len(p.Schema.Properties) > 0 {
		return slots
	}
	nested := &apispec.Operation{}
	for _, param := range p.params {
		if field := param.Field(); len(field.Path) > 1 {
			nested.AddField(field)
		} else if field.In != apispec.InPath {
			s := p.slot(param.Name, nil, false)
			s.Name = field.Name
			add(s)
		}
	}
	for _, field := range slices.Concat(p.described, nested.Fields()) {
		offered := !p.listed && p.Schema == nil || field.Required && field.In != apispec.InHeader || field.In == apispec.InBody && nested.Body.Property(field.Name) != nil
		if len(field.Path) == 1 && field.In != apispec.InPath && offered {
			add(surface.Slot{Name: field.Name, Required: field.Required, Field: field, Exact: true})
		}
	}
	if p.spec.Body.Kind() == apispec.Array {
		add(surface.Slot{Name: "body", Required: true, Field: apispec.Field{Param: apispec.Param{In: apispec.InBody, Schema: p.spec.Body}}})
	}
	return slots
}
