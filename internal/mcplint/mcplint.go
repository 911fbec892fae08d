// Package mcplint finds what MCP clients reject in a server's list of tools and in its other results.
// It reads the raw JSON, since decoding into a library's types mends some faults.
package mcplint

import (
	"encoding/json"
	"fmt"
	"regexp"
	"unicode/utf8"
)

// Kind is the part of a tool that a finding is about.
type Kind string

// The kinds.
const (
	Name   Kind = "name"
	Schema Kind = "schema"
)

// Finding is one reason for a client to reject a tool, and with it often the whole server.
type Finding struct {
	Kind Kind `json:"kind"`
	// Tool is the tool's name, or #N when it has none.
	Tool string `json:"tool"`
	// Problem begins with the place in the tool, such as inputSchema/properties/ids.
	Problem string `json:"problem"`
}

func (f Finding) String() string { return f.Tool + ": " + f.Problem }

// maxName is where model APIs stop; the specification advises up to 128.
const maxName = 64

// nameCharacters are those that the specification gives for a tool, and that clients demand of an argument.
var nameCharacters = regexp.MustCompile(`^[a-zA-Z0-9_.-]+$`)

// Tools lints the "tools" array of tools/list. It fails only when that is no JSON array.
func Tools(list []byte, revision Revision) ([]Finding, error) {
	var tools []json.RawMessage
	if err := json.Unmarshal(list, &tools); err != nil {
		return nil, fmt.Errorf("the tools are not a JSON array: %w", err)
	}
	var findings []Finding
	listed := map[string]bool{}
	for i, raw := range tools {
		var tool map[string]json.RawMessage // a struct would also take "Name" for "name"
		var name string
		_, _ = json.Unmarshal(raw, &tool), json.Unmarshal(tool["name"], &name) // what is malformed is missing
		label := name
		if name == "" {
			label = fmt.Sprintf("#%d", i+1)
		}
		report := func(kind Kind, problems ...string) {
			for _, problem := range problems {
				findings = append(findings, Finding{kind, label, problem})
			}
		}
		if fault := nameFault(name); fault != "" {
			report(Name, "the name "+fault)
		} else if listed[name] {
			report(Name, "the name is listed twice")
		}
		listed[name] = true
		report(Schema, schemaProblems(inputSchema, tool[inputSchema], false)...)
		if output, given := tool[outputSchema]; given {
			report(Schema, schemaProblems(outputSchema, output, revision.Since(Stateless))...)
		}
	}
	return findings, nil
}

func nameFault(name string) string {
	switch length := utf8.RuneCountInString(name); {
	case length == 0:
		return "is missing or empty"
	case length > maxName:
		return fmt.Sprintf("has %d characters, over %d", length, maxName)
	case !nameCharacters.MatchString(name):
		return "has a character outside a-z, A-Z, 0-9, _, . and -"
	}
	return ""
}
