// Package surface reads what a connector says it offers: tools, endpoints and
// commands. It derives arguments for them, and tells reads from writes.
package surface

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
)

// Tool is an entry of tools/list. It encodes as the JSON that the server sent.
type Tool struct {
	Name   string
	Schema Schema
	// ReadOnly and Destructive hold only for the boolean true.
	ReadOnly, Destructive bool
	Raw                   json.RawMessage
}

// UnmarshalJSON takes what it can; a malformed tool is for a check to judge.
func (t *Tool) UnmarshalJSON(raw []byte) error {
	var tool struct {
		Name        string
		InputSchema Schema
		Annotations map[string]json.RawMessage
	}
	_ = json.Unmarshal(raw, &tool)
	hint := func(name string) bool { return string(tool.Annotations[name]) == "true" }
	*t = Tool{tool.Name, tool.InputSchema, hint("readOnlyHint"), hint("destructiveHint"), slices.Clone(raw)}
	return nil
}

// MarshalJSON returns Raw.
func (t Tool) MarshalJSON() ([]byte, error) { return t.Raw, nil }

// Takes reports whether the tool declares an argument.
func (t Tool) Takes(argument string) bool {
	_, declared := t.Schema.Properties[argument]
	return declared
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

// Where picks tools.
func (tools Tools) Where(keep func(Tool) bool) Tools {
	return slices.DeleteFunc(slices.Clone(tools), func(t Tool) bool { return !keep(t) })
}

// Names lists the tools' names.
func (tools Tools) Names() []string {
	var names []string
	for _, t := range tools {
		names = append(names, t.Name)
	}
	return names
}

// Gateway names the tools through which a connector reaches any endpoint. A name is empty when that tool is absent.
type Gateway struct{ Search, Get, Read, Execute string }

// Gateway finds the endpoint tools. A typed tool can end the same way, so the real
// ones are known by taking endpoint_id, and the search tool by sharing their prefix.
func (tools Tools) Gateway() Gateway {
	var unpaired Gateway
	for _, ending := range []string{"_execute", "_read"} {
		for _, t := range tools {
			if api, found := strings.CutSuffix(t.Name, ending); found && t.Takes("endpoint_id") {
				g := tools.gatewayOf(api)
				if g.Search != "" {
					return g
				}
				unpaired = cmp.Or(unpaired, g)
			}
		}
	}
	return unpaired
}

func (tools Tools) gatewayOf(api string) Gateway {
	search, _ := tools.Find(api + "_search")
	byID := func(ending string) Tool {
		if t, _ := tools.Find(api + ending); t.Takes("endpoint_id") {
			return t
		}
		return Tool{}
	}
	g := Gateway{Search: search.Name, Get: byID("_get").Name, Execute: byID("_execute").Name}
	if read := byID("_read"); read.ReadOnly {
		g.Read = read.Name
	}
	return g
}

// Has reports whether a tool is one of the gateway's.
func (g Gateway) Has(tool string) bool {
	return tool != "" && slices.Contains([]string{g.Search, g.Get, g.Read, g.Execute}, tool)
}
