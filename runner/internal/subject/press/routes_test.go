package press

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"msp-verify/internal/apispec"
	"msp-verify/runner/internal/subject"
	"msp-verify/runner/internal/subject/surface"
)

// toolsNamed marks a tool that takes endpoint_id with *, and a read-only one with ?.
func toolsNamed(names string) surface.Tools {
	var tools surface.Tools
	for name := range strings.FieldsSeq(names) {
		tool := surface.Tool{Name: strings.TrimRight(name, "*?"), ReadOnly: strings.Contains(name, "?")}
		if strings.Contains(name, "*") {
			tool.Schema.Properties = map[string]*apispec.Schema{"endpoint_id": {}}
		}
		tools = append(tools, tool)
	}
	return tools
}

func TestGateway(t *testing.T) {
	for names, want := range map[string]surface.Gateway{
		"a-b_execute* a-b_get*? a-b_read*? a-b_search?": {Search: "a-b_search", Get: "a-b_get", Read: "a-b_read", Execute: "a-b_execute"},
		"kb_search search z_execute* z_search":          {Search: "z_search", Execute: "z_execute"},
		"webhooks_execute webhooks_search":              {},
		"webhooks_execute* z_execute* z_search":         {Search: "z_search", Execute: "z_execute"},
		"webhooks_execute* z_read*? z_search":           {Search: "z_search", Read: "z_read"},
		"z_execute* z_read* z_get? z_search":            {Search: "z_search", Execute: "z_execute"},
		"kb_search z_execute*":                          {Execute: "z_execute"},
	} {
		got := Gateway(toolsNamed(names))
		if diff := cmp.Diff(got, want); diff != "" || got.Has("") {
			t.Errorf("%s (-got +want):\n%s", names, diff)
		}
	}
}

func TestToolsAreTracedToTheirOperation(t *testing.T) {
	commands := Commands(`{"commands":[{"name":"tail","use":"tail [resource] [flags]"},{"name":"sites","subcommands":[
		{"name":"delete","use":"delete <id>","annotations":{"pp:endpoint":"sites.remove","pp:method":"delete","pp:path":"/sites/{id}"}}]}]}`)
	catalogue := []subject.Endpoint{{Name: "sites_drop", Method: "DELETE", Path: "/sites/{id}", Params: []subject.Param{{Name: "why", Required: true}}}}
	operations := surface.NewInventory(nil, commands, catalogue, nil).Operations
	takes := func(name, argument string) surface.Tool {
		return surface.Tool{Name: name, Schema: apispec.Schema{Required: []string{"confirm", "body_json"}, Properties: map[string]*apispec.Schema{argument: {}}}}
	}
	tools := surface.Tools{takes("sites_drop", "id"), takes("sites_delete", "args"), takes("tail", "args"), {Name: "sites"}}
	var got []string
	for _, r := range slices.Concat(Typed(tools, operations, commands), Below(tools, operations, catalogue), []surface.Route{ByID(takes("a_execute", "confirm"), operations[0], catalogue).Saying(false)}) {
		got = append(got, fmt.Sprint(r.About(), " ", r.Operation == operations[0], " ", r.Arguments))
	}
	want := []string{
		"sites_drop true map[body_json:{} id:mcp-gate-probe]",
		"sites_delete true map[args:verify-probe body_json:{}]",
		"tail false map[args:verify-probe body_json:{}]",
		"sites false map[]",
		"sites true map[args:delete verify-probe why:mcp-gate-probe]",
		"sites.remove true map[confirm:false endpoint_id:sites.remove params:map[id:verify-probe why:mcp-gate-probe]]",
	}
	if diff := cmp.Diff(got, want); diff != "" {
		t.Error(diff)
	}
}
