package described

import (
	"cmp"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"msp-verify/internal/apispec"
	"msp-verify/internal/payload"
)

// role is what a property or a header says about paging.
type role int

const (
	noRole role = iota
	hasMore
	isLast
	nextPage
	previousPage
	totalRecords
	totalPages
	thisPage
	thisOffset
	pageSize
	pageLength
)

// tellsOfMore holds for the roles from which a client learns that a page is not the last.
func (r role) tellsOfMore() bool {
	return slices.Contains([]role{hasMore, isLast, nextPage, totalRecords, totalPages}, r)
}

var (
	saysMore     = regexp.MustCompile(`more|next|truncated`)
	saysLast     = regexp.MustCompile(`^(is)?(last|lastpage|done|end|endofstream)$`)
	saysPrevious = regexp.MustCompile(`prev|^before|^startcursor$`)
	saysNext     = regexp.MustCompile(`next|continuation|cursor|(page|skip|pagination)token|^after|^marker$|^bookmark$|^last(evaluated)?key$`)
	saysPages    = regexp.MustCompile(`^(total|last|numberof|num)pages?$|^page(count|s|stotal)$`)
	saysTotal    = regexp.MustCompile(`^total|total$|^(record|item|result|row|odata)s?count$`)
	// wrapperName is that of an object in which vendors keep such properties.
	wrapperName = regexp.MustCompile(`^(links?|meta(data)?|pag(ing|ination|e|einfo|edetails|es)|responsemetadata|cursors?|next|additionaldata|resultinfo)$`)
)

// roleOf takes names as Plain spells them. parent is that of the object which has the property.
func roleOf(name, parent, kind string) role {
	alone := apispec.PagingOf([]string{name})
	switch {
	case kind == apispec.Array:
	case kind == apispec.Boolean && saysMore.MatchString(name):
		return hasMore
	case kind == apispec.Boolean && saysLast.MatchString(name):
		return isLast
	case kind == apispec.Boolean:
	case saysPrevious.MatchString(name):
		return previousPage
	case saysNext.MatchString(name), parent == "next":
		return nextPage
	case kind == apispec.Object:
	case saysPages.MatchString(name):
		return totalPages
	case saysTotal.MatchString(name):
		return totalRecords
	case alone.Style == apispec.ByPage, name == "number" && parent != "":
		return thisPage
	case alone.Style == apispec.ByOffset, name == "start" && kind != apispec.String:
		return thisOffset
	case alone.Size != "", name == "size" && kind != apispec.String:
		return pageSize
	case name == "count":
		return pageLength
	}
	return noRole
}

// describesNext reports whether the described reply names a next page.
func (x *exchange) describesNext(p place) bool {
	var within func(s *apispec.Schema, parent string, depth int) bool
	within = func(s *apispec.Schema, parent string, depth int) bool {
		for name, inner := range s.Flat().Properties {
			if roleOf(apispec.Plain(name), parent, inner.Kind()) == nextPage || depth > 0 && inner.Kind() == apispec.Object && within(inner, apispec.Plain(name), depth-1) {
				return true
			}
		}
		return false
	}
	return within(x.schema, "", len(p.path)) || slices.ContainsFunc(x.match.Reply.Headers, func(h apispec.Param) bool {
		return strings.EqualFold(h.Name, "Link") || roleOf(apispec.Plain(h.Name), "", h.Schema.Kind()) == nextPage
	})
}

// signal makes a reply tell the truth about its paging. Where the description has no word of that, it tells it in all the common ways.
func (x *exchange) signal(body any, t *turn) {
	envelope, isObject := body.(object)
	if !isObject || t.collection == nil && len(x.recordPlace().path) == 0 {
		return
	}
	x.signalIn(envelope, x.schema, "", t)
	if path := t.paging.Next; path != "" && t.more {
		apispec.Put(envelope, strings.Split(path, "."), x.nextValue(apispec.Plain(path), "", nil, t))
		t.SaysMore = true
	}
	if path := t.paging.More; path != "" {
		apispec.Put(envelope, strings.Split(path, "."), t.more)
		t.SaysMore = t.SaysMore || t.more
	}
	if t.collection == nil || t.Whole || t.SaysMore || !takesMore(x.schema) || !t.more && (x.Stage == nil || x.describesNext(x.listPlace(false))) {
		return
	}
	x.addCommonSignals(envelope, x.schema, "", t)
	for _, name := range slices.Concat([]string{"meta", "pagination", "paging", "links", "pageInfo"}, x.api.PagingKeys) {
		if _, described := x.schema.Flat().Properties[name]; !described && envelope[name] == nil && wrapperName.MatchString(apispec.Plain(name)) && roleOf(apispec.Plain(name), "", "") == noRole {
			inner := object{}
			x.addCommonSignals(inner, nil, apispec.Plain(name), t)
			envelope[name] = inner
		}
	}
	// A cursor named after most often stands a level deeper, and then a URL stands beside it.
	if paging, _ := envelope["paging"].(object); paging != nil && t.more && apispec.Plain(t.paging.Position) == "after" {
		if paging["cursors"] = (object{"after": x.nextPosition(t)}); !slices.Contains(x.api.PagingKeys, "cursors") {
			paging["next"] = object{"after": x.nextPosition(t), "link": x.nextURL(t)}
		}
	}
	t.SaysMore = t.more && x.schema == nil
}

