package described

import (
	"bytes"
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"msp-verify/internal/apispec"
	"msp-verify/internal/payload"
)

const (
	// usualSize is a page's when neither the request nor the description has one. No page is above largestSize.
	usualSize, largestSize = 100, 1000
	// MaxRepeats is how often one page is served. It is above the bounds that clients commonly set themselves.
	MaxRepeats = 1200
	// rateLimited is how many requests a rate limit refuses: more than clients commonly try, so that they must own up or wait.
	rateLimited = 8
)

// Stage says how large the collections are, and what goes wrong while they are fetched.
type Stage struct {
	// Long names, as Page.Name does, the collections that hold two and a half pages. Cap, RepeatCursor, RateLimit and Expire befall only those.
	Long []string `json:",omitempty"`
	// Cap is the most records of a page, whatever is asked for.
	Cap int `json:",omitempty"`
	// RepeatCursor makes the second page name itself as the next.
	RepeatCursor bool `json:",omitempty"`
	// RateLimit answers 429 from the second page on, for a while. Expire answers 401, until the client logs in again.
	RateLimit, Expire bool `json:",omitempty"`
	// SharedIDs numbers the children of each parent alike, where nothing shows that their ids are unique.
	SharedIDs bool `json:",omitempty"`
	// NumberIDs gives the records of which nothing is described an integer as their id, and not a text.
	NumberIDs bool `json:",omitempty"`
	// PageBytes is the size to which the texts of any page are lengthened.
	PageBytes int `json:",omitempty"`
}

// Page describes the reply to a request for a list.
type Page struct {
	// Name is the method and the path's template. Collection is the path itself.
	Name       string
	Collection apispec.Collection
	// Parent names the collection whose record this one belongs to, if the request holds such an id.
	Parent string `json:",omitempty"`
	// Records numbers those of the reply, out of the Held that there are. From is how many come before them.
	Records    []int `json:",omitempty"`
	From, Held int
	// Asked is the page size in the request, or 0, and Size the one that the vendor uses.
	Asked, Size int
	// Paged says that the description or the request shows a way to the next page. Whole says that the spec has the list come in one piece.
	Paged, Whole bool `json:",omitempty"`
	// SaysMore says that the reply, as it is described, tells that records follow.
	SaysMore bool `json:",omitempty"`
	// Full says that a page of that size is what the client asked for, or what the description promises.
	Full bool `json:",omitempty"`
	// Repeats counts the earlier requests for the same page.
	Repeats int `json:",omitempty"`
	// SharesIDs says that other parents' children have these ids too.
	SharesIDs bool `json:",omitempty"`
	Bytes     int
}

// turn is a page while it is made.
type turn struct {
	*Page
	*collection
	paging apispec.Paging
	// more says that records follow. next is how many come before the page that is named as the next.
	more bool
	next int
	// lastID is that of the record before that page.
	lastID string
}

func (x *exchange) list(p place) Reply {
	stage := *cmp.Or(x.Stage, &Stage{})
	t := x.openPage(p, stage)
	staged := x.long[t.Name] == t.collection
	t.Repeats = t.asked[t.From]
	t.asked[t.From]++
	switch {
	case t.Repeats >= MaxRepeats:
		return Reply{Status: http.StatusBadRequest, Body: []byte("this page was asked for too often"), Page: t.Page}
	case staged && t.From > 0 && stage.RateLimit && x.refusals < rateLimited:
		x.refusals++
		return Reply{Status: http.StatusTooManyRequests, Page: t.Page}
	case staged && t.From > 0 && stage.Expire && !x.renewed:
		x.refusals++
		return Reply{Status: http.StatusUnauthorized, Page: t.Page}
	}
	living := t.living()
	t.Records = living[min(t.From, t.Held):min(t.From+t.Size, t.Held)]
	if t.next = t.From + len(t.Records); staged && stage.RepeatCursor && 0 < t.From && t.From <= t.Size {
		t.next = t.From
	}
	t.more = t.From+len(t.Records) < t.Held

	reply := x.page(p, t)
	// A text with a greatest length takes no padding, so the second try makes up for those.
	plain, texts := len(reply.Body), max(1, bytes.Count(reply.Body, []byte(x.Marker)))
	for try := 0; try < 2 && len(reply.Body) < stage.PageBytes && len(t.Records) > 0; try++ {
		const filler = " and so on"
		x.padding = strings.Repeat(filler, (stage.PageBytes-plain)/texts/len(filler)+1)
		reply = x.page(p, t)
		texts = max(1, (len(reply.Body)-plain)/len(x.padding))
	}
	t.Bytes = len(reply.Body)
	return reply
}

