package apispec

import (
	"encoding/json"
	"maps"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"unicode/utf8"
)

// number gives a value that is one, whichever way it was decoded or made.
func number(value any) (float64, bool) {
	switch n := value.(type) {
	case float64:
		return n, true
	case int:
		return float64(n), true
	case json.Number:
		f, err := n.Float64()
		return f, err == nil
	}
	return 0, false
}

func kindOf(value any) string {
	switch value.(type) {
	case string:
		return String
	case bool:
		return Boolean
	case []any:
		return Array
	case map[string]any:
		return Object
	case nil:
		return Null
	}
	if n, _ := number(value); n == math.Trunc(n) {
		return Integer
	}
	return Number
}

func same(a, b any) bool {
	x, isNumber := number(a)
	if y, also := number(b); isNumber && also {
		return x == y
	}
	return reflect.DeepEqual(a, b)
}

func contains(values []any, value any) bool {
	return slices.ContainsFunc(values, func(v any) bool { return same(v, value) })
}

func (s *Schema) hasType(kind string) bool {
	known := slices.ContainsFunc(s.Type, func(t string) bool { return slices.Contains(kinds, t) })
	return !known || slices.Contains(s.Type, kind) || kind == Integer && slices.Contains(s.Type, Number)
}

// bounds are the least and the greatest whole number that the schema allows.
func (s *Schema) bounds() (least, most float64) {
	least, most = -MaxInteger, MaxInteger
	if s.Format == "int32" {
		least, most = math.MinInt32, math.MaxInt32
	}
	if s.Minimum != nil {
		if least = math.Ceil(*s.Minimum); s.Above == true {
			least = math.Floor(*s.Minimum) + 1
		}
	}
	if s.Maximum != nil {
		if most = math.Floor(*s.Maximum); s.Below == true {
			most = math.Ceil(*s.Maximum) - 1
		}
	}
	if above, given := number(s.Above); given {
		least = math.Floor(above) + 1
	}
	if below, given := number(s.Below); given {
		most = math.Ceil(below) - 1
	}
	return max(least, -MaxInteger), min(most, MaxInteger)
}

// MaxInteger is the largest whole number that every JSON reader tells from its neighbours.
const MaxInteger = 1<<53 - 1

// Allows reports whether a text, a number or a boolean meets all that the schema asks of it.
func (s *Schema) Allows(value any) bool {
	s = s.Flat()
	if !s.hasType(kindOf(value)) || len(s.Enum) > 0 && !contains(s.Enum, value) || s.Const != nil && !same(s.Const, value) {
		return false
	}
	if n, isNumber := number(value); isNumber {
		least, most := s.bounds()
		return least <= n && n <= most && (s.MultipleOf == 0 || math.Mod(n, s.MultipleOf) == 0)
	}
	text, isText := value.(string)
	if !isText {
		return kindOf(value) == Boolean
	}
	length := utf8.RuneCountInString(text)
	if length < s.MinLength || s.MaxLength != nil && length > *s.MaxLength {
		return false
	}
	if format, known := formats[s.Format]; known && !format.shape.MatchString(text) {
		return false
	}
	pattern := compiled(s.Pattern)
	return pattern == nil || pattern.MatchString(text)
}

// Misfit is a place at which a value departs from its schema.
type Misfit struct {
	// Path leads to it, with dots. It is empty for the value as a whole.
	Path string
	// Missing is a required property that is absent, and Unknown one that a closed object does not have.
	Missing, Unknown bool
	// Value has another type than Wanted, if it is neither of those.
	Value  any
	Wanted string
}

// maxNesting bounds the descent through unions that refer to each other.
const maxNesting = 12

// Misfits holds the JSON value of a request against the schema's types and required properties.
// Where the schema gives a choice, one that fits is enough.
func (s *Schema) Misfits(value any) []Misfit { return s.misfits("", value, map[*Schema]bool{}, 0) }

func (s *Schema) misfits(path string, value any, chosen map[*Schema]bool, depth int) (found []Misfit) {
	s = s.flatten(false)
	// Specs often leave out that null is allowed.
	if value == nil || depth > maxNesting {
		return nil
	}
	if !s.hasType(kindOf(value)) {
		return []Misfit{{Path: path, Value: value, Wanted: s.Kind()}}
	}
	for _, choice := range s.AnyOf {
		if chosen[choice] {
			continue
		}
		chosen[choice] = true
		own := choice.misfits(path, value, chosen, depth+1)
		if len(own) == 0 {
			found = nil
			break
		}
		if found == nil || found[0].Wanted == Null || len(own) < len(found) && own[0].Wanted != Null {
			found = own
		}
	}
	list, _ := value.([]any)
	for _, item := range list {
		found = append(found, s.Items.misfits(path, item, map[*Schema]bool{}, depth+1)...)
	}
	object, isObject := value.(map[string]any)
	for _, name := range slices.Compact(slices.Sorted(slices.Values(s.Required))) {
		if _, there := object[name]; isObject && !there && !s.Properties[name].Flat().ReadOnly && s.Properties[name].Flat().Default == nil {
			found = append(found, Misfit{Path: join(path, name), Missing: true})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(object)) {
		if property, known := s.Properties[name]; known {
			found = append(found, property.misfits(join(path, name), object[name], map[*Schema]bool{}, depth+1)...)
		} else if s.Additional.Closed && s.AnyOf == nil {
			found = append(found, Misfit{Path: join(path, name), Unknown: true, Value: object[name]})
		}
	}
	return found
}

func join(path, name string) string {
	if path == "" {
		return name
	}
	return path + "." + name
}

var wholeNumber = regexp.MustCompile(`^[-+]?\d+$`)

// FitsText reports whether a value outside a JSON body, which is always text, can be read as one of the schema's types.
func (s *Schema) FitsText(text string) bool {
	readings := []any{text, []any{}, map[string]any{}}
	if n, err := strconv.ParseFloat(text, 64); wholeNumber.MatchString(text) {
		readings = append(readings, n)
	} else if err == nil {
		readings = append(readings, 0.5)
	}
	if _, err := strconv.ParseBool(text); err == nil {
		readings = append(readings, true)
	}
	return slices.ContainsFunc(readings, func(value any) bool {
		return !slices.ContainsFunc(s.Misfits(value), func(m Misfit) bool { return !m.Missing })
	})
}
