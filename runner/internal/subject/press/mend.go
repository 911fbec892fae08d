package press

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"msp-verify/internal/apispec"
	"msp-verify/runner/internal/subject/surface"
)

var (
	namedArgument = regexp.MustCompile(`--([a-z][\w-]*)|["'` + "`" + `]([a-zA-Z][\w-]*)["'` + "`" + `]`)
	namedChoice   = regexp.MustCompile(`(?i)(?:\bvalid(?: \w+)?(?: are|:)|\bone of:?|\bids:|\bchoose from:?|\b(?:available|known)(?: \w+)?:)\s*["'\[]*([\w./:-]*\w)|must be (\w+)(?:,| or )`)
	// namesFile is for the arguments that would send a command to other files than its usual ones.
	namesFile  = regexp.MustCompile(`db|file|path|dir|config|out`)
	missingKey = regexp.MustCompile(`(?i)\bno "?(\w{1,40})[":]* (?:block|section|key|field)|\bmissing (?:\w+ )?(?:block|section|key|field):? "?(\w{1,40})`)
	confirms   = regexp.MustCompile(`(?i)confirm|^yes$|force|approv|acknowledg|consent|sure`)
	notFound   = regexp.MustCompile(`(?i)\b(unknown|not (found|in|registered)|no such|no \w+ (\w+ )*(named|for|with|matches))\b`)
	wantsFile  = regexp.MustCompile(`(?i)\b(path|file)\b`)

	// hints are the values that the words of a refusal suggest.
	hints = []struct {
		words *regexp.Regexp
		value string
	}{
		{regexp.MustCompile(`SELECT`), "SELECT 1"},
		{regexp.MustCompile(`(?i): decoding|\bparse \S+:`), surface.KeyedFile("1")},
		{regexp.MustCompile(`(?i)\bimage/|\bpng\b`), surface.ImageFile},
		{regexp.MustCompile(`\bJSON\b|-json\b`), "{}"},
		{regexp.MustCompile(`\bUR[IL]\b`), "https://" + apispec.Domain + "/1"},
		{regexp.MustCompile(`(?i)expected \S+=`), "1.name=1"},
		{regexp.MustCompile(`(?i)invalid (\w+ )?id\b|\b(integer|number|numeric)\b`), "1"},
	}
)

// Mender changes the refused calls of one tool as the tool's own words suggest, and never the same way twice.
type Mender struct {
	Tool surface.Tool
	// Own are the arguments that the tool does not share with most others, and that have no default.
	Own   []string
	tried map[[2]string]bool
}

// Mend reports whether it has anything left to try. known are values that name something which exists, the likeliest first.
func (m *Mender) Mend(r surface.Route, refusal string, known []string) (surface.Route, bool) {
	if m.tried == nil {
		m.tried = map[[2]string]bool{}
	}
	r.Arguments = maps.Clone(r.Arguments)
	mended := m.addNamed(r, refusal) || m.replace(r, refusal, known) || m.addOwn(r, refusal)
	if !r.ByID {
		r.Picks, _ = r.Arguments[mirrorWords].(string)
	}
	return r, mended
}

var goesAhead = regexp.MustCompile(`(?i)^(execute|apply|commit|write|save)$`)

// GoAhead turns on each switch without which an argument may do nothing: one that ends a preview, and one that begins its name, as receipt does receipt-file.
func GoAhead(tool surface.Tool, r surface.Route, argument string) surface.Route {
	for name, takes := range tool.Schema.Properties {
		begins := strings.HasPrefix(surface.Spelling(argument), surface.Spelling(name)+"_")
		if takes.Kind() == apispec.Boolean && (begins || goesAhead.MatchString(name) || confirms.MatchString(name)) {
			r.Arguments = r.Arguments.With(name, true)
		}
	}
	return r
}

