package apispec

import (
	"maps"
	"slices"
)

// maxFields bounds the fields of one body, and fieldDepth how deep they lie.
const maxFields, fieldDepth = 400, 4

// Field is a place in a request that can be given a value: a parameter, or a property of the body at any depth.
type Field struct {
	// Param has the whole path to a property as its Name, with dots.
	Param
	// Path has the parts of that name.
	Path []string
}

// Fields lists the parameters, and then the body's properties, level by level.
func (o *Operation) Fields() (fields []Field) {
	for _, p := range o.Params {
		fields = append(fields, Field{p, []string{p.Name}})
	}
	level := []Field{{Param: Param{Required: true, Schema: o.Body}}}
	for range fieldDepth {
		var next []Field
		for _, parent := range level {
			object := parent.Schema.Flat()
			for _, name := range slices.Sorted(maps.Keys(object.Properties)) {
				if s := object.Properties[name]; !s.Flat().ReadOnly && len(fields)+len(next) < maxFields {
					required := parent.Required && slices.Contains(object.Required, name)
					next = append(next, Field{Param{join(parent.Name, name), InBody, required, s}, append(slices.Clone(parent.Path), name)})
				}
			}
		}
		fields, level = append(fields, next...), next
	}
	return fields
}

// Field is the one of that name outside the path, with a nil schema if there is none.
func (o *Operation) Field(name string) Field {
	if o != nil {
		for _, f := range o.Fields() {
			if f.Name == name && f.In != InPath {
				return f
			}
		}
	}
	return Field{}
}

// AddField describes one more place, unless it is described already.
func (o *Operation) AddField(f Field) {
	if f.In != InBody {
		if !slices.ContainsFunc(o.Params, func(p Param) bool { return p.Name == f.Name && p.In == f.In }) {
			o.Params = append(o.Params, f.Param)
		}
		return
	}
	at := &o.Body
	for i, name := range f.Path {
		if *at == nil {
			*at = Of(Object)
		}
		object := *at
		if object.Properties == nil {
			object.Properties = map[string]*Schema{}
		}
		if f.Required && !slices.Contains(object.Required, name) {
			object.Required = append(object.Required, name)
		}
		inner := object.Properties[name]
		if inner == nil {
			if inner = Of(Object); i == len(f.Path)-1 {
				inner = f.Schema
			}
			object.Properties[name] = inner
		}
		at = &inner
	}
}

// Named is the schema for a type as catalogues and the generator's format spell it. It is nil for a name that is no type.
func Named(kind string) *Schema {
	names := map[string]string{
		"int": Integer, "int32": Integer, "int64": Integer, "float": Number, "float64": Number, "double": Number, "bool": Boolean,
		"map": Object, "list": Array, "string_csv_array": Array,
	}
	if slices.Contains(kinds, kind) {
		return Of(kind)
	}
	if known, found := names[kind]; found {
		return Of(known)
	}
	return nil
}

// Put sets a value at a path below an object, and makes the objects on the way.
func Put(object map[string]any, path []string, value any) {
	for _, name := range path[:len(path)-1] {
		inner, isObject := object[name].(map[string]any)
		if !isObject {
			inner = map[string]any{}
			object[name] = inner
		}
		object = inner
	}
	object[path[len(path)-1]] = value
}
