package apispec

import (
	"encoding/json"
	"math"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// ReadSchema takes what it can of raw. What is missing or malformed allows anything.
func ReadSchema(raw []byte) *Schema {
	s := &Schema{}
	_ = json.Unmarshal(raw, s)
	readBounds(s, gjson.ParseBytes(raw))
	return s
}

// readBounds reads a schema's numbers again. Specs and tools also spell 9 as "9" and 9.0, which decoding has made a bound of 0.
func readBounds(s *Schema, source gjson.Result) {
	if s == nil || !source.IsObject() {
		return
	}
	lists := map[string][]*Schema{"allOf": s.AllOf, "oneOf": s.OneOf, "anyOf": s.AnyOf}
	for key, value := range source.ForEach {
		switch key.Str {
		case "minimum":
			s.Minimum = bound[float64](value)
		case "maximum":
			s.Maximum = bound[float64](value)
		case "multipleOf":
			s.MultipleOf = orZero(bound[float64](value))
		case "minLength":
			s.MinLength = orZero(bound[int](value))
		case "maxLength":
			s.MaxLength = bound[int](value)
		case "minItems":
			s.MinItems = orZero(bound[int](value))
		case "maxItems":
			s.MaxItems = bound[int](value)
		case "minProperties":
			s.MinProperties = orZero(bound[int](value))
		case "items":
			readBounds(s.Items, value)
		case "additionalProperties":
			readBounds(s.Additional.Schema, value)
		case "properties":
			for name, property := range value.ForEach {
				readBounds(s.Properties[name.Str], property)
			}
		case "allOf", "oneOf", "anyOf":
			for i, part := range value.Array() {
				if i < len(lists[key.Str]) {
					readBounds(lists[key.Str][i], part)
				}
			}
		}
	}
}

// bound is nil for what is none, or is no T.
func bound[T int | float64](value gjson.Result) *T {
	n, err := strconv.ParseFloat(strings.TrimSpace(value.String()), 64)
	if err != nil || math.IsInf(n, 0) || float64(T(n)) != n {
		return nil
	}
	return new(T(n))
}

func orZero[T any](p *T) (value T) {
	if p != nil {
		return *p
	}
	return value
}