// Accompany suits the other arguments of a route to one that was refused beside them. It leaves out an optional
// one that the refusal names or that shares a word with it, as notes does with notes-file. Else it adds one that the refusal asks for.
func Accompany(tool surface.Tool, r surface.Route, argument, refusal string) (suited surface.Route, differs bool) {
	before, words := len(r.Arguments), apispec.Words(argument)
	r.Arguments = maps.Clone(r.Arguments)
	maps.DeleteFunc(r.Arguments, func(name string, _ any) bool {
		optional := name != argument && name != r.Confirm && name != mirrorWords && !slices.Contains(tool.Schema.Required, name)
		return optional && (mentions(refusal, name) || slices.ContainsFunc(apispec.Words(name), func(word string) bool { return slices.Contains(words, word) }))
	})
	if len(r.Arguments) < before {
		return r, true
	}
	if _, given := r.Arguments[argument]; !given {
		r.Arguments[argument] = nil
	}
	return r, (&Mender{Tool: tool}).addNamed(r, refusal)
}

// replace gives another value to a text that we made up and that the refusal is about.
func (m *Mender) replace(r surface.Route, refusal string, known []string) bool {
	var suggested []string
	if choice := namedChoice.FindStringSubmatch(refusal); choice != nil {
		suggested = append(suggested, choice[1]+choice[2])
	}
	if key := missingKey.FindStringSubmatch(refusal); key != nil {
		suggested = append(suggested, surface.KeyedFile(key[1]+key[2]))
	}
	for _, hint := range hints {
		if hint.words.MatchString(refusal) {
			suggested = append(suggested, hint.value)
		}
	}
	if !notFound.MatchString(refusal) {
		known = nil
	}
	// Several may hold the same placeholder, so one that the refusal names comes first.
	names := slices.Sorted(maps.Keys(r.Arguments))
	slices.SortStableFunc(names, func(a, b string) int { return surface.FalseFirst(!mentions(refusal, a), !mentions(refusal, b)) })
	for _, onlyQuoted := range []bool{true, false} {
		for _, name := range names {
			text, _ := r.Arguments[name].(string)
			// The words of a command are one text, of which the last is ours.
			start := 0
			if name == mirrorWords {
				start = strings.LastIndex(text, " ") + 1
			}
			old, values := text[start:], suggested
			if old != surface.PlaceholderFor(name, nil) && old != surface.PathProbe && !m.tried[[2]string{name, old}] || onlyQuoted && !mentions(refusal, old) && !mentions(refusal, name) {
				continue
			}
			if onlyQuoted && mentions(refusal, old) && !namesFile.MatchString(name) {
				values = slices.Concat(suggested, known)
			}
			if i := slices.IndexFunc(values, func(value string) bool { return !m.tried[[2]string{name, value}] }); i >= 0 {
				r.Arguments[name], m.tried[[2]string{name, values[i]}] = text[:start]+values[i], true
				return true
			}
		}
	}
	return false
}

func mentions(text, word string) bool {
	return regexp.MustCompile(`(^|[^\w])` + regexp.QuoteMeta(word) + `($|[^\w])`).MatchString(text)
}

func (m *Mender) add(r surface.Route, name string) bool {
	_, given := r.Arguments[name]
	s := m.Tool.Schema.Properties[name]
	// A tool that may write could take any switch for a confirmation, and would then be blamed for writing.
	if given || s == nil || confirms.MatchString(name) || name == "help" || name == "stdin" || !r.ReadOnly && s.Kind() == apispec.Boolean {
		return false
	}
	if r.Arguments[name] = surface.PlaceholderFor(name, s); s.Kind() == apispec.Boolean {
		r.Arguments[name] = true
	}
	return true
}

func (m *Mender) addNamed(r surface.Route, refusal string) (added bool) {
	for _, match := range namedArgument.FindAllStringSubmatch(refusal, -1) {
		// Flags that are named with dashes are most often alternatives.
		if added = m.add(r, cmp.Or(match[1], match[2])) || added; added && match[1] != "" {
			break
		}
	}
	return added
}

// addOwn is for a refusal that names no flag. It adds an argument of which it has the word, or else one text at a time:
// a file's name if a file is wanted, and else any other.
func (m *Mender) addOwn(r surface.Route, refusal string) bool {
	return slices.ContainsFunc(m.Own, func(name string) bool { return mentions(refusal, name) && m.add(r, name) }) || slices.ContainsFunc(m.Own, func(name string) bool {
		return m.Tool.Schema.Property(name).Kind() == apispec.String && namesFile.MatchString(name) == wantsFile.MatchString(refusal) && m.add(r, name)
	})
}
