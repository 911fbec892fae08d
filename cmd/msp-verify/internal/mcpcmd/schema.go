package mcpcmd

import (
	"bytes"
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"strings"

	"msp-verify/internal/features"

	"github.com/google/jsonschema-go/jsonschema"
	validator "github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
)

// The types of argument that allow less than their Go type does.
type (
	featureID   string
	runtimeName string
	// claimedLevel has only the rungs that a caller's word can earn.
	claimedLevel  string
	versionNumber int
	offset        int
)

func narrowTypes() map[reflect.Type]*jsonschema.Schema {
	var names []any
	for _, name := range features.Names() {
		names = append(names, name)
	}
	return map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[string]():        {Type: "string", MinLength: new(1)},
		reflect.TypeFor[featureID]():     {Type: "string", Enum: names},
		reflect.TypeFor[runtimeName]():   {Type: "string", Enum: []any{"auto", "docker", "native"}},
		reflect.TypeFor[claimedLevel]():  {Type: "string", Enum: []any{"agent-claimed-and-not-reproducible", "agent-claimed-locally"}},
		reflect.TypeFor[versionNumber](): {Type: "integer", Minimum: new(1.0)},
		reflect.TypeFor[offset]():        {Type: "integer", Minimum: new(0.0)},
	}
}

// schema is what a tool says of its arguments, and holds a call to.
type schema struct {
	text     []byte
	names    []string
	compiled *validator.Schema
}

func newSchema(arguments reflect.Type) (s schema, err error) {
	derived, err := jsonschema.ForType(arguments, &jsonschema.ForOptions{TypeSchemas: narrowTypes()})
	if err != nil {
		return s, err
	}
	// Slices and pointers come out as ["null", T], and some clients refuse a list of types.
	for _, property := range derived.Properties {
		if types := slices.DeleteFunc(property.Types, func(name string) bool { return name == "null" }); len(types) == 1 {
			property.Type, property.Types = types[0], nil
		}
	}
	s.names = derived.PropertyOrder
	if s.text, err = json.Marshal(derived); err != nil {
		return s, err
	}
	document, err := validator.UnmarshalJSON(bytes.NewReader(s.text))
	if err != nil {
		return s, err
	}
	const location = "urn:msp-verify:arguments"
	compiler := validator.NewCompiler()
	if err := compiler.AddResource(location, document); err != nil {
		return s, err
	}
	s.compiled, err = compiler.Compile(location)
	return s, err
}

// check returns the arguments as JSON, or an error that names one that is at fault.
func (s schema) check(arguments any) ([]byte, error) {
	if arguments == nil {
		arguments = map[string]any{}
	}
	invalid, found := errors.AsType[*validator.ValidationError](s.compiled.Validate(arguments))
	if !found {
		return json.Marshal(arguments)
	}
	var causes []string
	for _, cause := range invalid.Causes {
		causes = append(causes, strings.TrimPrefix(cause.Error(), "at '': "))
	}
	failure := badArgument(argumentOf(invalid), "%s", strings.Join(causes, "; "))
	return nil, failure.Hint("The arguments are %s.", strings.Join(s.names, ", "))
}

func argumentOf(invalid *validator.ValidationError) string {
	for len(invalid.Causes) > 0 {
		invalid = invalid.Causes[0]
	}
	if len(invalid.InstanceLocation) > 0 {
		return invalid.InstanceLocation[0]
	}
	switch fault := invalid.ErrorKind.(type) {
	case *kind.Required:
		return fault.Missing[0]
	case *kind.AdditionalProperties:
		return fault.Properties[0]
	}
	return ""
}
