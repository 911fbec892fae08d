package surface

import (
	"bytes"
	"encoding/json"
	"testing"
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

func TestABoundMayBeSpeltWithAFraction(t *testing.T) {
	var tool Tool
	raw := `{"inputSchema":{"properties":{"near":{"maxLength":9.0},"far":{"$ref":"#/$defs/far"}},"$defs":{"far":{"maxLength":9e0}}}}`
	if err := json.Unmarshal([]byte(raw), &tool); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"near", "far"} {
		if got := tool.Schema.Properties[name].Flat().MaxLength; got == nil || *got != 9 {
			t.Errorf("%s: got %v; want 9", name, got)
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
			if _, err := json.Marshal(Placeholders(&tool.Schema)); err != nil || !bytes.Contains(raw, tool.Raw) {
				t.Errorf("got %+v and %v", tool, err)
			}
		}
		if _, err := json.Marshal(page.Tools); err != nil {
			t.Errorf("the list cannot be kept as evidence: %v", err)
		}
	})
}
