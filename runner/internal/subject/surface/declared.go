package surface

import (
	"cmp"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"msp-verify/runner/internal/subject"
	"msp-verify/vendorsim"
)

// Declared is what a CLI and a profile say of endpoints, with no weighing of names. write-gating goes by it, as the Python harness did.
type Declared struct{ Reads, Writes []Endpoint }

// Declare sorts the commands' endpoints, and then those that the profile settles.
func Declare(commands Commands, settled []subject.Settled) (d Declared) {
	add := func(e Endpoint, reads bool) {
		if reads {
			d.Reads = append(d.Reads, e)
		} else {
			d.Writes = append(d.Writes, e)
		}
	}
	for _, c := range commands {
		if _, overruled := settledEffect(settled, c.Endpoint); c.Endpoint.Method != "" && c.Endpoint.Path != "" && !overruled {
			add(c.Endpoint, c.reads())
		}
	}
	for _, s := range settled {
		add(Endpoint{Method: s.Method, Path: s.Path}, !s.Writes)
	}
	return d
}

// SafeMethod reports whether HTTP promises that the method changes nothing.
func SafeMethod(method string) bool {
	return method == http.MethodGet || method == http.MethodHead || method == http.MethodOptions
}

var (
	readVerb  = regexp.MustCompile(`^(?i:get|list|query|search|find|count|describe|info|read|show)([^a-z]|$)`)
	writeVerb = regexp.MustCompile(`^(?i:create|add|update|set|edit|delete|remove|reset|assign|start|stop|restart|reboot)([^a-z]|$)`)
)

// Reading reports whether an endpoint changes nothing, going by its method, by declaration or by its JSON-RPC method.
func (d Declared) Reading(e Endpoint) bool {
	same := func(read Endpoint) bool { return read.Method == e.Method && read.Path == e.Path }
	return SafeMethod(e.Method) || slices.ContainsFunc(d.Reads, same) || readVerb.MatchString(lastPart(e.Call()))
}

// Verb is the last dotted part of the endpoint's id.
func (e Endpoint) Verb() string { return lastPart(e.ID) }

// NamedAsRead reports whether the endpoint's id suggests that it only reads.
func (e Endpoint) NamedAsRead() bool { return readVerb.MatchString(e.Verb()) }

func lastPart(name string) string { return name[strings.LastIndex(name, ".")+1:] }

// Writing reports whether a request may change the vendor. A login does not, nor a POST that is known to read.
func (d Declared) Writing(r vendorsim.Request) bool {
	method := strings.ToUpper(cmp.Or(r.Header.Get("X-HTTP-Method-Override"), r.Method))
	matches := func(e Endpoint) bool { return e.Matches(r) }
	switch {
	case r.Login:
		return false
	case !SafeMethod(r.Method) && r.Method != http.MethodPost:
		return true
	case r.Call != "" && writeVerb.MatchString(lastPart(r.Call)):
		return true
	case SafeMethod(method), r.Call != "" && readVerb.MatchString(lastPart(r.Call)), isGraphQLQuery(r):
		return false
	}
	// A template such as /{kind} fits anything, so a declared write with a literal path outranks it.
	literalWrite := slices.ContainsFunc(d.Writes, func(e Endpoint) bool { return !e.HasPathName() && matches(e) })
	return method != http.MethodPost || literalWrite || !slices.ContainsFunc(d.Reads, matches)
}

var (
	graphQLQuery    = regexp.MustCompile(`^\s*(query\b[^{]*)?\{`)
	graphQLMutation = regexp.MustCompile(`\bmutation\b`)
)

func isGraphQLQuery(r vendorsim.Request) bool {
	var body struct{ Query string }
	path, _, _ := strings.Cut(strings.ToLower(r.Target), "?")
	return strings.Contains(path, "graphql") && DecodeJSON(string(r.Body), &body) &&
		graphQLQuery.MatchString(body.Query) && !graphQLMutation.MatchString(body.Query)
}
