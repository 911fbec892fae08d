// Package payload takes a request apart into named values, so that they compare whichever way they were encoded.
package payload

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"mime"
	"mime/multipart"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Leaf is one text, number or boolean. Key leads to it with dots, and is the same for all items of a list.
type Leaf struct{ Key, Text string }

// Leaves are in a steady order.
type Leaves []Leaf

// Get is the first value under a parameter's name.
func (all Leaves) Get(name string) (string, bool) {
	key := Key(name)
	if i := slices.IndexFunc(all, func(l Leaf) bool { return l.Key == key }); i >= 0 {
		return all[i].Text, true
	}
	return "", false
}

var (
	index    = regexp.MustCompile(`\[\d*\]`)
	brackets = strings.NewReplacer("[", ".", "]", "")
)

// Key makes page[size] and page.size the same, and also ids, ids[] and ids[0].
func Key(name string) string { return brackets.Replace(index.ReplaceAllString(name, "")) }

// Decode keeps numbers as they were written.
func Decode(text []byte) (value any, isJSON bool) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	return value, json.Valid(text) && decoder.Decode(&value) == nil
}

// Of lists the leaves of a value. A text that holds a JSON object or list stands for that.
func Of(name string, value any) (leaves Leaves) {
	switch value := value.(type) {
	case map[string]any:
		for _, inner := range slices.Sorted(maps.Keys(value)) {
			leaves = append(leaves, Of(strings.TrimPrefix(name+"."+inner, "."), value[inner])...)
		}
	case []any:
		for _, item := range value {
			leaves = append(leaves, Of(name, item)...)
		}
	case string:
		if strings.HasPrefix(value, "{") || strings.HasPrefix(value, "[") {
			if inner, isJSON := Decode([]byte(value)); isJSON {
				return Of(name, inner)
			}
		}
		return Leaves{{Key(name), value}}
	case nil:
	default:
		return Leaves{{Key(name), Text(value)}}
	}
	return leaves
}

// Text spells a value as a query or a command line has it: a text as it is, and all else as JSON.
func Text(value any) string {
	switch value := value.(type) {
	case string:
		return value
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	case map[string]any, []any:
		text, _ := json.Marshal(value) // it holds only what JSON can
		return string(text)
	}
	return fmt.Sprint(value)
}

// Query is that of a request's target. A part that cannot be decoded is kept as it came.
func Query(target string) url.Values {
	_, query, _ := strings.Cut(target, "?")
	values := url.Values{}
	for part := range strings.FieldsFuncSeq(query, func(r rune) bool { return r == '&' }) {
		name, value, _ := strings.Cut(part, "=")
		values.Add(unescaped(name), unescaped(value))
	}
	return values
}

func unescaped(text string) string {
	if plain, err := url.QueryUnescape(text); err == nil {
		return plain
	}
	return text
}

// OfForm lists the leaves of a query, a form or a header.
func OfForm(values map[string][]string) (leaves Leaves) {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		for _, value := range values[name] {
			leaves = append(leaves, Of(name, value)...)
		}
	}
	return leaves
}

// OfBody lists the leaves of a body, and reports whether it is empty, JSON or a form.
func OfBody(contentType string, body []byte) (leaves Leaves, understood bool) {
	if value, isJSON := Decode(body); isJSON || len(bytes.TrimSpace(body)) == 0 {
		return Of("", value), true
	}
	switch kind, params, _ := mime.ParseMediaType(contentType); kind {
	case "application/x-www-form-urlencoded":
		return OfForm(Query("?" + string(body))), true
	case "multipart/form-data":
		form, whole := Parts(body, params["boundary"])
		return OfForm(form), whole
	}
	return nil, false
}

// Parts reads a multipart form, and reports whether that is all of it.
func Parts(body []byte, boundary string) (form url.Values, whole bool) {
	form = url.Values{}
	for parts := multipart.NewReader(bytes.NewReader(body), boundary); ; {
		part, err := parts.NextPart()
		if err != nil {
			return form, err == io.EOF //nolint:errorlint // a wrapped EOF means a body that was cut short
		}
		value, err := io.ReadAll(part)
		if err != nil {
			return form, false
		}
		form.Add(part.FormName(), string(value))
	}
}
