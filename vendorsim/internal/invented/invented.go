// Package invented answers for a vendor of which nothing is known. No one reply suits every client, so a probe tries each Guess until a call works.
package invented

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"path"
	"strconv"
	"strings"

	"msp-verify/internal/apispec"
)

// Guess is one way to answer.
type Guess struct {
	// BySpec leaves the answer to the spec, where that has the operation.
	BySpec bool
	Lists  Lists
	// TextIDs gives records a text as their id, and not an integer.
	TextIDs bool
	// Status is that of a write. Zero is 200, and ByMethod is 201 for a POST and 204 for a DELETE.
	Status int
}

// ByMethod is described at Guess.Status.
const ByMethod = 1

// Lists says when a read gets a bare array. Otherwise it gets a record that also holds a list under each likely key.
type Lists int

// The ways. ForPlurals goes by the path's last word.
const (
	ForPlurals Lists = iota
	Never
	Always
)

// Guesses are in the order to try them.
var Guesses = []Guess{
	{BySpec: true}, {Status: ByMethod}, {Lists: Never}, {}, {Lists: Never, TextIDs: true}, {TextIDs: true}, {Lists: Always}, {Lists: Always, TextIDs: true},
	{Lists: Never, Status: ByMethod}, {Lists: Never, TextIDs: true, Status: ByMethod}, {TextIDs: true, Status: ByMethod}, {Lists: Always, Status: ByMethod},
	{Status: http.StatusCreated}, {Status: http.StatusAccepted}, {Status: http.StatusNoContent}, {Status: http.StatusResetContent},
}

// Request is what a reply is made from.
type Request struct {
	Method, Origin, Path, Marker string
	Body                         []byte
}

type object = map[string]any

// Answer gives a JSON body, or none for a status that has none.
func (g Guess) Answer(r Request) (status int, body []byte) {
	m := maker{g, r}
	if data, isGraphQL := m.graphQL(); isGraphQL {
		body, _ = json.Marshal(object{"data": data}) // it holds only texts and numbers
		return http.StatusOK, body
	}
	status, reads := http.StatusOK, r.Method == http.MethodGet || r.Method == http.MethodHead
	switch {
	case reads || g.Status == 0:
	case g.Status == ByMethod:
		status = cmp.Or(map[string]int{http.MethodPost: http.StatusCreated, http.MethodDelete: http.StatusNoContent}[r.Method], status)
	default:
		status = g.Status
	}
	if status == http.StatusNoContent || status == http.StatusResetContent {
		return status, nil
	}
	var reply any = m.envelope()
	if g.Lists == Always || g.Lists == ForPlurals && reads && apispec.Plural(path.Base(r.Path)) && !strings.Contains(path.Base(r.Path), ".") && !strings.Contains(r.Path, "/search/") {
		reply = m.records()
	}
	body, _ = json.Marshal(reply) // as above
	return status, body
}

type maker struct {
	Guess
	Request
}

const timestamp = "2024-01-02T03:04:05Z"

func (m maker) id(n int) any {
	if m.TextIDs {
		return strconv.Itoa(1000 + n)
	}
	return 1000 + n
}

// record has only fields whose type is nearly always the same, since a strict client refuses all for one that is not.
func (m maker) record(n int) object {
	text := fmt.Sprint(m.Marker, "-", n)
	return object{
		"id": m.id(n), "name": text, "title": text, "description": m.Marker, "text": text, "created_at": timestamp, "updated_at": timestamp,
	}
}

// records also have, beside ids that are text, a field named after their kind, as a tag has at /tags.
func (m maker) records() []object {
	all := []object{m.record(1), m.record(2)}
	if noun := path.Base(m.Path); m.TextIDs && apispec.Plural(noun) {
		for _, record := range all {
			record[strings.TrimSuffix(noun, "s")], record[strings.TrimSuffix(noun, "s")+"_id"] = record["name"], record["id"]
		}
	}
	return all
}

func (m maker) envelope() object {
	all := m.record(1)
	all["ok"], all["success"], all["url"] = true, true, m.Origin+"/"
	for _, key := range apispec.Envelopes {
		all[key] = m.records()
	}
	last := path.Base(m.Path)
	if key := strings.TrimSuffix(last, ".json"); apispec.Plural(key) && !strings.Contains(key, ".") {
		all[key] = m.records()
	} else if key == "version" {
		all[key] = "99.0.0" // a client may ask for the least that it needs
	}
	return all
}
