package described

import (
	"regexp"
	"slices"
	"strings"

	"msp-verify/internal/apispec"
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
	saysPrevious = regexp.MustCompile(`prev(ious)?($|page|cursor|url|link|token|offset)|^before|^startcursor$`)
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
