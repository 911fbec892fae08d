package surface

import (
	"cmp"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"msp-verify/internal/apispec"
	"msp-verify/vendorsim"
)

var (
	// lookingWords, beside the reading ones, name POSTs that fetch or compute. Some are plurals, and yet no collection that grows.
	lookingWords = strings.Fields(`
		history replies view preview check test validate verify retrieve recall download inspect explain analyze analyse compare calculate estimate
		aggregate stats statistics metrics analytics counts details queries searches results suggestions suggest autocomplete completions embeddings
		ping heartbeat keepalive`)
	removingWords = strings.Fields("delete remove destroy drop purge wipe erase truncate revoke")
	firstField    = regexp.MustCompile(`\{\s*(?:\w+\s*:\s*)?(\w+)`)
)

// named is the part of a request that says what it does: a mutation's first field, a call's method, or the end of the path.
func named(r vendorsim.Request) (name string, mutates bool) {
	var graphQL struct{ Query string }
	if DecodeJSON(string(r.Body), &graphQL); startsMutation.MatchString(graphQL.Query) {
		return append(firstField.FindStringSubmatch(graphQL.Query), "", "")[1], true
	}
	return cmp.Or(r.Call, strings.TrimSuffix(lastSegment(apispec.Segments(r.Target)), ".json")), false
}

func methodOf(r vendorsim.Request) string {
	if r.Method != http.MethodPost {
		return r.Method
	}
	return strings.ToUpper(cmp.Or(r.Header.Get("X-HTTP-Method-Override"), r.Method))
}

// weigh judges a request for an endpoint that nothing describes. A POST is a write only if its words say so, or if it adds to a collection.
func weigh(r vendorsim.Request) Effect {
	var graphQL struct{ Query string }
	DecodeJSON(string(r.Body), &graphQL)
	name, mutates := named(r)
	words := apispec.Words(lastPart(name))
	starts := func(vocabulary []string) bool { return len(words) > 0 && slices.Contains(vocabulary, words[0]) }
	switch method := methodOf(r); {
	case mutates, !SafeMethod(method) && method != http.MethodPost:
		return Write
	case SafeMethod(method):
		// A path may also end in a name that the caller gave.
		return map[bool]Effect{true: Write, false: Read}[starts(removingWords) || r.Call != "" && starts(writingWords)]
	case graphQLQuery.MatchString(graphQL.Query) && !graphQLMutation.MatchString(graphQL.Query):
		return Read
	case starts(readingWords):
		return map[bool]Effect{true: Unclear, false: Read}[speaksOf(lastPart(name), writingWords)]
	case starts(actionWords), speaksOf(name, writingWords):
		return Write
	case speaksOf(name, readingWords), speaksOf(name, lookingWords):
		return Read
	case speaksOf(lastPart(name), actionWords):
		return Write
	// A call such as team.members fetches, and a path such as /members adds.
	case apispec.Plural(name):
		return map[bool]Effect{true: Read, false: Write}[strings.Contains(name, ".")]
	}
	return Unclear
}

// Doubtful reports whether a request may change the vendor, though nothing shows that it does.
func (inv *Inventory) Doubtful(r vendorsim.Request) bool {
	if r.Login || inv.Changes(r) {
		return false
	}
	if target := inv.Target(r); target != nil {
		return target.Effect == Unclear
	}
	return weigh(r) == Unclear
}

// Removes reports whether a request takes something from the vendor.
func (inv *Inventory) Removes(r vendorsim.Request) bool {
	name, _ := named(r)
	words := apispec.Words(lastPart(name))
	return inv.Changes(r) && (methodOf(r) == http.MethodDelete || len(words) > 0 && slices.Contains(removingWords, words[0]))
}

// NamedAsRead reports whether a tool's name suggests that it only reads.
func NamedAsRead(tool string) bool {
	return (speaksOf(tool, readingWords) || speaksOf(tool, lookingWords)) && !speaksOf(tool, actionWords)
}

// NamedAsRemoval likewise.
func NamedAsRemoval(tool string) bool {
	return speaksOf(tool, removingWords) || speaksOf(tool, []string{"clear", "reset"})
}
