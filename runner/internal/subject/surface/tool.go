// Package surface is what a running subject says it offers: tools, endpoints and
// commands. It derives arguments for them, and tells reads from writes.
package surface

import (
	"encoding/json"
	"slices"

	"msp-verify/internal/apispec"
)

// Tool is an entry of tools/list. It encodes as the JSON that the server sent.
type Tool struct {
	Name   string
	Schema apispec.Schema
	// ReadOnly and Destructive hold only for the boolean true.
	ReadOnly, Destructive bool
	// Additive holds for a destructiveHint that is the boolean false.
	Additive bool
	Raw      json.RawMessage
}

// UnmarshalJSON takes what it can; a malformed tool is for a check to judge.
func (t *Tool) UnmarshalJSON(raw []byte) error {
	var tool struct {
		Name        string
		InputSchema json.RawMessage
		Annotations map[string]json.RawMessage
	}
	_ = json.Unmarshal(raw, &tool)
	hint := func(name string) bool { return string(tool.Annotations[name]) == "true" }
	*t = Tool{tool.Name, *apispec.ReadSchema(tool.InputSchema), hint("readOnlyHint"), hint("destructiveHint"), string(tool.Annotations["destructiveHint"]) == "false", slices.Clone(raw)}
	if t.Schema.LinkWithin(tool.InputSchema); t.Schema.Ref != "" {
		t.Schema = *t.Schema.Flat()
	}
	return nil
}

// MarshalJSON returns Raw.
func (t Tool) MarshalJSON() ([]byte, error) { return t.Raw, nil }

// Takes reports whether the tool declares an argument.
func (t Tool) Takes(argument string) bool {
	_, declared := t.Schema.Properties[argument]
	return declared
}

// OutputSchema is nil for a tool that declares none.
func (t Tool) OutputSchema() json.RawMessage {
	var members map[string]json.RawMessage
	if json.Unmarshal(t.Raw, &members) != nil || string(members["outputSchema"]) == "null" {
		return nil
	}
	return members["outputSchema"]
}

// Tools are in listed order.
type Tools []Tool

// ToolPage is the result of tools/list.
type ToolPage struct {
	Tools      Tools  `json:"tools"`
	NextCursor string `json:"nextCursor"`
}

// Find returns the tool of that name.
func (tools Tools) Find(name string) (Tool, bool) {
	if i := slices.IndexFunc(tools, func(t Tool) bool { return t.Name == name }); i >= 0 {
		return tools[i], true
	}
	return Tool{}, false
}

// Gateway names the tools through which a subject reaches any endpoint. A name is empty when that tool is absent.
type Gateway struct{ Search, Get, Read, Execute string }

// Has reports whether a tool is one of the gateway's.
func (g Gateway) Has(tool string) bool {
	return tool != "" && slices.Contains([]string{g.Search, g.Get, g.Read, g.Execute}, tool)
}
