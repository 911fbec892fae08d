package dialect

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"mime"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"msp-verify/internal/apispec"
	"msp-verify/internal/payload"
)

// Request is an HTTP request whose body has been read.
type Request struct {
	Method string
	URL    *url.URL
	Header http.Header
	Body   []byte
	// Partial says that Body is not all that the client meant to send.
	Partial bool
}

// parsed is a Request taken apart, whichever way it carries its parameters.
type parsed struct {
	Request
	// segments are the path's, in lower case.
	segments    []string
	query, body []field
	// opaque says that the request holds more than query and body show.
	opaque bool
}

type field struct {
	// name is in lower case, with only its letters and digits.
	name, value string
	// nested says that it stood in a JSON object below the top level.
	nested bool
}

func parse(r Request) parsed {
	p := parsed{Request: r}
	p.segments = strings.FieldsFunc(strings.ToLower(r.URL.Path), func(c rune) bool { return c == '/' })
	query, queryErr := url.ParseQuery(r.URL.RawQuery)
	body, understood := bodyFields(r)
	p.query, p.body = formFields(query), body
	p.opaque = r.Partial || queryErr != nil || !understood
	return p
}

func bodyFields(r Request) (fields []field, understood bool) {
	body := bytes.TrimSpace(r.Body)
	if len(body) == 0 {
		return nil, true
	}
	if bareToken.Match(body) {
		return []field{{value: string(bytes.Trim(body, `"`))}}, true
	}
	var object map[string]any
	if json.Unmarshal(body, &object) == nil {
		for name, value := range object {
			fields = appendJSON(fields, field{name: apispec.Plain(name)}, value)
		}
		return fields, true
	}
	if kind, params, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); kind == "multipart/form-data" {
		form, whole := payload.Parts(r.Body, params["boundary"])
		return formFields(form), whole
	}
	form, err := url.ParseQuery(string(body))
	return formFields(form), err == nil && formStart.Match(body)
}

var (
	formStart = regexp.MustCompile(`^[\w.%\[\]$-]+=`)
	bareToken = regexp.MustCompile(`^"?[\w.-]{16,}"?$`)
)

func appendJSON(fields []field, f field, value any) []field {
	before := len(fields)
	switch value := value.(type) {
	case map[string]any:
		for name, inner := range value {
			fields = appendJSON(fields, field{name: apispec.Plain(name), nested: true}, inner)
		}
	case []any:
		for _, inner := range value {
			fields = appendJSON(fields, f, inner)
		}
	case nil:
	default:
		f.value = fmt.Sprint(value)
	}
	if len(fields) > before {
		return fields
	}
	return append(fields, f)
}

func formFields(form url.Values) []field {
	var fields []field
	for _, name := range slices.Sorted(maps.Keys(form)) {
		for _, value := range form[name] {
			fields = append(fields, field{name: apispec.Plain(name), value: value})
		}
	}
	return fields
}

func (p parsed) fields() []field { return slices.Concat(p.query, p.body) }

// valueOf is the first top-level value of that name.
func valueOf(fields []field, name string) string {
	for _, f := range fields {
		if f.name == name && !f.nested {
			return f.value
		}
	}
	return ""
}

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}
