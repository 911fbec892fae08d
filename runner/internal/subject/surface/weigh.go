package surface

import (
	"cmp"
	"encoding/json"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"

	"msp-verify/internal/apispec"
	"msp-verify/vendorsim"
)

var (
	// lookingWords, beside the reading ones, name POSTs that fetch or compute. Some are plurals, and yet no collection that grows.
	lookingWords = strings.Fields(`
		history replies view preview check test validate verify retrieve recall download inspect explain analyze analyse compare calculate estimate
		aggregate stats statistics metrics analytics counts details queries searches results suggestions suggest autocomplete completions embeddings
		ping heartbeat keepalive compute`)
	// twoFacedWords read when they follow a collection. After a record's id they may as well mark it, or add to it.
	twoFacedWords = strings.Fields("read list status view check verify replies results suggestions metrics")
	removingWords = strings.Fields("delete remove destroy drop purge wipe erase truncate revoke")
	runsReport    = regexp.MustCompile(`(?i)(run|execute)[a-z_-]*(report|query|search)(e?s)?$`)
	version       = regexp.MustCompile(`^v\d`)
)

// maxTokens bounds a GraphQL document.
const maxTokens = 20_000

// graphQL is the operation that a request runs, or nil.
func graphQL(r vendorsim.Request) *ast.OperationDefinition {
	var body struct{ Query, OperationName string }
	if !DecodeJSON(string(r.Body), &body) || !strings.Contains(body.Query, "{") {
		return nil
	}
	document, err := parser.ParseQueryWithTokenLimit(&ast.Source{Input: body.Query}, maxTokens)
	if err != nil {
		return nil
	}
	return document.Operations.ForName(body.OperationName)
}

// named is the part of a request that says what it does: a mutation's first field, a call's method, or the end of the path.
func named(r vendorsim.Request) string {
	if operation := graphQL(r); operation != nil && len(operation.SelectionSet) > 0 {
		if field, is := operation.SelectionSet[0].(*ast.Field); is {
			return field.Name
		}
	}
	return cmp.Or(r.Call, strings.TrimSuffix(lastSegment(apispec.Segments(r.Target)), ".json"))
}

// followsID reports whether the path ends in an id and one more part.
func followsID(r vendorsim.Request) bool {
	parts := apispec.Segments(r.Target)
	return len(parts) > 2 && strings.ContainsAny(parts[len(parts)-2], "0123456789") && !version.MatchString(parts[len(parts)-2])
}

// asksModel reports whether a request asks a language model, which stores nothing though its path may be /messages.
func asksModel(r vendorsim.Request) bool {
	var body struct{ Model, Messages, Prompt, Input json.RawMessage }
	return DecodeJSON(string(r.Body), &body) && body.Model != nil && len(body.Messages)+len(body.Prompt)+len(body.Input) > 0
}

func methodOf(r vendorsim.Request) string {
	if r.Method != http.MethodPost {
		return r.Method
	}
	return strings.ToUpper(cmp.Or(r.Header.Get("X-HTTP-Method-Override"), r.Method))
}

// weigh judges a request for an endpoint that nothing describes. A POST is a write only if its words say so, or if it adds to a collection.
func weigh(r vendorsim.Request) Effect {
	name, operation := named(r), graphQL(r)
	words := apispec.Words(lastPart(name))
	starts := func(vocabulary []string) bool { return len(words) > 0 && slices.Contains(vocabulary, words[0]) }
	switch method := methodOf(r); {
	case !SafeMethod(method) && method != http.MethodPost:
		return Write
	case operation != nil:
		return map[bool]Effect{true: Write, false: Read}[operation.Operation == ast.Mutation]
	// A path such as /purge-requests may name a thing.
	case SafeMethod(method) && r.Call == "" && starts(removingWords) && len(words) > 1:
		return Unclear
	case SafeMethod(method):
		// A path may also end in a name that the caller gave.
		return map[bool]Effect{true: Write, false: Read}[starts(removingWords) || r.Call != "" && starts(writingWords)]
	// The log may hold only the start of a long one.
	case startsMutation.MatchString(gjson.GetBytes(r.Body, "query").Str):
		return Write
	case len(words) == 1 && starts(twoFacedWords) && followsID(r):
		return Unclear
	case runsReport.MatchString(name), asksModel(r):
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
	words := apispec.Words(lastPart(named(r)))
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
