package described

import (
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"msp-verify/internal/apispec"
	"msp-verify/internal/payload"
)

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