func (x *exchange) signalIn(fields object, s *apispec.Schema, parent string, t *turn) {
	s = s.Flat()
	hasTotal := slices.ContainsFunc(slices.Collect(maps.Keys(s.Properties)), func(name string) bool { return saysTotal.MatchString(apispec.Plain(name)) })
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		property, plain := s.Properties[name], apispec.Plain(name)
		role := roleOf(plain, parent, property.Kind())
		if role == pageLength && !hasTotal {
			role = totalRecords
		}
		// An offset that is a text is a cursor.
		if plain == apispec.Plain(t.paging.Position) && (t.paging.Style == apispec.ByCursor || t.paging.Style == apispec.ByOffset && property.Kind() == apispec.String) {
			role = nextPage
		}
		inner, isObject := fields[name].(object)
		switch {
		case role == previousPage || role == nextPage && !t.more:
			leaveOut(fields, s, name)
		case property.Kind() == apispec.Object && isOpen(property) && wrapperName.MatchString(plain) && t.collection != nil:
			inner = object{}
			x.addCommonSignals(inner, nil, plain, t)
			fields[name], t.SaysMore = inner, t.SaysMore || t.more
		case property.Kind() == apispec.Object && (role == nextPage || wrapperName.MatchString(plain)) && !isObject:
			if inner, isObject = x.maker(record{}, 1).Value(name, property).(object); !isObject {
				continue
			}
			fields[name] = inner
			fallthrough
		case isObject:
			if t.collection != nil || wrapperName.MatchString(plain) {
				x.signalIn(inner, property, plain, t)
			}
		// Any other text beside a list could be its cursor, under a name that we do not know.
		case role == noRole && t.collection != nil && property.FreeText() && fields[name] == x.Marker && !outcome.MatchString(name):
			if cursor := t.Collection.Cursor(t.next); t.more && property.Allows(cursor) {
				fields[name] = cursor
			} else if !t.more && (!slices.Contains(s.Required, name) || property.AllowsNull()) {
				leaveOut(fields, s, name)
			}
		case role != noRole:
			if value := fitted(property, x.value(role, plain, parent, property, t)); property.Allows(value) {
				fields[name] = value
				t.SaysMore = t.SaysMore || t.more && role.tellsOfMore()
			}
		}
	}
}

// leaveOut says "none" in the way that the schema allows.
func leaveOut(fields object, s *apispec.Schema, name string) {
	switch property := s.Properties[name]; {
	case !slices.Contains(s.Required, name):
		delete(fields, name)
	case property.AllowsNull():
		fields[name] = nil
	case property.Allows(""):
		fields[name] = ""
	case property.Allows(0):
		fields[name] = 0
	}
}

func fitted(s *apispec.Schema, value any) any {
	if s.Kind() == apispec.String {
		return payload.Text(value)
	}
	if text, isText := value.(string); isText {
		return asTyped(s, text)
	}
	return value
}

// commonSignals are as vendors most often name and type them.
var commonSignals = strings.Fields(`has_more hasMore hasNextPage count total total_count totalCount total_pages totalPages total-pages last_page page current_page per_page
	next next_url nextUrl nextLink @odata.nextLink nextPageUrl next_page nextPage next-page next_offset
	cursor next_cursor nextCursor end_cursor endCursor next_token nextToken next_page_token nextPageToken`)

var commonHeaders = strings.Fields("X-Total X-Total-Count X-Total-Pages X-Next-Page")

var flagName = regexp.MustCompile(`^(has|is|more)`)

func (x *exchange) addCommonSignals(fields object, s *apispec.Schema, parent string, t *turn) {
	names := slices.Concat(commonSignals, x.api.PagingKeys)
	if parent == "links" {
		names = []string{"next"}
	} else if t.paging.Style == apispec.ByCursor {
		names = append(names, t.paging.Position, "next_"+t.paging.Position)
	}
	for _, name := range names {
		plain, kind := apispec.Plain(name), ""
		if flagName.MatchString(plain) {
			kind = apispec.Boolean
		}
		role := roleOf(plain, parent, kind)
		if role == pageLength {
			role = totalRecords
		}
		if name == t.paging.Position && t.paging.Style == apispec.ByCursor {
			role = nextPage
		}
		// A client that reads these wants a number, and a vendor that pages by cursor has none to give.
		numeric := plain == "nextpage" && t.paging.Style != apispec.ByPage || plain == "nextoffset" && t.paging.Style != apispec.ByOffset
		if _, described := s.Flat().Properties[name]; !described && fields[name] == nil && role != noRole && role != previousPage && (role != nextPage || t.more && !numeric) {
			fields[name] = x.value(role, plain, parent, nil, t)
		}
	}
}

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

func (x *exchange) signalInHeaders(header http.Header, t *turn) {
	if t.more {
		header.Set("Link", "<"+x.nextURL(t)+`>; rel="next"`)
		t.SaysMore = t.SaysMore || x.schema == nil
	}
	described := x.match.Reply.Headers
	if x.Stage != nil && len(described) == 0 {
		for _, name := range slices.Concat(commonHeaders, x.api.PagingKeys) {
			if strings.HasPrefix(strings.ToLower(name), "x-") && (t.paging.Style == apispec.ByPage || name != "X-Next-Page") {
				described = append(described, apispec.Param{Name: name, Schema: apispec.Of(apispec.String)})
			}
		}
	}
	for _, h := range described {
		name := apispec.Plain(strings.TrimPrefix(strings.ToLower(h.Name), "x-"))
		switch role := roleOf(name, "", h.Schema.Kind()); {
		case name == "link":
			t.SaysMore = t.SaysMore || t.more
		case role != noRole && role != previousPage && (role != nextPage || t.more):
			header.Set(h.Name, payload.Text(x.value(role, name, inHeader, h.Schema, t)))
			t.SaysMore = t.SaysMore || t.more && role.tellsOfMore() && len(x.match.Reply.Headers) > 0
		}
	}
}
