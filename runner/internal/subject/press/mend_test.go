package press

import (
	"encoding/json"
	"fmt"
	"testing"

	"msp-verify/runner/internal/subject/surface"
)

func TestARefusalSuggestsTheNextArguments(t *testing.T) {
	var tool surface.Tool
	if err := json.Unmarshal([]byte(`{"name": "t", "inputSchema": {"required": ["name"], "properties": {
		"name": {"type": "string"}, "kind": {"type": "string"}, "file": {"type": "string"}, "apply": {"type": "boolean"}, "confirm-name": {"type": "string"}}}}`), &tool); err != nil {
		t.Fatal(err)
	}
	for refusal, want := range map[string]string{
		`unknown resource "mcp-gate-probe"; valid: contacts, deals`: "map[name:contacts]",
		`only SELECT queries are allowed`:                           "map[name:SELECT 1]",
		`--kind is required`:                                        "map[kind:mcp-gate-probe name:mcp-gate-probe]",
		`ticket "mcp-gate-probe" not found`:                         "map[name:4711]",
		`parse mcp-gate-probe: no hosts block`:                      "map[name:probe-with-hosts.json]",
		`pass --apply or --confirm-name, and a file`:                "map[file:mcp-gate-probe name:mcp-gate-probe]",
		`no settings found; pass their path`:                        "map[file:mcp-gate-probe name:mcp-gate-probe]",
	} {
		m := Mender{Tool: tool, Own: []string{"apply", "confirm-name", "file"}}
		route, mended := m.Mend(Route(tool, surface.Placeholders(&tool.Schema)), refusal, []string{"4711"})
		if got := fmt.Sprint(route.Arguments); !mended || got != want {
			t.Errorf("%s: got %s, want %s", refusal, got, want)
		}
		for tries := 0; mended; tries++ {
			if route, mended = m.Mend(route, refusal, []string{"4711"}); tries > 5 {
				t.Fatalf("%s: the mending has no end", refusal)
			}
		}
	}
}
