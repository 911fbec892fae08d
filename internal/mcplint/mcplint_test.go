package mcplint

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func named(name string) string { return `{"name":` + name + `,"inputSchema":{"type":"object"}}` }

func taking(properties string) string {
	return `{"name":"t","inputSchema":{"type":"object","properties":{` + properties + `}}}`
}

var lintCases = []struct {
	name, tools string
	want        []string
}{
	{"no tools", ``, nil},
	{"sound names", named(`"eset-protect_execute"`) + "," + named(`"a.b"`) + "," + named(`"`+strings.Repeat("n", 64)+`"`), nil},
	{"long name", named(`"` + strings.Repeat("n", 65) + `"`), []string{"name " + strings.Repeat("n", 65) + ": the name has 65 characters, over 64"}},
	{"space in name", named(`"a b"`), []string{"name a b: the name has a character outside a-z, A-Z, 0-9, _, . and -"}},
	{"number for a name", named(`7`), []string{"name #1: the name is missing or empty"}},
	{"repeated name", named(`"a"`) + "," + named(`"a"`), []string{"name a: the name is listed twice"}},
	{"keys in another case", `{"Name":"a","InputSchema":{"type":"object"}}`, []string{"name #1: the name is missing or empty", "schema #1: inputSchema is missing or is no JSON object"}},
	{"schema of no type", `{"name":"t","inputSchema":{}}`, []string{`schema t: inputSchema lacks "type": "object"`}},
	{"null required", `{"name":"t","inputSchema":{"type":"object","required":null}}`, []string{"schema t: inputSchema/required is not valid JSON Schema"}},
	{"Go's type name", taking(`"n":{"type":"int"}`), []string{"schema t: inputSchema/properties/n/type is not valid JSON Schema"}},
	{"brackets in a key", taking(`"filter[id]":{"type":"string"}`), []string{`schema t: inputSchema/properties: the key "filter[id]" has a character outside a-z, A-Z, 0-9, _, . and -`}},
	{"brackets in an inner key", taking(`"params":{"type":"object","properties":{"filter[id]":{}}}`), nil},
	{"bare array", taking(`"ids":{"type":"array"}`), []string{`schema t: inputSchema/properties/ids is an array without "items"`}},
	{"bare array deep down", taking(`"a":{"anyOf":[{"type":"array","items":{"type":["array","null"]}}]}`), []string{`schema t: inputSchema/properties/a/anyOf/0/items is an array without "items"`}},
	{"data that looks like a schema", taking(`"type":{"type":"object","default":{"type":"array"}}`), nil},
	{"JavaScript's look-ahead", taking(`"a":{"type":"string","pattern":"^(?!x)"}`), nil},
	{"tuple of draft 7", `{"name":"t","inputSchema":{"$schema":"http://json-schema.org/draft-07/schema#","type":"object","properties":{"a":{"type":"array","items":[{"pattern":"(?!x)"}]}}}}`, nil},
	{"bad output schema", `{"name":"t","inputSchema":{"type":"object"},"outputSchema":{"type":"array"}}`, []string{`schema t: outputSchema lacks "type": "object"`}},
	{"endless nesting", taking(`"a":` + strings.Repeat(`{"not":`, 500) + `{}` + strings.Repeat(`}`, 500)), []string{"schema t: inputSchema is nested more than 64 deep"}},
}

func TestTools(t *testing.T) {
	for _, c := range lintCases {
		t.Run(c.name, func(t *testing.T) {
			findings, err := Tools([]byte("["+c.tools+"]"), Structured)
			if err != nil {
				t.Fatal(err)
			}
			var got []string
			for _, f := range findings {
				got = append(got, string(f.Kind)+" "+f.String())
			}
			if diff := cmp.Diff(got, c.want); diff != "" {
				t.Errorf("findings (-got +want):\n%s", diff)
			}
		})
	}
}

func TestToolsWantsAnArray(t *testing.T) {
	if _, err := Tools([]byte(`{"tools":[]}`), Structured); err == nil {
		t.Error("an object passed for the array of tools")
	}
}

func FuzzToolsIsRepeatable(f *testing.F) {
	for _, c := range lintCases {
		f.Add([]byte("[" + c.tools + "]"))
	}
	f.Fuzz(func(t *testing.T, list []byte) {
		first, _ := Tools(list, Structured)
		if second, _ := Tools(list, Structured); !cmp.Equal(first, second) {
			t.Errorf("first %v, then %v", first, second)
		}
	})
}
