package apispec

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

var (
	placeholder = regexp.MustCompile(`\{([^{}]*)\}`)
	origin      = regexp.MustCompile(`^[a-z]+://[^/]*`)
)

// Segments splits a path, a template or a URL, and leaves out all that follows the path.
func Segments(path string) []string {
	if end := strings.IndexAny(path, "?#"); end >= 0 {
		path = path[:end]
	}
	return strings.FieldsFunc(origin.ReplaceAllString(path, ""), func(r rune) bool { return r == '/' })
}

// PathNames lists the parameters in a template.
func PathNames(template string) (names []string) {
	for _, match := range placeholder.FindAllStringSubmatch(template, -1) {
		names = append(names, match[1])
	}
	return names
}

// Shape is the same for templates that differ only in the names of their parameters.
func Shape(template string) string {
	return placeholder.ReplaceAllString(origin.ReplaceAllString(template, ""), "{}")
}

// template is an operation's path, made ready to match.
type template struct {
	*Operation
	segments []string
	// patterns has an entry for each segment that has a parameter.
	patterns map[int]*regexp.Regexp
	query    url.Values
	call     string
	// weight counts a literal segment for more than any number of others.
	weight int
}

// Match is the operation that a request is for.
type Match struct {
	*Operation
	// Base is what came before the operation's own path, and Segments are those of that path, as they were sent.
	Base     string
	Segments []string
	// Values are those of the path's parameters.
	Values map[string]string
}

func (a *API) buildIndex() {
	const literal = 100
	a.index = map[string][]*template{}
	for _, o := range a.Operations {
		t := &template{Operation: o, segments: Segments(o.Path), patterns: map[int]*regexp.Regexp{}}
		address, call, _ := strings.Cut(o.Path, "#")
		_, query, _ := strings.Cut(address, "?")
		t.query, _ = url.ParseQuery(query) // what is malformed is left out
		t.call, t.weight = call, literal*len(t.query)
		last := ""
		for i, segment := range t.segments {
			literals := placeholder.Split(segment, -1)
			if len(literals) == 1 {
				t.weight, last = t.weight+literal, segment
				continue
			}
			t.weight += 1 + len(strings.Join(literals, ""))
			for j := range literals {
				literals[j] = regexp.QuoteMeta(literals[j])
			}
			t.patterns[i] = compiled("(?s)^" + strings.Join(literals, "(.+?)") + "$")
		}
		a.index[last] = append(a.index[last], t)
	}
}

// Match finds the operation for a request below any base path, though one of Bases is preferred. call is the method that a JSON-RPC request names.
func (a *API) Match(method, target, call string) (best Match, found bool) {
	if a == nil {
		return best, false
	}
	a.indexed.Do(a.buildIndex)
	raw := Segments(target)
	decoded := make([]string, len(raw))
	for i, segment := range raw {
		text, _ := url.PathUnescape(segment)
		decoded[i] = cmp.Or(text, segment)
	}
	_, rawQuery, _ := strings.Cut(target, "?")
	query, _ := url.ParseQuery(rawQuery) // likewise
	heaviest := -1
	for _, key := range append(slices.Clone(decoded), "") {
		for _, t := range a.index[key] {
			skipped := len(raw) - len(t.segments)
			if t.Method != method || skipped < 0 || t.call != "" && call != "" && t.call != call {
				continue
			}
			base, weight := strings.Join(raw[:skipped], "/"), t.weight
			if a.HasBase(base) {
				weight += 1 << 20
			} else if key == "" {
				continue // it would fit any path at all
			}
			if values, fits := t.match(decoded[skipped:], query); fits && weight > heaviest {
				best, heaviest = Match{t.Operation, base, raw[skipped:], values}, weight
			}
		}
	}
	return best, heaviest >= 0
}

func (t *template) match(segments []string, query url.Values) (map[string]string, bool) {
	values := map[string]string{}
	for i, segment := range segments {
		pattern := t.patterns[i]
		if pattern == nil {
			if segment != t.segments[i] {
				return nil, false
			}
			continue
		}
		parts := pattern.FindStringSubmatch(segment)
		if parts == nil {
			return nil, false
		}
		for j, name := range PathNames(t.segments[i]) {
			values[name] = parts[j+1]
		}
	}
	for name, fixed := range t.query {
		if !placeholder.MatchString(fixed[0]) && !slices.Contains(query[name], fixed[0]) {
			return nil, false
		}
	}
	return values, true
}

// HasBase reports whether the operations are known to lie below that path. They may always lie at the root.
func (a *API) HasBase(base string) bool {
	got := Segments(base)
	return len(got) == 0 || slices.ContainsFunc(a.Bases, func(known string) bool {
		return slices.EqualFunc(Segments(known), got, func(want, got string) bool { return want == got || placeholder.MatchString(want) })
	})
}

// Find is the operation that a connector lists under that method and template, or nil.
func (a *API) Find(method, template string) *Operation {
	_, call, _ := strings.Cut(template, "#")
	m, found := a.Match(method, origin.ReplaceAllString(strings.TrimSuffix(template, "#"+call), ""), call)
	if !found {
		return nil
	}
	if Shape(strings.Join(m.Segments, "/")) != Shape(strings.Join(Segments(m.Path), "/")) || !a.HasBase(m.Base) && strings.Contains(m.Base, "{") {
		return nil
	}
	return m.Operation
}
