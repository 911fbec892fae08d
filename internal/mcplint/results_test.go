package mcplint

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestGreetingsAndEnvelopes(t *testing.T) {
	const info, hints = `"capabilities":{},"serverInfo":{"name":"a","version":""}`, `"resultType":"complete","ttlMs":0,"cacheScope":"public"`
	greeting := func(members string, stateless bool) []string { return Greeting([]byte("{"+members+"}"), stateless) }
	envelope := func(method, members string) []string { return Envelope(method, []byte("{"+members+"}")) }
	for name, c := range map[string]struct {
		got  []string
		want string
	}{
		"sound":                {greeting(`"protocolVersion":"2025-03-26","instructions":null,`+info, false), ""},
		"made-up revision":     {greeting(`"protocolVersion":"1.0",`+info, false), `names "1.0"`},
		"stateless by mistake": {greeting(`"protocolVersion":"2026-07-28",`+info, false), `names "2026-07-28"`},
		"no version":           {greeting(`"protocolVersion":"2024-11-05","capabilities":{},"serverInfo":{"name":"a"}`, false), `no text "version"`},
		"nameless discovery":   {greeting(`"capabilities":{},`+hints, true), ""},
		"no capabilities":      {greeting(hints, true), `no object "capabilities"`},
		"negative time":        {envelope("tools/list", `"resultType":"complete","ttlMs":-1,"cacheScope":"public"`), "ttlMs"},
		"odd scope":            {envelope("resources/read", `"resultType":"complete","ttlMs":1,"cacheScope":{}`), "cacheScope"},
		"a call has no hints":  {envelope("tools/call", `"resultType":"complete"`), ""},
		"no type":              {envelope("prompts/get", `"resultType":[]`), "resultType"},
		"a read may ask":       {envelope("resources/read", `"resultType":"input_required","requestState":"a"`), ""},
		"a list may not":       {envelope("prompts/list", `"resultType":"input_required","requestState":"a"`), "may not"},
		"asks for nothing":     {envelope("tools/call", `"resultType":"input_required"`), "neither"},
	} {
		if got := strings.Join(c.got, "; "); !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestShapes(t *testing.T) {
	contents := func(entry string) *Flaw { return Contents([]byte(`{"contents":[` + entry + `]}`)) }
	message := func(content string, revision Revision) *Flaw {
		return Messages([]byte(`{"messages":[{"role":"user","content":`+content+`}]}`), revision)
	}
	const audio = `{"type":"audio","data":"","mimeType":"audio/wav"}`
	for name, c := range map[string]struct {
		got  *Flaw
		want string
	}{
		"empty text":       {contents(`{"uri":"a:b","text":""}`), "<nil>"},
		"blob":             {contents(`{"uri":"a:b","blob":"YQ=="}`), "<nil>"},
		"raw blob":         {contents(`{"uri":"a:b","blob":"a b!"}`), `&{contents/0 has a "blob" that is not base64 true}`},
		"no uri":           {contents(`{"URI":"a:b","text":""}`), `&{contents/0 has no text "uri" false}`},
		"no contents":      {Contents([]byte(`{"text":""}`)), `&{there is no array "contents" false}`},
		"audio":            {message(audio, Stateless), "<nil>"},
		"audio too early":  {message(audio, "2024-11-05"), `&{messages/0 has no "content" of a type that revision 2024-11-05 knows false}`},
		"an empty embed":   {message(`{"type":"resource","resource":{"uri":"a:b"}}`, Structured), `&{messages/0 has neither "text" nor "blob" true}`},
		"a system message": {Messages([]byte(`{"messages":[{"role":"system"}]}`), Structured), `&{messages/0 has a "role" that is neither "user" nor "assistant" false}`},
	} {
		if got := fmt.Sprint(c.got); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestOnlyTheStatelessRevisionHasOutputsOfAnyType(t *testing.T) {
	list := []byte(`[{"name":"t","inputSchema":{"type":"object"},"outputSchema":{"type":"array"}}]`)
	for revision, want := range map[Revision]int{"2025-11-25": 1, Stateless: 0} {
		if findings, _ := Tools(list, revision); len(findings) != want {
			t.Errorf("%s: got %v", revision, findings)
		}
	}
}

func TestOutput(t *testing.T) {
	const counted = `{"properties":{"n":{"$ref":"#/$defs/n"}},"$defs":{"n":{"type":"integer"}}}`
	file := filepath.Join(t.TempDir(), "schema.json")
	if err := os.WriteFile(file, []byte(`{}`), 0o600); err != nil {
		t.Fatal(err)
	}
	doubling := `"60":{}`
	for i := range 60 {
		doubling += fmt.Sprintf(`,"%d":{"allOf":[{"$ref":"#/$defs/%d"},{"$ref":"#/$defs/%[2]d"}]}`, i, i+1)
	}
	for name, c := range map[string]struct {
		schema, result, want string
		err                  error
	}{
		"fits":          {counted, `{"structuredContent":{"n":1}}`, "<nil>", nil},
		"misfits":       {counted, `{"structuredContent":{"n":"1"}}`, "&{structuredContent/n does not fit the schema true}", nil},
		"only text":     {counted, `{"content":[]}`, `&{there is no "structuredContent" false}`, nil},
		"null may fit":  {`{"type":"null"}`, `{"structuredContent":null}`, "<nil>", nil},
		"a format":      {`{"$schema":"http://json-schema.org/draft-07/schema#","items":{"format":"email"}}`, `{"structuredContent":["a"]}`, "<nil>", nil},
		"a local file":  {`{"$ref":"file://` + file + `"}`, `{"structuredContent":1}`, "<nil>", errUnusable},
		"a look-ahead":  {`{"pattern":"(?!a)"}`, `{"structuredContent":"a"}`, "<nil>", errUnusable},
		"endless steps": {`{"$ref":"#/$defs/0","$defs":{` + doubling + `}}`, `{"structuredContent":1}`, "<nil>", errCostly},
	} {
		if flaw, err := Output([]byte(c.schema), []byte(c.result)); fmt.Sprint(flaw) != c.want || !errors.Is(err, c.err) {
			t.Errorf("%s: got %v and %v, want %s and %v", name, flaw, err, c.want, c.err)
		}
	}
}
