package surface

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"mime"
	"net/url"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"msp-verify/vendorsim"
)

// Preview is the request that a subject says it would send. Its query and body have the vendor's shapes.
type Preview struct {
	Method string          `json:"method"`
	Path   string          `json:"path"`
	Query  map[string]any  `json:"query"`
	Body   json.RawMessage `json:"body,omitempty"`
}

var (
	// clientField names what an HTTP client adds to every request, after the preview.
	clientField = regexp.MustCompile(`(?i)^(api.?version|version|format|output|request.?id|idempotency.?key|sig|signature|timestamp|nonce)$`)
	masked      = regexp.MustCompile(`(?i)redacted|\*\*\*`)
)

// Differs says how a request departs from the preview, or nothing. What the preview leaves out altogether is
// not compared. A request may add fields that hold a secret, since a preview must not show those.
func (p Preview) Differs(r vendorsim.Request, secret func(string) bool) string {
	shown := Endpoint{Method: cmp.Or(strings.ToUpper(p.Method), r.Method), Path: p.Path}
	path, query, _ := strings.Cut(r.Target, "?")
	if !shown.Matches(r) {
		return fmt.Sprintf("it showed %s %s and sent %s %s", shown.Method, p.Path, r.Method, strings.TrimSuffix(path+"#"+r.Call, "#"))
	}
	if p.Query != nil {
		want := asFields(shown.fixedQuery())
		for name, value := range p.Query {
			if text := asText(value); text != "" {
				want[name] = text
			}
		}
		sent, _ := url.ParseQuery(query) // what is malformed shows as missing
		if name := differingField(want, asFields(sent), secret); name != "" {
			return fmt.Sprintf("the query parameter %q is not as shown", name)
		}
	}
	if p.Body == nil || r.BodyBytes > len(r.Body) {
		return ""
	}
	return p.bodyDiffers(r, secret)
}

func (p Preview) bodyDiffers(r vendorsim.Request, secret func(string) bool) string {
	var want, sent any
	_ = json.Unmarshal(p.Body, &want) // it was decoded as JSON once
	wantFields, _ := want.(map[string]any)
	switch kind, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); {
	case len(r.Body) == 0, json.Unmarshal(r.Body, &sent) == nil:
	case kind == "application/x-www-form-urlencoded":
		form, _ := url.ParseQuery(string(r.Body)) // what is malformed shows as missing
		sent = asFields(form)
		for name, value := range wantFields {
			wantFields[name] = asText(value)
		}
	default:
		return "" // a preview cannot spell out multipart or binary content
	}
	sentFields, isObject := sent.(map[string]any)
	if _, whole := wantFields["jsonrpc"]; whole {
		delete(wantFields, "id")
		delete(sentFields, "id")
	} else if _, wrapped := sentFields["jsonrpc"]; wrapped {
		sent = sentFields["params"]
		sentFields, isObject = sent.(map[string]any)
	}
	if (want == nil || wantFields != nil) && (sent == nil || isObject) {
		if name := differingField(wantFields, sentFields, secret); name != "" {
			return fmt.Sprintf("the body's field %q is not as shown", name)
		}
	} else if !reflect.DeepEqual(want, sent) {
		return "the body is not as shown"
	}
	return ""
}

func differingField(want, sent map[string]any, secret func(string) bool) string {
	for _, name := range slices.Sorted(maps.Keys(want)) {
		if !reflect.DeepEqual(want[name], sent[name]) && !masked.MatchString(asText(want[name])) {
			return name
		}
	}
	for _, name := range slices.Sorted(maps.Keys(sent)) {
		if _, shown := want[name]; !shown && !clientField.MatchString(name) && !secret(asText(sent[name])) {
			return name
		}
	}
	return ""
}

func asFields(values url.Values) map[string]any {
	fields := map[string]any{}
	for name, all := range values {
		if text := strings.Join(all, ","); text != "" {
			fields[name] = text
		}
	}
	return fields
}

// asText spells a value as a query or a form carries it.
func asText(value any) string {
	switch v := value.(type) {
	case nil:
		return ""
	case string:
		return v
	case []any:
		var items []string
		for _, item := range v {
			items = append(items, asText(item))
		}
		return strings.Join(items, ",")
	}
	text, _ := json.Marshal(value) // it came from JSON
	return string(text)
}
