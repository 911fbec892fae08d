package surface

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestOnlyTheBooleanTrueIsAHint(t *testing.T) {
	for raw, want := range map[string]bool{
		`{"annotations":{"readOnlyHint": true }}`:                         true,
		`{"name":7,"inputSchema":[],"annotations":{"readOnlyHint":true}}`: true,
		`{"annotations":{"readOnlyHint":"true"}}`:                         false,
		`{"annotations":{"readOnlyHint":1}}`:                              false,
		`{"annotations":{"readonlyhint":true}}`:                           false,
		`{"annotations":null}`:                                            false,
		`"a tool"`:                                                        false,
	} {
		var tool Tool
		if err := json.Unmarshal([]byte(raw), &tool); err != nil || tool.ReadOnly != want || string(tool.Raw) != raw {
			t.Errorf("%s: got %+v and %v", raw, tool, err)
		}
	}
}

// toolsNamed marks a tool that takes endpoint_id with *, and a read-only one with ?.
func toolsNamed(names string) Tools {
	var tools Tools
	for name := range strings.FieldsSeq(names) {
		tool := Tool{Name: strings.TrimRight(name, "*?"), ReadOnly: strings.Contains(name, "?")}
		if strings.Contains(name, "*") {
			tool.Schema.Properties = map[string]Schema{"endpoint_id": {}}
		}
		tools = append(tools, tool)
	}
	return tools
}

func TestGateway(t *testing.T) {
	for names, want := range map[string]Gateway{
		"a-b_execute* a-b_get*? a-b_read*? a-b_search?": {"a-b_search", "a-b_get", "a-b_read", "a-b_execute"},
		"kb_search search z_execute* z_search":          {Search: "z_search", Execute: "z_execute"},
		"webhooks_execute webhooks_search":              {},
		"webhooks_execute* z_execute* z_search":         {Search: "z_search", Execute: "z_execute"},
		"webhooks_execute* z_read*? z_search":           {Search: "z_search", Read: "z_read"},
		"z_execute* z_read* z_get? z_search":            {Search: "z_search", Execute: "z_execute"},
		"kb_search z_execute*":                          {Execute: "z_execute"},
	} {
		got := toolsNamed(names).Gateway()
		if diff := cmp.Diff(got, want); diff != "" || got.Has("") {
			t.Errorf("%s (-got +want):\n%s", names, diff)
		}
	}
}

func FuzzToolPage(f *testing.F) {
	f.Add([]byte(`{"tools":[{"name":"a_execute","inputSchema":{"required":["x"],"properties":{"endpoint_id":{},"x":{"type":["array"],"minItems":1}}}},null,3]}`))
	f.Fuzz(func(t *testing.T, raw []byte) {
		var page ToolPage
		if json.Unmarshal(raw, &page) != nil {
			return
		}
		for _, tool := range page.Tools {
			if _, err := json.Marshal(tool.Schema.Placeholders()); err != nil || !bytes.Contains(raw, tool.Raw) {
				t.Errorf("got %+v and %v", tool, err)
			}
		}
		if _, err := json.Marshal(page.Tools); err != nil {
			t.Errorf("the list cannot be kept as evidence: %v", err)
		}
		if name := page.Tools.Gateway().Execute; name != "" && !strings.HasSuffix(name, "_execute") {
			t.Errorf("the executor is %q", name)
		}
	})
}
