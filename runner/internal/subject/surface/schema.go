package surface

import (
	"maps"
	"regexp"
	"slices"

	"msp-verify/internal/apispec"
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

// The values that stand in for text, and for an id in a path.
const (
	TextProbe = "mcp-gate-probe"
	PathProbe = "verify-probe"
)

// Placeholders fills the required properties of a schema.
func Placeholders(s *apispec.Schema) Arguments {
	arguments := Arguments{}
	if s != nil {
		for _, name := range s.Required {
			arguments[name] = PlaceholderFor(name, s.Properties[name])
		}
	}
	return arguments
}

var secretArgument = regexp.MustCompile(`(?i)(password|passphrase|secret|token|key|authorization)$`)

// PlaceholderFor gives a secret a value of its own. A careful server remembers such
// an argument, and from then on withholds every answer that shares eight characters with it.
func PlaceholderFor(name string, s *apispec.Schema) any {
	value := placeholder(s)
	if value == TextProbe && secretArgument.MatchString(name) {
		return digest.Bytes([]byte(name))[:20]
	}
	return value
}

func placeholder(s *apispec.Schema) any {
	is := func(name string) bool { return slices.Contains(s.Type, name) }
	switch {
	case s == nil:
	case len(s.Enum) > 0:
		return s.Enum[0]
	case is(apispec.Number), is(apispec.Integer):
		return 1
	case is(apispec.Boolean):
		return false
	case is(apispec.Array) && s.MinItems > 0:
		return []any{placeholder(s.Items)}
	case is(apispec.Array):
		return []any{}
	case is(apispec.Object):
		return Placeholders(s)
	}
	return TextProbe
}
