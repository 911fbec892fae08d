package surface

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"

	"msp-verify/internal/digest"
)

// Arguments are a tool's, whose shape only the connector knows.
type Arguments map[string]any

// With returns a copy that has one more argument.
func (a Arguments) With(name string, value any) Arguments {
	more := Arguments{}
	maps.Copy(more, a)
	more[name] = value
	return more
}

// Schema is the part of a JSON Schema from which arguments are derived.
type Schema struct {
	Type       Types             `json:"type,omitempty"`
	Required   []string          `json:"required,omitempty"`
	Properties map[string]Schema `json:"properties,omitempty"`
	Enum       []any             `json:"enum,omitempty"`
	MinItems   int               `json:"minItems,omitempty"`
	Items      *Schema           `json:"items,omitempty"`
}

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

// The values that stand in for text, and for an id in a path.
const (
	TextProbe = "mcp-gate-probe"
	PathProbe = "verify-probe"
)

// Placeholders fills the required properties.
func (s Schema) Placeholders() Arguments {
	arguments := Arguments{}
	for _, name := range s.Required {
		arguments[name] = s.Properties[name].PlaceholderFor(name)
	}
	return arguments
}

var secretArgument = regexp.MustCompile(`(?i)(password|passphrase|secret|token|key|authorization)$`)

// PlaceholderFor gives a secret a value of its own. A careful server remembers such
// an argument, and from then on withholds every answer that shares eight characters with it.
func (s Schema) PlaceholderFor(name string) any {
	value := s.placeholder()
	if value == TextProbe && secretArgument.MatchString(name) {
		return digest.Bytes([]byte(name))[:20]
	}
	return value
}

func (s Schema) placeholder() any {
	is := func(name string) bool { return slices.Contains(s.Type, name) }
	switch {
	case len(s.Enum) > 0:
		return s.Enum[0]
	case is("number"), is("integer"):
		return 1
	case is("boolean"):
		return false
	case is("array") && s.MinItems > 0 && s.Items != nil:
		return []any{s.Items.placeholder()}
	case is("array") && s.MinItems > 0:
		return []any{TextProbe}
	case is("array"):
		return []any{}
	case is("object"):
		return s.Placeholders()
	}
	return TextProbe
}