// openPage finds the collection, and which of its records are asked for.
func (x *exchange) openPage(p place, stage Stage) *turn {
	t := &turn{Page: &Page{Name: x.match.String(), Collection: apispec.CollectionOf(x.match.Segments)}, paging: x.paging()}
	parent := 0
	for _, segment := range x.match.Segments {
		if owner := x.owners[segment]; owner != nil {
			t.Parent, parent = owner.name, owner.served[segment]
		}
	}
	for _, leaf := range x.sent {
		// The length keeps a page's number from passing for an id.
		if owner := x.owners[leaf.Text]; owner != nil && owner.name != t.Name && owner.name != "" && len(leaf.Text) > 6 && t.Parent == "" {
			t.Parent, parent, t.Collection = owner.name, owner.served[leaf.Text], t.Collection+apispec.Collection("?"+leaf.Text)
		}
	}
	fresh := x.collections[t.Collection] == nil
	t.collection = x.collection(t.Collection)
	// Only the first parents of a long list have children, or a sync would store thousands.
	childless := x.Stage != nil && parent > short
	if t.name = t.Name; fresh && childless {
		t.held = 0
	}
	if t.SharesIDs = stage.SharedIDs && t.Parent != "" && x.mayShareIDs(p); t.SharesIDs {
		t.numbered = apispec.Collection(t.Name)
	}

	t.Paged = t.paging.Position != "" || x.describesNext(p)
	t.Whole = !t.Paged && x.match.InSpec && !x.match.Partial && x.match.Pages().Size == ""
	size := x.match.Field(t.paging.Size).Schema.Flat()
	asked, _ := x.sent.Get(t.paging.Size)
	if n, err := strconv.Atoi(asked); err == nil && n > 0 && t.paging.Size != "" {
		t.Asked = n
	}
	usual, _ := strconv.Atoi(payload.Text(size.Default)) // without one, it is 0
	most, _ := size.Nearest(largestSize).(int)
	if size.Maximum != nil {
		usual = cmp.Or(usual, most)
	}
	t.Size = max(1, min(cmp.Or(t.Asked, usual, usualSize), cmp.Or(most, largestSize), largestSize))

	if slices.Contains(stage.Long, t.Name) && !childless && cmp.Or(x.long[t.Name], t.collection) == t.collection {
		x.long[t.Name], t.Size = t.collection, min(t.Size, cmp.Or(stage.Cap, t.Size))
		t.held = max(t.held, 2*t.Size+(t.Size+1)/2)
	}
	// Long lists have plainer records, so that all of them fit in what a client may print.
	if t.Full = t.Size == cmp.Or(t.Asked, usual) || size.Maximum != nil && t.Size == most; t.held > usualSize {
		x.depth = map[bool]int{false: 1, true: 0}[t.held > 3*usualSize]
	}
	if t.Held = len(t.living()); t.Whole {
		t.Size = max(t.Size, t.Held)
	}
	if p.most != nil {
		t.Size = max(1, min(t.Size, *p.most))
	}
	t.From = x.position(t)
	return t
}

