package surface

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"msp-verify/runner/internal/subject"
	"msp-verify/vendorsim"
)

// Endpoint is one operation of the vendor's API.
type Endpoint struct {
	ID     string `json:"endpoint_id"`
	Method string `json:"method"`
	// Path may have {name} parts, a fixed query, a JSON-RPC method as its fragment, or a scheme and host.
	Path   string `json:"path"`
	Schema Schema `json:"params_schema,omitzero"`
}

// String names the endpoint in a reason.
func (e Endpoint) String() string { return e.ID + " (" + e.Method + " " + e.Path + ")" }

// DecodeJSON reads a text that is JSON, or that holds one JSON object among other words.
// It reports whether there was any; parts of another type are left out.
func DecodeJSON(text string, v any) bool {
	if start, end := strings.Index(text, "{"), strings.LastIndex(text, "}"); !json.Valid([]byte(text)) && 0 <= start && start < end {
		text = text[start : end+1]
	}
	_ = json.Unmarshal([]byte(text), v)
	return json.Valid([]byte(text))
}

// ParseSearch reads a search tool's answer.
func ParseSearch(text string) []Endpoint {
	type result struct {
		Endpoint
		OtherID string `json:"id"`
	}
	var answer struct{ Results []result }
	if DecodeJSON(text, &answer); answer.Results == nil {
		DecodeJSON(text, &answer.Results)
	}
	var endpoints []Endpoint
	for _, r := range answer.Results {
		if r.ID, r.Method = cmp.Or(r.ID, r.OtherID), strings.ToUpper(r.Method); r.ID != "" {
			endpoints = append(endpoints, r.Endpoint)
		}
	}
	return endpoints
}

var (
	pathName = regexp.MustCompile(`\{([^{}]+)\}`)
	origin   = regexp.MustCompile(`^[a-z]+://[^/]*`)
)

// Arguments are those of the gateway's read or execute tool, with every required parameter filled in.
func (e Endpoint) Arguments(catalogue []subject.Endpoint) Arguments {
	params := e.Schema.Placeholders()
	fill := func(name string, value any) {
		if _, set := params[name]; !set {
			params[name] = value
		}
	}
	for _, listed := range catalogue {
		if listed.Method != e.Method || listed.Path != e.Path {
			continue
		}
		for _, param := range listed.Params {
			if param.Required && param.Location != "path" {
				fill(param.Name, Schema{Type: Types{cmp.Or(catalogueTypes[param.Type], param.Type)}}.placeholderFor(param.Name))
			}
		}
	}
	for _, name := range pathName.FindAllStringSubmatch(e.Path, -1) {
		fill(name[1], pathProbe)
	}
	return Arguments{"endpoint_id": e.ID, "params": params}
}

// catalogueTypes gives the JSON Schema name of the types that the generator spells as Go does.
var catalogueTypes = map[string]string{"int": "integer", "float": "number", "bool": "boolean"}

// HasPathName reports whether the path needs a parameter.
func (e Endpoint) HasPathName() bool { return pathName.MatchString(e.Path) }

// Call is the JSON-RPC method, if the endpoint is one.
func (e Endpoint) Call() string {
	_, call, _ := strings.Cut(e.Path, "#")
	return call
}

func (e Endpoint) segments() []string { return segments(origin.ReplaceAllString(e.Path, "")) }

func segments(path string) []string {
	if end := strings.IndexAny(path, "?#"); end >= 0 {
		path = path[:end]
	}
	return strings.FieldsFunc(path, func(r rune) bool { return r == '/' })
}

// Matches reports whether a request went to this endpoint, below any base path.
// A login counts only for an endpoint that names it outright.
func (e Endpoint) Matches(r vendorsim.Request) bool {
	want, got := e.segments(), segments(r.Target)
	switch {
	case r.Method != e.Method || len(got) < len(want):
		return false
	case r.Login && (len(want) == 0 || pathName.MatchString(want[len(want)-1])):
		return false
	case e.Call() != "" && r.Call != "" && e.Call() != r.Call:
		return false
	}
	return vendorsim.MatchPath(strings.Join(want, "/"), strings.Join(got[len(got)-len(want):], "/"))
}

var loginWords = []string{"login", "logon", "signin", "logout", "auth", "authenticate", "oauth", "oauth2", "token", "session", "refresh"}

// LooksLikeLogin reports whether a connector might call the endpoint by itself, to log in.
func (e Endpoint) LooksLikeLogin() bool {
	parts := e.segments()
	return len(parts) > 0 && slices.Contains(loginWords, strings.ToLower(parts[len(parts)-1]))
}
