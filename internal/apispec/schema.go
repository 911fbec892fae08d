package apispec

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
)

// Schema is the part of a JSON Schema from which values are made and types are judged. A nil one allows anything.
type Schema struct {
	Ref      string `json:"$ref,omitempty"`
	Type     Types  `json:"type,omitempty"`
	Nullable bool   `json:"nullable,omitempty"`
	Format   string `json:"format,omitempty"`
	Pattern  string `json:"pattern,omitempty"`

	Enum     []any `json:"enum,omitempty"`
	Const    any   `json:"const,omitempty"`
	Default  any   `json:"default,omitempty"`
	Example  any   `json:"example,omitempty"`
	Examples []any `json:"examples,omitempty"`

	Minimum *float64 `json:"minimum,omitempty"`
	Maximum *float64 `json:"maximum,omitempty"`
	// Above and Below are a number, or in OpenAPI 3.0 a boolean that qualifies Minimum and Maximum.
	Above      any     `json:"exclusiveMinimum,omitempty"`
	Below      any     `json:"exclusiveMaximum,omitempty"`
	MultipleOf float64 `json:"multipleOf,omitempty"`
	MinLength  int     `json:"minLength,omitempty"`
	MaxLength  *int    `json:"maxLength,omitempty"`

	Items    *Schema `json:"items,omitempty"`
	MinItems int     `json:"minItems,omitempty"`
	MaxItems *int    `json:"maxItems,omitempty"`

	Properties    map[string]*Schema `json:"properties,omitempty"`
	Required      []string           `json:"required,omitempty"`
	Additional    Additional         `json:"additionalProperties,omitzero"`
	MinProperties int                `json:"minProperties,omitempty"`
	ReadOnly      bool               `json:"readOnly,omitempty"`
	WriteOnly     bool               `json:"writeOnly,omitempty"`

	AllOf []*Schema `json:"allOf,omitempty"`
	OneOf []*Schema `json:"oneOf,omitempty"`
	AnyOf []*Schema `json:"anyOf,omitempty"`

	// Location is where a tool says that an argument goes.
	Location Location `json:"x-location,omitempty"`

	target *Schema
	// ambiguous says that a choice was made among objects of which exactly one must fit. They often overlap.
	ambiguous bool
}

// The types of JSON Schema.
const (
	String  = "string"
	Integer = "integer"
	Number  = "number"
	Boolean = "boolean"
	Array   = "array"
	Object  = "object"
	Null    = "null"
)

// Of is the schema that only names a type.
func Of(kind string) *Schema { return &Schema{Type: Types{kind}} }

// Types is a schema's type, or its list of types.
type Types []string

// UnmarshalJSON never fails, so that one odd schema does not hide the rest.
func (t *Types) UnmarshalJSON(raw []byte) error {
	var one string
	if json.Unmarshal(raw, &one) == nil {
		*t = Types{one}
		return nil
	}
	_ = json.Unmarshal(raw, (*[]string)(t))
	return nil
}

// Additional is what an object allows beside its properties: nothing, values of a schema, or by default anything.
type Additional struct {
	Closed bool
	Schema *Schema
}

// UnmarshalJSON never fails either.
func (a *Additional) UnmarshalJSON(raw []byte) error {
	if a.Closed = string(raw) == "false"; raw[0] == '{' {
		_ = json.Unmarshal(raw, &a.Schema)
	}
	return nil
}

// MarshalJSON writes what UnmarshalJSON reads.
func (a Additional) MarshalJSON() ([]byte, error) {
	if a.Closed {
		return []byte("false"), nil
	}
	return json.Marshal(a.Schema)
}

// Walk visits the schema and those that are written inside it. It follows no reference.
func (s *Schema) Walk(visit func(*Schema)) {
	if s == nil {
		return
	}
	visit(s)
	for _, inner := range slices.Concat(s.AllOf, s.OneOf, s.AnyOf, slices.Collect(maps.Values(s.Properties)), []*Schema{s.Items, s.Additional.Schema}) {
		inner.Walk(visit)
	}
}

// Property is nil when there is none of that name.
func (s *Schema) Property(name string) *Schema { return s.Flat().Properties[name] }

// Flat is one schema whose values fit s: it has its references followed, every part of allOf, and one choice of oneOf and anyOf.
// It is never nil, and is not to be changed.
func (s *Schema) Flat() *Schema { return s.flatten(true) }

