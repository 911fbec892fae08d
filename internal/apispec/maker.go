package apispec

import (
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
)

// Maker makes values that fit a schema, the same ones each time.
type Maker struct {
	// Scalar gives each text, number and boolean. name is that of its property.
	Scalar func(name string, s *Schema) any
	// Depth is how many levels of objects get their optional properties too. Below the first, that ends once Budget values are made.
	Depth, Budget int
	// ForRequest leaves out what only replies have, and gives a list of scalars two items. Otherwise it is the reverse, and one.
	ForRequest bool

	made int
}

// maxValues ends a schema that requires itself, or that is built to explode.
const maxValues = 5000

// Value makes one.
func (m *Maker) Value(name string, s *Schema) any { return m.value(name, s, 0) }

func (m *Maker) value(name string, s *Schema, depth int) any {
	s = s.Flat()
	m.made++
	switch kind := s.Kind(); {
	case kind == Null:
		return nil
	case s.Const != nil:
		return s.Const
	case kind == Array && !s.Fixed():
		return m.list(name, s, depth)
	case kind == Object && !s.Fixed():
		return m.object(s, depth)
	}
	return m.Scalar(name, s)
}

func (m *Maker) exhausted(depth int) bool { return depth > 3*maxNesting || m.made > maxValues }

func (m *Maker) list(name string, s *Schema, depth int) []any {
	length, items := 1, s.Items.Flat()
	switch nested := items.Kind() == Object || items.Kind() == Array; {
	case nested && (depth >= m.Depth && !m.ForRequest || depth > maxNesting):
		length = 0
	case !nested && m.ForRequest && !items.Fixed() && items.Kind() != Boolean:
		length = 2
	}
	if length = max(length, s.MinItems); s.MaxItems != nil {
		length = min(length, *s.MaxItems)
	}
	list := []any{}
	for len(list) < length && !m.exhausted(depth) {
		if items.Kind() == Array {
			depth++ // a list of lists has no object to count as a level
		}
		list = append(list, m.value(name, items, depth))
	}
	return list
}

// failure names what a reply has only when it went wrong.
var failure = regexp.MustCompile(`(?i)^(validation_?)?(errors?|warnings?)(_?(message|code|msg|description))?$`)

func (m *Maker) object(s *Schema, depth int) map[string]any {
	object := map[string]any{}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(slices.Collect(maps.Keys(s.Properties)), s.Required)))) {
		property, listed := s.Properties[name]
		if !listed {
			property = s.Additional.Schema
		}
		property = property.Flat()
		optional := depth < m.Depth && (depth == 0 || m.made < m.Budget) && (m.ForRequest || !failure.MatchString(name) && !property.ambiguous) || len(object) < s.MinProperties
		foreign := m.ForRequest && property.ReadOnly || !m.ForRequest && property.WriteOnly
		if required := slices.Contains(s.Required, name); (required && (!foreign || !m.ForRequest) || optional && !foreign) && !m.exhausted(depth) {
			object[name] = m.value(name, property, depth+1)
		}
	}
	// An open object with nothing in it would show nothing.
	wanted := s.MinProperties
	if len(s.Properties) == 0 && !s.Additional.Closed && depth < m.Depth {
		wanted = max(wanted, 1)
	}
	for i := 1; len(object) < wanted && !m.exhausted(depth); i++ {
		object[fmt.Sprint("key", i)] = m.value("", s.Additional.Schema, depth+1)
	}
	return object
}

// example is the first of the schema's own, or nil.
func (s *Schema) example() any {
	if s.Example == nil && len(s.Examples) > 0 {
		return s.Examples[0]
	}
	return s.Example
}

// GoodExample is the schema's example if the schema allows it, and else nil.
func (s *Schema) GoodExample() any {
	if s = s.Flat(); s.Allows(s.example()) {
		return s.example()
	}
	return nil
}

// Choices are the listed values of the schema's own type. Specs often list others too.
func (s *Schema) Choices() []any {
	s = s.Flat()
	if own := slices.DeleteFunc(slices.Clone(s.Enum), func(v any) bool { return v == nil || !s.hasType(kindOf(v)) }); len(own) > 0 {
		return own
	}
	return s.Enum
}

// IsDefault reports whether leaving the value out means the same.
func (s *Schema) IsDefault(value any) bool {
	fallback := s.Flat().Default
	return fallback != nil && (same(fallback, value) || fallback == fmt.Sprint(value))
}

// Nearest is the number that the schema allows and that is closest to the wish.
func (s *Schema) Nearest(wish int) any {
	s = s.Flat()
	least, most := s.bounds()
	if least > most && s.Minimum != nil && s.Maximum != nil {
		return (*s.Minimum + *s.Maximum) / 2
	}
	n := min(max(float64(wish), least), most)
	if step := s.MultipleOf; step >= 1 {
		if n = math.Floor(n/step) * step; n < least {
			n += step
		}
	}
	return int(min(max(n, -MaxInteger), MaxInteger))
}
