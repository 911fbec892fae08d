package described

import (
	"maps"
	"slices"
	"strings"

	"msp-verify/internal/apispec"
	"msp-verify/internal/payload"
)

// everyKey is described at Request.Envelope.
const everyKey = "*"

// place is where a reply has its records.
type place struct {
	found bool
	path  []string
	// schema is that of one record, and inList says that it stands in a list of those.
	schema *apispec.Schema
	inList bool
	// most is the list's greatest length, if it has one.
	most *int
}

var (
	listKeys   = append(strings.Fields("result list rows content nodes edges elements objects resources values hits"), apispec.Envelopes...)
	recordKeys = strings.Fields("data result item record response payload")
)

// isOpen holds for an object of which nothing is said.
func isOpen(s *apispec.Schema) bool {
	s = s.Flat()
	return len(s.Properties) == 0 && len(s.Required) == 0 && takesMore(s)
}

// takesMore holds for an object that allows any further property.
func takesMore(s *apispec.Schema) bool {
	s = s.Flat()
	return (s.Kind() == apispec.Object || s.Kind() == "") && !s.Fixed() && !s.Additional.Closed && s.Additional.Schema.Kind() == ""
}

// noun is the last literal part of the path, as it was written.
func (x *exchange) noun() string {
	for _, segment := range slices.Backward(apispec.Segments(x.match.Path)) {
		if !strings.Contains(segment, "{") {
			return strings.TrimSuffix(segment, ".json")
		}
	}
	return ""
}

// namesNoun holds for tickets and ticket at /tickets, and for company at /companies.
func (x *exchange) namesNoun(name string) bool {
	name, noun := apispec.Plain(name), apispec.Plain(x.noun())
	return name != "" && slices.Contains([]string{name, name + "s", name + "es", strings.TrimSuffix(name, "y") + "ies"}, noun)
}

// listPlace finds the list in a reply. One that answers for an id is a record, and a list in it is its own affair unless it is named as an envelope.
func (x *exchange) listPlace(forID bool) place {
	if x.schema == nil {
		return place{found: true, inList: true}
	}
	s, path := x.schema, []string(nil)
	for range 3 {
		if s.Kind() == apispec.Array {
			return place{true, path, s.Flat().Items, true, s.Flat().MaxItems}
		}
		names := slices.Sorted(maps.Keys(s.Flat().Properties))
		lists := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
			kind := s.Property(name).Flat().Items.Kind()
			return s.Property(name).Kind() != apispec.Array || kind != apispec.Object && kind != "" || strings.Contains(strings.ToLower(name), "error")
		})
		isRecord := x.idName(s) != ""
		i := slices.IndexFunc(lists, func(name string) bool {
			return x.namesNoun(name) || !isRecord && slices.Contains(listKeys, apispec.Plain(name))
		})
		if i < 0 && !isRecord && (!forID || x.match.Pages().Position != "") {
			if i = slices.IndexFunc(lists, func(name string) bool { return slices.Contains(apispec.Segments(x.match.Path), name) }); len(lists) == 1 {
				i = 0
			}
		}
		if i < 0 {
			lists = names
			i = slices.IndexFunc(names, func(name string) bool {
				return !isRecord && s.Property(name).Kind() == apispec.Object && slices.Contains(append(recordKeys, "embedded"), apispec.Plain(name))
			})
		}
		if i < 0 {
			break
		}
		s, path = s.Property(lists[i]), append(path, lists[i])
	}
	return place{}
}

// recordPlace finds the record in a reply that has one.
func (x *exchange) recordPlace() place {
	if x.schema == nil {
		return place{found: true}
	}
	if list := x.listPlace(true); list.found {
		return list
	}
	for _, name := range slices.Sorted(maps.Keys(x.schema.Properties)) {
		inner := x.schema.Properties[name]
		if inner.Kind() == apispec.Object && (x.namesNoun(name) || x.idName(x.schema) == "" && slices.Contains(recordKeys, apispec.Plain(name))) {
			return place{found: true, path: []string{name}, schema: inner}
		}
	}
	return place{found: true, schema: x.schema}
}

// idName is the property that holds a record's own id, or empty.
func (x *exchange) idName(s *apispec.Schema) string {
	names := slices.Sorted(maps.Keys(s.Flat().Properties))
	for _, is := range []func(plain string) bool{
		func(plain string) bool { return plain == "id" },
		func(plain string) bool {
			return strings.HasSuffix(plain, "id") && x.namesNoun(strings.TrimSuffix(plain, "id"))
		},
		func(plain string) bool { return slices.Contains([]string{"uuid", "guid", "uid", "sid", "gid"}, plain) },
	} {
		if i := slices.IndexFunc(names, func(name string) bool { return is(apispec.Plain(name)) }); i >= 0 {
			return names[i]
		}
	}
	return ""
}

// wrap puts the records in their place, in a reply that has all else that is described.
func (x *exchange) wrap(p place, records any) any {
	if len(p.path) == 0 {
		return records
	}
	envelope, isObject := x.maker(record{}, len(p.path)+1).Value("", x.schema).(object)
	if !isObject {
		return records
	}
	apispec.Put(envelope, p.path, records)
	return envelope
}

// written is the record in a request's body, which is most often wrapped as the reply is.
func (x *exchange) written(p place) object {
	body, isJSON := payload.Decode(x.Body)
	if !isJSON {
		form, _ := payload.OfBody(x.ContentType, x.Body) // likewise
		fields := object{}
		for _, leaf := range form {
			fields[leaf.Key] = leaf.Text
		}
		return fields
	}
	for _, key := range p.path {
		if wrapper, _ := body.(object); wrapper[key] != nil {
			body = wrapper[key]
		}
	}
	if list, _ := body.([]any); len(list) > 0 {
		body = list[0]
	}
	fields, _ := body.(object)
	return fields
}
