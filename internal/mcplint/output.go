package mcplint

import (
	"bytes"
	"encoding/json"
	"errors"
	"path"
	"reflect"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// maxSteps bounds the work on a schema whose references multiply.
const maxSteps = 200_000

var (
	errUnusable = errors.New("the schema is invalid, refers to another document, or has a pattern that only JavaScript reads")
	errCostly   = errors.New("the schema takes too many steps to apply")
)

// Output holds a tool's successful result to its outputSchema. It fails for a schema that it cannot apply.
func Output(schema, result []byte) (*Flaw, error) {
	var members map[string]json.RawMessage
	_ = json.Unmarshal(result, &members) // what is malformed has no members
	content, err := jsonschema.UnmarshalJSON(bytes.NewReader(members["structuredContent"]))
	if err != nil {
		return &Flaw{Problem: `there is no "structuredContent"`}, nil //nolint:nilerr // it is absent
	}
	compiled, err := compile(schema)
	if err != nil {
		return nil, errUnusable
	}
	// A format only annotates, so its place at the start of each schema's turn is free for counting.
	steps := 0
	setFormats(reflect.ValueOf(compiled), &jsonschema.Format{Validate: func(any) error {
		if steps++; steps > maxSteps {
			return errCostly
		}
		return nil
	}})
	invalid, misfits := errors.AsType[*jsonschema.ValidationError](compiled.Validate(content))
	switch {
	case steps > maxSteps:
		return nil, errCostly
	case misfits:
		return &Flaw{path.Join("structuredContent", deepestPlace(invalid)) + " does not fit the schema", true}, nil
	}
	return nil, nil
}

func compile(schema []byte) (*jsonschema.Schema, error) {
	const place = "https://tool.invalid/outputSchema"
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(schema))
	if err != nil || deeperThan(maxDepth, document) {
		return nil, errUnusable
	}
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{}) // the default would read this machine's files
	if err := compiler.AddResource(place, document); err != nil {
		return nil, err
	}
	return compiler.Compile(place)
}

// setFormats gives one format to every schema that can be reached from a value.
func setFormats(value reflect.Value, format *jsonschema.Format) {
	if !value.IsValid() || !value.CanInterface() {
		return
	}
	if schema, _ := value.Interface().(*jsonschema.Schema); schema != nil {
		if schema.Format == format {
			return
		}
		schema.Format = format
	}
	switch value.Kind() {
	case reflect.Pointer, reflect.Interface:
		setFormats(value.Elem(), format)
	case reflect.Struct:
		for i := range value.NumField() {
			setFormats(value.Field(i), format)
		}
	case reflect.Slice, reflect.Map:
		for _, inner := range value.Seq2() {
			setFormats(inner, format)
		}
	}
}
