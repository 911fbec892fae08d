package surface

import (
	"cmp"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"msp-verify/vendorsim"
)

// Effect is what an operation does to the vendor.
type Effect string

// Unclear is for a POST that no label and no name speaks for.
const (
	Read    Effect = "read"
	Write   Effect = "write"
	Unclear Effect = "unclear"
)

var (
	readingWords = strings.Fields("get list query search find count describe info read show lookup filter fetch status")
	// changingWords change something even when a GET carries them.
	changingWords = strings.Fields("delete remove reboot restart shutdown wipe purge revoke reset")
	writingWords  = append(strings.Fields("create add update upsert set edit assign send"), changingWords...)
	// orderingWords, at the start of a name, make an object of the reading word in it, as in mark-read.
	orderingWords = strings.Fields("change mark toggle approve cancel clear enable disable modify move rename save start stop")
	nameWord      = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+`)
)

// NameWords splits a name at its joints and capitals.
func NameWords(name string) []string {
	return strings.Fields(strings.ToLower(strings.Join(nameWord.FindAllString(name, -1), " ")))
}

func speaksOf(name string, vocabulary []string) bool {
	return slices.ContainsFunc(NameWords(name), func(word string) bool { return slices.Contains(vocabulary, word) })
}

func (e Endpoint) fixedQuery() url.Values {
	path, _, _ := strings.Cut(e.Path, "#")
	_, query, _ := strings.Cut(path, "?")
	values, _ := url.ParseQuery(query) // what is malformed is left out
	return values
}

func lastSegment(parts []string) string {
	if len(parts) == 0 {
		return ""
	}
	return parts[len(parts)-1]
}

// effect believes a label unless the method or the name belies it. A missing label
// counts only in a connector that labels other commands.
func (o Operation) effect(labelsReads bool) Effect {
	call := cmp.Or(lastPart(o.Call()), o.fixedQuery().Get("method"))
	verb := cmp.Or(call, o.Verb(), o.Listed[strings.LastIndex(o.Listed, "_")+1:])
	place := cmp.Or(call, lastSegment(o.segments()))
	reads, writes := speaksOf(verb, readingWords), speaksOf(verb, writingWords)
	if words := NameWords(verb); reads && o.Method == http.MethodPost && !o.Command.ReadOnly {
		reads = !slices.Contains(orderingWords, words[0])
	}
	unlabelled := labelsReads && o.Command.Words != nil && !o.Command.ReadOnly
	switch {
	case !SafeMethod(o.Method) && o.Method != http.MethodPost:
		return Write
	case reads && !writes:
		return Read
	case unlabelled:
		return Write
	case SafeMethod(o.Method):
		if !reads && (call != "" && writes || speaksOf(verb, changingWords) && speaksOf(place, changingWords)) {
			return Write
		}
		return Read
	case writes && !reads && !speaksOf(place, readingWords):
		return Write
	case o.Command.ReadOnly:
		return Read
	}
	return Unclear
}

// Hit is Matches, and also tells apart operations that differ only in their fixed query.
func (e Endpoint) Hit(r vendorsim.Request) bool {
	// Matches compiles patterns, which is too slow for every pair of a large API and a long log.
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
func (inv Inventory) Target(r vendorsim.Request) *Operation {
	var best *Operation
	for _, o := range inv.Operations {
		if o.Hit(r) && (best == nil || o.closeness() > best.closeness() || o.closeness() == best.closeness() && o.Effect == Read) {
			best = o
		}
	}
	return best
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

var startsMutation = regexp.MustCompile(`^\s*mutation\b`)

// Changes reports whether a request is known to change the vendor. One to an Unclear operation is not.
func (inv Inventory) Changes(r vendorsim.Request) bool {
	var graphQL struct{ Query string }
	DecodeJSON(string(r.Body), &graphQL)
	target := inv.Target(r)
	switch {
	case r.Login:
		return false
	case strings.Contains(strings.ToLower(r.Target), "graphql") && startsMutation.MatchString(graphQL.Query):
		return true
	case target != nil && target.Effect == Write && !isGraphQLQuery(r):
		return true
	case target != nil && target.Effect != Write:
		return Declared{Reads: []Endpoint{target.Endpoint}}.Writing(r)
	}
	place := lastSegment(segments(r.Target))
	if r.Method == http.MethodPost && r.Call == "" && speaksOf(place, readingWords) && !speaksOf(place, writingWords) {
		return Declared{Reads: []Endpoint{{Method: r.Method}}}.Writing(r)
	}
	return Declared{}.Writing(r)
}