func (s *Schema) flatten(choose bool) *Schema {
	if s == nil {
		return &Schema{}
	}
	if s.Ref == "" && len(s.AllOf)+len(s.OneOf)+len(s.AnyOf) == 0 {
		return s
	}
	flat, seen := &Schema{}, map[*Schema]bool{}
	var add func(*Schema)
	add = func(part *Schema) {
		if part == nil || seen[part] {
			return
		}
		seen[part] = true
		// Where a reference and the words beside it contradict each other, the first that is added stands.
		add(part.target)
		flat.narrow(part)
		for _, inner := range part.AllOf {
			add(inner)
		}
		for _, choices := range [][]*Schema{part.OneOf, part.AnyOf} {
			flat.Nullable = flat.Nullable || slices.ContainsFunc(choices, (*Schema).onlyNull)
			i := slices.IndexFunc(choices, func(c *Schema) bool { return !c.onlyNull() })
			switch {
			// A schema that extends its own union has made the choice.
			case i < 0 || slices.ContainsFunc(choices, func(c *Schema) bool { return c != nil && seen[c.target] }):
			// OpenAPI 3.1 spells an enum as a choice of constants.
			case choose && !slices.ContainsFunc(choices, func(c *Schema) bool { return c == nil || c.Const == nil }):
				constants := &Schema{}
				for _, c := range choices {
					constants.Enum = append(constants.Enum, c.Const)
				}
				flat.narrow(constants)
			case choose:
				add(choices[i])
				flat.ambiguous = flat.ambiguous || len(part.OneOf) > 1 && flat.Properties != nil && !flat.Nullable
			default:
				flat.AnyOf = append(flat.AnyOf, choices...)
			}
		}
	}
	add(s)
	return flat
}

func (s *Schema) onlyNull() bool { return s != nil && slices.Equal(s.Type, Types{Null}) }

// narrow adds the demands of part, apart from those that lie in other schemas.
func (s *Schema) narrow(part *Schema) {
	if both := slices.DeleteFunc(slices.Clone(part.Type), func(t string) bool { return s.Type != nil && !slices.Contains(s.Type, t) }); len(both) > 0 {
		s.Type = both
	}
	if both := slices.DeleteFunc(slices.Clone(part.Enum), func(v any) bool { return s.Enum != nil && !contains(s.Enum, v) }); len(both) > 0 {
		s.Enum = both
	}
	for name, property := range part.Properties {
		if s.Properties == nil {
			s.Properties = map[string]*Schema{}
		}
		s.Properties[name] = both(s.Properties[name], property)
	}
	for _, value := range [][2]*any{{&s.Const, &part.Const}, {&s.Default, &part.Default}, {&s.Example, &part.Example}, {&s.Above, &part.Above}, {&s.Below, &part.Below}} {
		if *value[0] == nil {
			*value[0] = *value[1]
		}
	}
	s.Format, s.Pattern, s.Location = cmp.Or(s.Format, part.Format), cmp.Or(s.Pattern, part.Pattern), cmp.Or(s.Location, part.Location)
	s.Minimum, s.Maximum, s.MultipleOf = cmp.Or(s.Minimum, part.Minimum), cmp.Or(s.Maximum, part.Maximum), cmp.Or(s.MultipleOf, part.MultipleOf)
	s.MinLength, s.MaxLength = max(s.MinLength, part.MinLength), cmp.Or(s.MaxLength, part.MaxLength)
	s.Items, s.MinItems, s.MaxItems = both(s.Items, part.Items), max(s.MinItems, part.MinItems), cmp.Or(s.MaxItems, part.MaxItems)
	s.Required, s.Examples, s.MinProperties = append(s.Required, part.Required...), append(s.Examples, part.Examples...), max(s.MinProperties, part.MinProperties)
	s.Additional = Additional{s.Additional.Closed || part.Additional.Closed, cmp.Or(s.Additional.Schema, part.Additional.Schema)}
	s.Nullable, s.ReadOnly, s.WriteOnly = s.Nullable || part.Nullable, s.ReadOnly || part.ReadOnly, s.WriteOnly || part.WriteOnly
}

func both(a, b *Schema) *Schema {
	if a == nil || b == nil {
		return cmp.Or(a, b)
	}
	return &Schema{AllOf: []*Schema{a, b}}
}

// Kind is the type of the values to make. It is empty when the schema says nothing of one.
func (s *Schema) Kind() string {
	s = s.Flat()
	if i := slices.IndexFunc(s.Type, func(t string) bool { return t != Null && slices.Contains(kinds, t) }); i >= 0 {
		return s.Type[i]
	}
	switch {
	case s.onlyNull():
		return Null
	case s.Properties != nil || s.Required != nil || s.Additional.Schema != nil:
		return Object
	case s.Items != nil:
		return Array
	case len(s.Enum) > 0:
		return kindOf(s.Enum[0])
	case s.Const != nil:
		return kindOf(s.Const)
	}
	return ""
}

var kinds = []string{String, Integer, Number, Boolean, Array, Object, Null}

// Fixed reports whether the schema lists the values that it allows.
func (s *Schema) Fixed() bool { s = s.Flat(); return s.Const != nil || len(s.Enum) > 0 }

// FreeText reports whether any text will do, length apart.
func (s *Schema) FreeText() bool {
	s = s.Flat()
	_, formatted := formats[s.Format]
	return (s.Kind() == String || s.Kind() == "") && !s.Fixed() && s.Pattern == "" && !formatted
}

// AllowsNull reports whether null is one of its values.
func (s *Schema) AllowsNull() bool { s = s.Flat(); return s.Nullable || slices.Contains(s.Type, Null) }
