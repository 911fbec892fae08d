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

// Topic is what a request is about, in the words of its path.
type Topic struct {
	// Request is its method and its path, with no id in it.
	Request string
	// Kind is the records', and Detail what else the path says, such as "close" or "icon".
	Kind, Detail string
	// verb is a last word, such as "list" or "new", that says no more than a method could.
	verb string
}

var (
	// looksLikeID holds for the harness's values and the simulator's, and for no name such as v2 or oauth2.
	looksLikeID = regexp.MustCompile(`^\d|\d\d|\d.*[a-z].*\d|%|^probe|^[A-Z]\d`)
	plainVerbs  = strings.Fields("get list query search find all info create add new update edit set delete remove")
	noKind      = regexp.MustCompile(`(?i)^(api|rest|v\d[\w.]*|relationships|@\w+)$|\{`)
)

// TopicOf takes the path of the operation, if that is known, and else leaves out what the arguments or a reply gave.
func TopicOf(r vendorsim.Request, known *Operation, given Arguments) Topic {
	parts := apispec.Segments(r.Target)
	// One that was learnt from a call has that call's values in it.
	if known != nil && !strings.Contains(known.Path, "/probe") {
		parts = known.segments()
	} else {
		var values []string
		Retext(given, func(text string) string {
			values = append(values, text)
			return text
		})
		// A listed choice, such as "issues", may name the kind.
		for i, part := range parts {
			if !version.MatchString(part) && (looksLikeID.MatchString(part) || slices.Contains(values, part) && !apispec.Plural(part)) {
				parts[i] = "{id}"
			}
		}
	}
	t := Topic{Request: methodOf(r) + " /" + strings.Join(parts, "/")}
	parts = slices.DeleteFunc(parts, noKind.MatchString)
	if r.Call != "" || graphQL(r) != nil {
		t.Request, parts = t.Request+"#"+named(r), []string{named(r)}
	}
	if len(parts) == 0 {
		_, path, _ := strings.Cut(t.Request, " ")
		t.Kind = "whatever is at " + path
		return t
	}
	last := len(parts) - 1
	parts[last] = strings.TrimSuffix(parts[last], ".json")
	kind := 0
	for i, part := range parts {
		if apispec.Plural(part) {
			kind = i
		}
	}
	// A call such as chat.postMessage names both.
	if dot := strings.LastIndex(parts[last], "."); dot > 0 {
		parts, kind = []string{parts[last][:dot], parts[last][dot+1:]}, 0
	}
	if last = len(parts) - 1; last > kind && slices.Contains(plainVerbs, parts[last]) {
		t.verb, parts = parts[last], parts[:last]
	}
	t.Kind, t.Detail = parts[kind], strings.Join(parts[kind+1:], " ")
	return t
}

// Adds reports whether a change makes a record.
func (t Topic) Adds() bool {
	toCollection := strings.HasPrefix(t.Request, http.MethodPost) && strings.HasSuffix(t.Request, "/"+t.Kind) && apispec.Plural(t.Kind)
	return toCollection || t.begins("create", "add", "new")
}

// Replaces reports whether a change alters a record.
func (t Topic) Replaces() bool {
	return strings.HasPrefix(t.Request, http.MethodPut) || strings.HasPrefix(t.Request, http.MethodPatch) || t.begins("update", "edit", "set")
}

func (t Topic) begins(verbs ...string) bool {
	words := apispec.Words(cmp.Or(t.verb, t.Detail, t.Kind))
	return len(words) > 0 && slices.Contains(verbs, words[0])
}
