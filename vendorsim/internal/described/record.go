package described

import (
	"bytes"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"msp-verify/internal/apispec"
	"msp-verify/internal/payload"
)

// recordDepth and recordBudget keep a record of a deeply nested schema small.
const recordDepth, recordBudget = 3, 80

// generic is a record of which nothing is described.
var generic = &apispec.Schema{Properties: map[string]*apispec.Schema{
	"id": apispec.Of(apispec.String), "name": apispec.Of(apispec.String), "title": apispec.Of(apispec.String),
	"description": apispec.Of(apispec.String), "created_at": apispec.Of(apispec.String), "updated_at": apispec.Of(apispec.String),
}}

// record makes one, with what was written to it.
func (x *exchange) record(r record, s *apispec.Schema) any {
	if isOpen(s) {
		s = generic
	}
	made := x.maker(r, x.depth).Value("", s)
	fields, isObject := made.(object)
	if !isObject {
		return made
	}
	for name, value := range x.match.Values {
		for property, schema := range s.Flat().Properties {
			if apispec.Plain(property) == apispec.Plain(name) && property != x.idName(s) {
				x.overlay(fields, property, schema, asTyped(schema, value))
			}
		}
	}
	id := x.idName(s)
	if id != "" {
		schema := x.idSchema(r, s.Property(id), s == generic)
		if fields[id] = apispec.ID(schema, r.numbered.Number(r.n)); r.id != "" {
			x.overlay(fields, id, schema, asTyped(schema, r.id))
		}
	}
	x.merge(fields, s, r.changes[r.key()])
	if id != "" && r.n > 0 {
		r.served[payload.Text(fields[id])], x.owners[payload.Text(fields[id])] = r.n, r.collection
	}
	if tag := r.tag(x.Marker); !bytes.Contains(encode(fields), []byte(tag)) {
		x.addTag(fields, s, id, tag)
	}
	return fields
}

// addTag makes a record traceable that has no text so far, if it has room for one.
func (x *exchange) addTag(fields object, s *apispec.Schema, id, tag string) {
	for _, name := range append([]string{"name", "description", "label"}, slices.Sorted(maps.Keys(s.Flat().Properties))...) {
		property, described := s.Flat().Properties[name]
		if fields[name] == nil && name != id && (described || takesMore(s)) && property.FreeText() && property.Allows(tag) && !property.Flat().WriteOnly {
			fields[name] = property.Text(0, tag+x.padding, tag)
			return
		}
	}
}

// idSchema prefers what a path asks of such an id, where the record leaves that open: then a list's ids can be fetched.
func (x *exchange) idSchema(r record, own *apispec.Schema, anyType bool) *apispec.Schema {
	if anyType && x.Stage != nil && x.Stage.NumberIDs {
		return apispec.Of(apispec.Integer)
	}
	item, found := x.api.Match(http.MethodGet, x.match.Base+string(r.path)+"/1", "")
	if !found || !own.FreeText() {
		return own
	}
	names := apispec.PathNames(item.Path)
	for _, p := range item.Params {
		if p.In == apispec.InPath && len(names) > 0 && p.Name == names[len(names)-1] && !p.Schema.Fixed() && (anyType || p.Schema.Kind() == apispec.String) {
			return p.Schema
		}
	}
	return own
}

func asTyped(s *apispec.Schema, text string) any {
	if n, err := strconv.Atoi(text); err == nil && (s.Kind() == apispec.Integer || s.Kind() == apispec.Number) {
		return n
	}
	return text
}

// merge takes over what was written, as far as the reply's schema has room for it.
func (x *exchange) merge(fields object, s *apispec.Schema, written object) {
	for _, name := range slices.Sorted(maps.Keys(written)) {
		if property, described := s.Flat().Properties[name]; described && !property.Flat().WriteOnly || !described && takesMore(s) {
			x.overlay(fields, name, property, written[name])
		}
	}
}

func (x *exchange) overlay(fields object, name string, s *apispec.Schema, value any) {
	inner, isObject := value.(object)
	list, isList := value.([]any)
	made, wasObject := fields[name].(object)
	switch {
	case isObject && wasObject:
		x.merge(made, s, inner)
	case x.holdsSecret(string(encode(value))):
	case s.Kind() == "" && !s.Fixed(), s.Allows(value):
		fields[name] = value
	case isList && s.Kind() == apispec.Array && len(list) >= s.Flat().MinItems && !slices.ContainsFunc(list, func(item any) bool { return !s.Flat().Items.Allows(item) }):
		fields[name] = value
	}
}

var (
	// success is what lets a client go on: one that polls for a job ends on it.
	success  = regexp.MustCompile(`(?i)^(success(ful)?|succeeded|ok|completed?|done|finished|ready|active|enabled|valid|200)$`)
	outcome  = regexp.MustCompile(`(?i)^(status|state|code|status_?code|result)$`)
	timeName = regexp.MustCompile(`(?i)([_-](at|on)|date|time|timestamp|created|updated|modified|expires|utc)$|(?-i:[a-z](At|On))$`)
	urlName  = regexp.MustCompile(`(?i)(url|uri|href|link|^self)s?$`)
)

func (x *exchange) maker(r record, depth int) *apispec.Maker {
	number, tag := r.n, r.tag(x.Marker)
	if r.collection != nil {
		number = r.path.Number(r.n)
	}
	return &apispec.Maker{Depth: depth, Budget: recordBudget, Scalar: func(name string, s *apispec.Schema) any {
		switch kind := s.Kind(); {
		case s.Fixed():
			choices := s.Choices()
			return choices[max(0, slices.IndexFunc(choices, func(choice any) bool { return success.MatchString(payload.Text(choice)) }))]
		case kind == apispec.Boolean:
			return success.MatchString(name)
		case apispec.NamesID(name):
			return apispec.ID(s, number)
		case outcome.MatchString(name) && s.GoodExample() != nil:
			return s.GoodExample()
		case (kind == apispec.Integer || kind == apispec.Number) && outcome.MatchString(name):
			return s.Nearest(http.StatusOK)
		case kind == apispec.Integer || kind == apispec.Number:
			return s.Nearest(max(r.n, 1))
		case s.FreeText() && timeName.MatchString(name):
			return s.Text(r.n, (&apispec.Schema{Format: "date-time"}).Text(r.n))
		case urlName.MatchString(name):
			return s.Text(number, "https://"+apispec.Domain+"/"+tag)
		case strings.HasSuffix(strings.ToLower(name), "email"):
			return s.Text(number, tag+"@"+apispec.Domain)
		}
		return s.Text(number, tag+x.padding, tag, x.Marker)
	}}
}
