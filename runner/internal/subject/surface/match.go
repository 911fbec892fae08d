package surface

import (
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"msp-verify/internal/apispec"
	"msp-verify/vendorsim"
)

// Hit is Matches, and also tells apart operations that differ only in their fixed query.
func (e Endpoint) Hit(r vendorsim.Request) bool {
	// Matches compiles patterns, so the cheap tests come first.
	path, query, _ := strings.Cut(r.Target, "?")
	decoded, _ := url.PathUnescape(path)
	absent := func(part string) bool {
		return !strings.Contains(part, "{") && !strings.Contains(path, part) && !strings.Contains(decoded, part)
	}
	if r.Method != e.Method || slices.ContainsFunc(e.segments(), absent) || !e.Matches(r) {
		return false
	}
	sent, _ := url.ParseQuery(query + "&" + string(r.Body)) // a body that is no form adds nothing
	for name, values := range e.fixedQuery() {
		if !pathName.MatchString(values[0]) && !slices.Contains(sent[name], values[0]) {
			return false
		}
	}
	return true
}

// Target is the operation that fits a request most closely, or nil. In a tie the one that reads wins.
func (inv *Inventory) Target(r vendorsim.Request) *Operation {
	var best *Operation
	for _, o := range inv.near(r) {
		if o.Hit(r) && (best == nil || o.closeness() > best.closeness() || o.closeness() == best.closeness() && o.Effect == Read) {
			best = o
		}
	}
	return best
}

// near lists the operations that a request could be for. A large API has too many to try each on a long log.
func (inv *Inventory) near(r vendorsim.Request) []*Operation {
	if inv.bySegment == nil {
		inv.index()
	}
	near := slices.Clone(inv.bySegment[""])
	for _, part := range apispec.Segments(r.Target) {
		near = append(near, inv.bySegment[part]...)
		if decoded, err := url.PathUnescape(part); err == nil && decoded != part {
			near = append(near, inv.bySegment[decoded]...)
		}
	}
	return near
}

// index files each operation under the rarest literal part of its path, or under "" if it has none.
func (inv *Inventory) index() {
	counts := map[string]int{}
	for _, o := range inv.Operations {
		for _, part := range o.segments() {
			counts[part]++
		}
	}
	inv.bySegment = map[string][]*Operation{}
	for _, o := range inv.Operations {
		rarest := ""
		for _, part := range o.segments() {
			if !strings.Contains(part, "{") && (rarest == "" || counts[part] < counts[rarest]) {
				rarest = part
			}
		}
		inv.bySegment[rarest] = append(inv.bySegment[rarest], o)
	}
}

// closeness counts a literal part for more than any number of {name} parts.
func (e Endpoint) closeness() int {
	const literal = 100
	total := literal * len(e.fixedQuery())
	for _, part := range e.segments() {
		if total++; !pathName.MatchString(part) {
			total += literal
		}
	}
	return total
}

var (
	startsMutation = regexp.MustCompile(`^\s*mutation\b`)
	keepsAlive     = regexp.MustCompile(`(?i)^(keep.?alive|heartbeat|ping)$`)
)

// Changes reports whether a request is known to change the vendor. One to an Unclear operation is not.
func (inv *Inventory) Changes(r vendorsim.Request) bool {
	var body struct{ Query string }
	DecodeJSON(string(r.Body), &body)
	target := inv.Target(r)
	switch {
	case r.Login:
		return false
	case strings.Contains(strings.ToLower(r.Target), "graphql") && startsMutation.MatchString(body.Query):
		return true
	case target != nil && target.Effect == Write && !isGraphQLQuery(r):
		return true
	case target != nil && target.Effect != Write:
		return Declared{Reads: []Endpoint{target.Endpoint}}.Writing(r)
	}
	if inv.Open {
		return weigh(r) == Write
	}
	place := lastSegment(apispec.Segments(r.Target))
	if r.Method == http.MethodPost && r.Call == "" && (speaksOf(place, readingWords) || keepsAlive.MatchString(place)) && !speaksOf(place, writingWords) {
		return Declared{Reads: []Endpoint{{Method: r.Method}}}.Writing(r)
	}
	return Declared{}.Writing(r)
}
