package surface

import (
	"encoding/json"
	"testing"

	"msp-verify/internal/apispec"
	"msp-verify/runner/internal/subject"
)

func TestPlaceholdersFillOnlyWhatIsRequired(t *testing.T) {
	for property, want := range map[string]string{
		`{"type":"string"}`:                  `"mcp-gate-probe"`,
		`{"type":7}`:                         `"mcp-gate-probe"`,
		`{"type":["null","integer"]}`:        `1`,
		`{"type":"number"}`:                  `1`,
		`{"type":"boolean"}`:                 `false`,
		`{"type":"string","enum":["a","b"]}`: `"a"`,
		`{"type":"array"}`:                   `[]`,
		`{"type":"array","minItems":1}`:      `["mcp-gate-probe"]`,
		`{"type":"array","minItems":1,"items":{"type":"integer"}}`: `[1]`,
		`{"type":"object"}`:                   `{}`,
		`{"type":"object","required":["in"]}`: `{"in":"mcp-gate-probe"}`,
	} {
		var schema apispec.Schema
		if err := json.Unmarshal([]byte(`{"required":["x"],"properties":{"optional":{},"x":`+property+`}}`), &schema); err != nil {
			t.Fatal(err)
		}
		if got, err := json.Marshal(Placeholders(&schema)); err != nil || string(got) != `{"x":`+want+`}` {
			t.Errorf("%s: got %s and %v, want %s", property, got, err, want)
		}
	}
}

func TestASecretArgumentSharesItsValueWithNoOther(t *testing.T) {
	e := Endpoint{Method: "POST", Path: "/accounts", Schema: &apispec.Schema{Required: []string{"password", "name", "key-file"}}}
	params := e.Parameters([]subject.Endpoint{{Method: e.Method, Path: e.Path, Params: []subject.Param{
		{Name: "licenseKey", Required: true}, {Name: "sort_key", Type: "int", Required: true},
	}}})
	uses := map[any]int{}
	for _, value := range params {
		uses[value]++
	}
	for name, want := range map[string]any{"name": TextProbe, "key-file": TextProbe, "sort_key": 1} {
		if params[name] != want {
			t.Errorf("%s: got %v, want %v", name, params[name], want)
		}
	}
	for _, name := range []string{"password", "licenseKey"} {
		if uses[params[name]] != 1 {
			t.Errorf("%s shares its value: %v", name, params)
		}
	}
}

func TestWithLeavesTheOriginalAlone(t *testing.T) {
	unconfirmed := Arguments{"id": 1}
	if got := unconfirmed.With("confirm", true); len(got) != 2 || len(unconfirmed) != 1 {
		t.Errorf("got %v from %v", got, unconfirmed)
	}
}
