package mcplint

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

const (
	inputSchema  = "inputSchema"
	outputSchema = "outputSchema"
	// maxDepth bounds the work on a hostile schema; model APIs stop far sooner.
	maxDepth = 64
)

// A schema's shape is the server's to choose.
type object = map[string]any

func schemaProblems(field string, raw []byte, anyType bool) []string {
	document, _ := jsonschema.UnmarshalJSON(bytes.NewReader(raw)) // it is valid JSON, or absent
	root, isObject := document.(object)
	switch {
	case !isObject:
		return []string{field + " is missing or is no JSON object"}
	case root["type"] != "object" && !anyType:
		return []string{field + ` lacks "type": "object"`}
	case deeperThan(maxDepth, root):
		return []string{fmt.Sprintf("%s is nested more than %d deep", field, maxDepth)}
	}
	var problems []string
	if invalid, ok := errors.AsType[*jsonschema.ValidationError](metaSchemaOf(root).Validate(root)); ok {
		problems = append(problems, path.Join(field, deepestPlace(invalid))+" is not valid JSON Schema")
	}
	if field != inputSchema {
		return problems // only arguments are passed on to a model's API, whose rules follow
	}
	arguments, _ := root["properties"].(object)
	for _, key := range slices.Sorted(maps.Keys(arguments)) {
		if fault := nameFault(key); fault != "" {
			problems = append(problems, fmt.Sprintf("%s/properties: the key %q %s", field, key, fault))
		}
	}
	return append(problems, arraysWithoutItems(field, root)...)
}

func deeperThan(depth int, value any) bool {
	var children []any
	switch value := value.(type) {
	case object:
		children = slices.Collect(maps.Values(value))
	case []any:
		children = value
	}
	return depth < 0 || slices.ContainsFunc(children, func(child any) bool { return deeperThan(depth-1, child) })
}

// The library holds the meta-schemas, so nothing is fetched.
var (
	draft2020   = metaSchema(jsonschema.Draft2020)
	draft7      = metaSchema(jsonschema.Draft7)
	namesDraft7 = regexp.MustCompile(`^https?://json-schema\.org/draft-0[67]/`)
)

func metaSchema(draft *jsonschema.Draft) func() *jsonschema.Schema {
	return sync.OnceValue(func() *jsonschema.Schema {
		compiler := jsonschema.NewCompiler()
		// Patterns are JavaScript's, which has forms that Go lacks.
		compiler.UseRegexpEngine(func(string) (jsonschema.Regexp, error) { return namesDraft7, nil })
		return compiler.MustCompile(draft.String())
	})
}

func metaSchemaOf(root object) *jsonschema.Schema {
	if dialect, _ := root["$schema"].(string); namesDraft7.MatchString(dialect) {
		return draft7()
	}
	return draft2020()
}

// deepestPlace breaks ties by name, since the library's order varies.
func deepestPlace(invalid *jsonschema.ValidationError) string {
	place := path.Join(invalid.InstanceLocation...)
	for _, cause := range invalid.Causes {
		if other := deepestPlace(cause); len(other) > len(place) || len(other) == len(place) && other < place {
			place = other
		}
	}
	return place
}

// The keywords whose values are schemas: by name, or else one or a list.
var (
	namedSchemas = []string{"properties", "patternProperties", "$defs", "definitions"}
	innerSchemas = []string{"items", "prefixItems", "additionalProperties", "anyOf", "oneOf", "allOf"}
)

func arraysWithoutItems(place string, value any) (problems []string) {
	if list, isList := value.([]any); isList {
		for i, inner := range list {
			problems = append(problems, arraysWithoutItems(place+"/"+strconv.Itoa(i), inner)...)
		}
	}
	schema, isSchema := value.(object)
	if !isSchema {
		return problems
	}
	types, _ := schema["type"].([]any)
	if isArray := schema["type"] == "array" || slices.Contains(types, any("array")); isArray && schema["items"] == nil {
		problems = append(problems, place+` is an array without "items"`)
	}
	for _, keyword := range namedSchemas {
		named, _ := schema[keyword].(object)
		for _, name := range slices.Sorted(maps.Keys(named)) {
			problems = append(problems, arraysWithoutItems(place+"/"+keyword+"/"+name, named[name])...)
		}
	}
	for _, keyword := range innerSchemas {
		problems = append(problems, arraysWithoutItems(place+"/"+keyword, schema[keyword])...)
	}
	return problems
}