// paging is what the description says, unless the request shows another way.
func (x *exchange) paging() apispec.Paging {
	var names []string
	for _, leaf := range x.sent {
		names = append(names, leaf.Key)
	}
	described, shown := x.match.Pages(), apispec.PagingOf(names)
	if _, used := x.sent.Get(described.Position); (!used || described.Position == "") && shown.Position != "" && (described.Position == "" || x.match.Field(shown.Position).Name != "") {
		described.Style, described.Position = shown.Style, shown.Position
	}
	if _, used := x.sent.Get(described.Size); !used && shown.Size != "" && (described.Size == "" || !x.match.InSpec) {
		described.Size = shown.Size
	}
	return described
}

// position is how many records come before the page that is asked for.
func (x *exchange) position(t *turn) int {
	for _, leaf := range x.sent {
		if records, found := apispec.FindCursor(leaf.Text); found {
			return min(records, apispec.MaxRecords)
		}
	}
	if t.paging.Style != apispec.ByPage && t.paging.Style != apispec.ByOffset {
		for _, leaf := range x.sent {
			if n, served := t.served[leaf.Text]; served && (len(leaf.Text) > 6 || leaf.Key == payload.Key(t.paging.Position)) {
				return slices.Index(t.living(), n) + 1
			}
		}
		return 0
	}
	text, _ := x.sent.Get(t.paging.Position)
	n, err := strconv.Atoi(text)
	// Vendors count from 0 or from 1. The client's first request shows which, and else the description.
	if t.first == nil {
		first := map[apispec.Style]int{apispec.ByPage: 1}[t.paging.Style]
		described := x.match.Field(t.paging.Position).Schema.Flat()
		switch {
		case err == nil && (n == 0 || n == 1):
			first = n
		case described.IsDefault(0), described.Default == nil && described.Minimum != nil && *described.Minimum == 0:
			first = 0
		case described.IsDefault(1), described.Minimum != nil && *described.Minimum == 1:
			first = 1
		}
		t.first = &first
	}
	if err != nil {
		return 0
	}
	if n = max(0, min(n, apispec.MaxRecords)-*t.first); t.paging.Style == apispec.ByPage {
		return n * t.Size
	}
	return n
}

// mayShareIDs is false where an id alone names a record: it is a UUID, or the API takes it with no parent.
func (x *exchange) mayShareIDs(p place) bool {
	id := p.schema.Property(x.idName(p.schema)).Flat()
	_, reachedAlone := x.api.Match(http.MethodGet, x.match.Base+"/"+x.noun()+"/1", "")
	return !reachedAlone && strings.Contains(x.match.Path, "{") && !slices.Contains([]string{"uuid", "guid", "snowflake"}, id.Format)
}

func (x *exchange) page(p place, t *turn) Reply {
	records := []any{}
	for _, n := range t.Records {
		records = append(records, x.record(record{collection: t.collection, n: n}, p.schema))
	}
	if t.more && t.next > 0 {
		last, _ := x.record(record{collection: t.collection, n: t.living()[t.next-1]}, p.schema).(object)
		t.lastID = payload.Text(last[cmp.Or(x.idName(p.schema), "id")])
	}
	body := x.wrap(p, records)
	if x.schema == nil && x.Envelope != "" {
		body = x.genericEnvelope(t, records)
	}
	reply := Reply{Header: http.Header{}, Page: t.Page}
	x.signal(body, t)
	x.signalInHeaders(reply.Header, t)
	reply.Body = encode(body)
	return reply
}

func (x *exchange) genericEnvelope(t *turn, records []any) object {
	if x.Envelope != everyKey {
		return object{x.Envelope: records}
	}
	envelope := object{}
	// Where it is not known that a list is wanted, the reply is a record too.
	if x.Stage == nil {
		envelope = x.record(record{collection: t.collection}, nil).(object)
	}
	for _, key := range apispec.Envelopes {
		envelope[key] = records
	}
	if noun := x.noun(); strings.HasSuffix(noun, "s") && !strings.HasSuffix(noun, "us") {
		envelope[noun] = records
	}
	return envelope
}
