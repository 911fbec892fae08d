package described

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"msp-verify/internal/apispec"
	"msp-verify/internal/payload"
)

func (x *exchange) value(r role, name, parent string, s *apispec.Schema, t *turn) any {
	first := 0
	if t.collection != nil && t.first != nil {
		first = *t.first
	}
	switch r {
	case hasMore:
		return t.more
	case isLast:
		return !t.more
	case totalRecords:
		return t.Held
	case totalPages:
		return max(1, (t.Held+t.Size-1)/t.Size)
	case thisPage:
		if t.paging.Style != apispec.ByPage {
			first = 1
		}
		return t.From/t.Size + first
	case thisOffset:
		if t.paging.Style != apispec.ByOffset {
			first = 0
		}
		return t.From + first
	case pageSize:
		return t.Size
	case pageLength:
		return len(t.Records)
	}
	return x.nextValue(name, parent, s, t)
}

// inHeader stands for the parent of a header.
const inHeader = "header"

// nextValue is the next page's URL or its position, whichever the property's name and schema ask for.
func (x *exchange) nextValue(name, parent string, s *apispec.Schema, t *turn) any {
	numeric := s.Kind() == apispec.Integer || s.Kind() == apispec.Number
	vague := name == "next" || name == "nextpage" && s.Kind() == apispec.String && parent != inHeader
	switch format := s.Flat().Format; {
	case numeric:
	case format == "uri" || format == "url" || urlName.MatchString(name) || strings.HasPrefix(parent, "link"),
		vague && t.paging.Next == "" && (s == nil || t.paging.Style != apispec.ByCursor):
		return x.nextURL(t)
	}
	position := x.nextPosition(t)
	if t.paging.Style == apispec.ByCursor && s != nil && !s.Allows(position) {
		return t.lastID
	}
	if n, err := strconv.Atoi(position); err == nil && s == nil && (name == "nextpage" || name == "nextoffset") {
		return n
	}
	return position
}

// nextPosition is what the position parameter takes for the next page. Where no cursor of ours fits it, that is the last record's id.
func (x *exchange) nextPosition(t *turn) string {
	switch t.paging.Style {
	case apispec.ByPage:
		return strconv.Itoa(t.next/t.Size + *cmp.Or(t.first, new(1)))
	case apispec.ByOffset:
		return strconv.Itoa(t.next + *cmp.Or(t.first, new(0)))
	}
	if cursor := t.Collection.Cursor(t.next); x.match.Field(t.paging.Position).Schema.Allows(cursor) {
		return cursor
	}
	return t.lastID
}

// nextURL holds no credential: it would be the vendor, and not the client, that put it in an answer.
func (x *exchange) nextURL(t *turn) string {
	path, _, _ := strings.Cut(x.Target, "?")
	query, position := payload.Query(x.Target), cmp.Or(t.paging.Position, "cursor")
	for name, values := range query {
		if payload.Key(name) == payload.Key(position) {
			position = name
		}
		if slices.ContainsFunc(values, x.holdsSecret) {
			query.Del(name)
		}
	}
	if query.Set(position, x.nextPosition(t)); x.holdsSecret(path) {
		path = ""
	}
	return x.Origin + path + "?" + query.Encode()
}
