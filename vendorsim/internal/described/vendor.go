// Package described is a vendor that knows its API: it answers in the described shape, keeps what a
// session writes, and pages its lists. Where nothing is described, it goes by the request and serves generic records.
package described

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"sync"

	"msp-verify/internal/apispec"
	"msp-verify/internal/payload"
)

// Request is one that no dialect answers.
type Request struct {
	Method, Origin, Target, ContentType string
	Body                                []byte
	// Lists says that, going by its method and path alone, it asks for a list.
	Lists bool
	// Marker is carried by the records. Envelope holds them where no reply is described: none when empty, every common key when "*".
	Marker, Envelope string
	Stage            *Stage
}

// Reply has a message as its Body when its Status is a failure.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte
	Page   *Page
}

// Vendor is the state of one session. It is safe for concurrent use.
type Vendor struct {
	api         *apispec.API
	holdsSecret func(string) bool

	mu          sync.Mutex
	collections map[apispec.Collection]*collection
	// owners says which collection served an id.
	owners map[string]*collection
	// long is the one collection of each name that is long. Children come in as many as there are parents.
	long map[string]*collection
	// refusals counts the pages that were refused, and renewed says that a login has come since.
	refusals int
	renewed  bool
}

// New takes nil for an API of which nothing is known. What holds a secret is never served back.
func New(api *apispec.API, holdsSecret func(string) bool) *Vendor {
	return &Vendor{
		api: cmp.Or(api, &apispec.API{}), holdsSecret: holdsSecret,
		collections: map[apispec.Collection]*collection{}, owners: map[string]*collection{}, long: map[string]*collection{},
	}
}

// LoggedIn ends the refusals of an expired token.
func (v *Vendor) LoggedIn() {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.renewed = v.refusals > 0
}

// Describes reports whether the API has an operation for the request.
func (v *Vendor) Describes(method, target string) bool {
	_, found := v.api.Match(method, target, "")
	return found
}

// exchange is one request while it is answered.
type exchange struct {
	*Vendor
	Request
	// Match has an operation that describes nothing when the API has none for the request.
	match apispec.Match
	// sent has the query and the body.
	sent payload.Leaves
	// schema is the reply's, and nil when that is not described or could be anything.
	schema *apispec.Schema
	// depth is how many levels of a record get their optional properties, and padding lengthens each free text.
	depth   int
	padding string
}

// Answer is the same for the same requests in the same order.
func (v *Vendor) Answer(r Request) Reply {
	v.mu.Lock()
	defer v.mu.Unlock()
	body, _ := payload.OfBody(r.ContentType, r.Body) // one that is not understood names no page and no field
	x := &exchange{Vendor: v, Request: r, depth: recordDepth, sent: slices.Concat(payload.OfForm(payload.Query(r.Target)), body)}
	x.findOperation()
	reply := x.answer()
	if reply.Status != 0 {
		return reply
	}
	described := x.match.Reply
	reply.Status = cmp.Or(described.Status, http.StatusOK)
	reply.Header.Set("Content-Type", cmp.Or(described.MediaType, "application/json"))
	for _, h := range described.Headers {
		if h.Required && reply.Header.Get(h.Name) == "" && !strings.HasPrefix(strings.ToLower(h.Name), "content-") {
			reply.Header.Set(h.Name, payload.Text(x.maker(record{}, 0).Value(h.Name, h.Schema)))
		}
	}
	switch {
	case reply.Status == http.StatusNoContent || reply.Status == http.StatusResetContent:
		reply.Header.Del("Content-Type")
		reply.Body, reply.Page = nil, nil
	case described.MediaType != "" && !strings.Contains(described.MediaType, "json"):
		reply.Body, reply.Page = []byte(r.Marker+"\n"), nil
	}
	return reply
}

func (x *exchange) findOperation() {
	var found bool
	if x.match, found = x.api.Match(x.Method, x.Target, ""); found {
		s := x.match.Reply.Schema.Flat()
		if kind := s.Kind(); kind != "" && (kind != apispec.Object || !isOpen(s)) {
			x.schema = s
		}
		return
	}
	segments := apispec.Segments(x.Target)
	// Another method may show the base, which is no part of a collection's name.
	if other, found := x.api.Match(http.MethodGet, x.Target, ""); found {
		x.match.Base, segments = other.Base, other.Segments
	}
	template := slices.Clone(segments)
	for i, segment := range segments {
		if x.owners[segment] != nil || i == len(segments)-1 && x.Method != http.MethodPost && !x.Lists {
			template[i] = "{id}"
		}
	}
	x.match.Operation, x.match.Segments = &apispec.Operation{Method: x.Method, Path: "/" + strings.Join(template, "/")}, segments
}

// answer leaves the status at 0 when all goes well.
func (x *exchange) answer() Reply {
	segments, template := x.match.Segments, apispec.Segments(x.match.Path)
	reads := x.Method == http.MethodGet || x.Method == http.MethodHead
	searches := x.Method == http.MethodPost && (x.Lists || x.match.Pages().Position != "")
	if len(template) == 0 || !strings.Contains(template[len(template)-1], "{") {
		if place := x.listPlace(false); (reads || searches) && place.found {
			return x.list(place)
		}
		c := x.collection(apispec.CollectionOf(segments))
		if x.Method == http.MethodPost && !searches {
			return x.single(c.create(), true)
		}
		return x.single(record{collection: c}, !reads && !searches)
	}

	last := len(template) - 1
	id := cmp.Or(x.match.Values[apispec.PathNames(template[last] + "{}")[0]], segments[last])
	r := x.collection(apispec.CollectionOf(segments[:last])).find(id)
	// A path such as /messages/{channel} ends in a parameter and is a list all the same.
	bare := x.schema.Kind() == apispec.Array || x.schema == nil && x.Lists && r.n == 0 && r.changes[r.key()] == nil
	if place := x.listPlace(true); (reads || searches) && place.found && (bare || x.match.Pages().Position != "") {
		return x.list(place)
	}
	if r.deleted[r.n] && reads {
		return Reply{Status: http.StatusNotFound, Body: []byte("the record was deleted")}
	}
	if x.Method == http.MethodDelete && r.n > 0 {
		r.deleted[r.n] = true
	}
	return x.single(r, !reads && !searches && x.Method != http.MethodDelete)
}

// single serves one record, after it has taken the body's fields if the request writes.
func (x *exchange) single(r record, writes bool) Reply {
	place := x.recordPlace()
	if writes {
		r.change(x.written(place))
	}
	body := x.record(r, place.schema)
	if place.inList {
		body = []any{body}
	}
	if x.schema == nil && x.Envelope != "" && x.Envelope != everyKey {
		body.(object)[x.Envelope] = x.record(r, nil)
	}
	body = x.wrap(place, body)
	x.signal(body, &turn{Page: &Page{Held: 1, Size: 1, Records: []int{r.n}}})
	return Reply{Header: http.Header{}, Body: encode(body)}
}

type object = map[string]any

func encode(body any) []byte {
	text, _ := json.Marshal(body) // it holds only what came from JSON, and texts and numbers
	return text
}
