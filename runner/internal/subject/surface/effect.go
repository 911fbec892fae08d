package surface

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"msp-verify/internal/apispec"
	"msp-verify/runner/internal/subject"
)

// Effect is what an operation does to the vendor.
type Effect string

// Unclear is for a POST that neither a label nor its name speaks for.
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
	// actionWords make a write of a POST whose label is withheld.
	actionWords = slices.Concat(writingWords, orderingWords, strings.Fields(`
		accept acknowledge activate apply archive attach ban block clone close complete copy deactivate deploy destroy detach
		dismiss drop exec flush interrupt unload execute grant import insert install invite isolate kill link lock merge new patch pause pay post publish put
		refund register reject reopen replace reply resolve restore resume rotate run schedule submit subscribe suspend
		terminate transfer trigger unassign uninstall unlock unsubscribe upgrade upload void write`))
)

func speaksOf(name string, vocabulary []string) bool {
	return slices.ContainsFunc(apispec.Words(name), func(word string) bool { return slices.Contains(vocabulary, word) })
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

// effect believes a label unless the method or the name belies it.
func (o Operation) effect() Effect {
	call := cmp.Or(lastPart(o.Call()), o.fixedQuery().Get("method"))
	verb := cmp.Or(call, o.Verb(), o.Listed[strings.LastIndex(o.Listed, "_")+1:])
	place := cmp.Or(call, lastSegment(o.segments()))
	reads, writes := speaksOf(verb, readingWords), speaksOf(verb, writingWords)
	if words := apispec.Words(verb); reads && o.Method == http.MethodPost && !o.Command.ReadOnly {
		reads = !slices.Contains(orderingWords, words[0])
	}
	switch {
	case !SafeMethod(o.Method) && o.Method != http.MethodPost:
		return Write
	// Every GET is labelled unless someone knew better, so its name does not count against that.
	case SafeMethod(o.Method) && o.Withheld:
		return Write
	case reads && !writes:
		return Read
	case o.Withheld && (speaksOf(verb, actionWords) || speaksOf(place, actionWords)):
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

// settledEffect is what the profile says of an endpoint. The names of path parameters do not matter.
func settledEffect(settled []subject.Settled, e Endpoint) (Effect, bool) {
	for _, s := range settled {
		if s.Method == e.Method && apispec.Shape(s.Path) == apispec.Shape(e.Path) {
			return map[bool]Effect{true: Write, false: Read}[s.Writes], true
		}
	}
	return "", false
}
