package surface

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"msp-verify/internal/apispec"
	"msp-verify/runner/internal/subject"
	"msp-verify/vendorsim"
)

// Endpoint is one operation of the vendor's API.
type Endpoint struct {
	ID     string `json:"endpoint_id"`
	Method string `json:"method"`
	// Path may have {name} parts, a fixed query, a JSON-RPC method as its fragment, or a scheme and host.
	Path   string          `json:"path"`
	Schema *apispec.Schema `json:"params_schema,omitempty"`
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

var pathName = regexp.MustCompile(`\{([^{}]+)\}`)

// Parameters has a value for each one that is required.
func (e Endpoint) Parameters(catalogue []subject.Endpoint) Arguments {
	params := Placeholders(e.Schema)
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
				fill(param.Name, PlaceholderFor(param.Name, apispec.Named(param.Type)))
			}
		}
	}
	for _, name := range e.PathNames() {
		fill(name, PathProbe)
	}
	return params
}

// PathNames lists the parameters in the path.
func (e Endpoint) PathNames() []string { return apispec.PathNames(e.Path) }

// HasPathName reports whether the path needs a parameter.
func (e Endpoint) HasPathName() bool { return pathName.MatchString(e.Path) }

// Call is the JSON-RPC method, if the endpoint is one.
func (e Endpoint) Call() string {
	_, call, _ := strings.Cut(e.Path, "#")
	return call
}

func (e Endpoint) segments() []string { return apispec.Segments(e.Path) }

// Describe names a request in a reason. The query is left out, since it may be long or hold a credential.
func Describe(r vendorsim.Request) string {
	target, _, _ := strings.Cut(r.Target, "?")
	return strings.TrimSuffix(r.Method+" "+target+"#"+r.Call, "#")
}

// Matches reports whether a request went to this endpoint, below any base path.
// A login counts only for an endpoint that names it outright.
func (e Endpoint) Matches(r vendorsim.Request) bool {
	want, got := e.segments(), apispec.Segments(r.Target)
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

// Lists reports whether the path is one that could list records: it does not end in a parameter.
func (e Endpoint) Lists() bool { return !strings.Contains(lastSegment(e.segments()), "{") }
