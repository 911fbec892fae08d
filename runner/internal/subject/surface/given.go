package surface

import (
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"msp-verify/internal/apispec"
	"msp-verify/internal/payload"
	"msp-verify/vendorsim"
)

// Given is a text, a number or a boolean among a call's arguments, and where it should arrive.
type Given struct {
	Argument string
	In       apispec.Location
	payload.Leaf
	// Exact says that Key is known to be its name in the request.
	Exact bool `json:",omitempty"`
	// Guessed says that nothing places it: it may arrive anywhere, or be meant to stay with the tool.
	Guessed, Required bool `json:",omitempty"`
	// Default says that leaving it out means the same, and Whole that it is an integer, which has one spelling.
	Default, Whole bool `json:",omitempty"`
}

func (s Slot) expects(value any) (all []Given) {
	if s.Field.In == "" {
		return nil
	}
	for _, leaf := range payload.Of(s.Field.Name, value) {
		schema := s.schema()
		for name := range strings.FieldsFuncSeq(strings.TrimPrefix(leaf.Key, payload.Key(s.Field.Name)), func(r rune) bool { return r == '.' }) {
			if schema.Kind() == apispec.Array {
				schema = schema.Flat().Items
			}
			schema = schema.Property(name)
		}
		if schema.Kind() == apispec.Array {
			schema = schema.Flat().Items
		}
		// A file's name stands for its content.
		if schema.Flat().Format != "binary" {
			all = append(all, Given{
				Argument: s.Name, In: s.Field.In, Leaf: leaf, Exact: s.Exact, Guessed: s.Guessed, Required: s.Required,
				Default: schema.IsDefault(leaf.Text), Whole: schema.Kind() != apispec.Number,
			})
		}
	}
	return all
}

// Fate is what became of a value.
type Fate int

// The fates, from the best to the worst.
const (
	Arrived Fate = iota
	// Unseen is for a body that cannot be taken apart, and for a time, which has many spellings.
	Unseen
	// Respelt is an integer that came with an exponent or a fraction.
	Respelt
	Changed
	Misplaced
	Dropped
)

// Arrival is a value's fate. Seen is the text that came in its place, or the location at which it came.
type Arrival struct {
	Given
	Fate Fate
	Seen string
}

// Sent is a request, taken apart.
type Sent struct {
	Parts map[apispec.Location]payload.Leaves
	// Opaque says that the body is in no known form, or was not kept whole.
	Opaque bool
	body   string
}

// TakeApart names the values in the path after the endpoint's template, if the request is for that.
func TakeApart(r vendorsim.Request, e Endpoint) Sent {
	body, understood := payload.OfBody(r.Header.Get("Content-Type"), r.Body)
	// A body that calls itself JSON and is not holds nothing.
	understood = understood || strings.HasSuffix(strings.Split(r.Header.Get("Content-Type"), ";")[0], "/json")
	s := Sent{Opaque: !understood || len(r.Body) < r.BodyBytes, body: string(r.Body), Parts: map[apispec.Location]payload.Leaves{
		apispec.InQuery: payload.OfForm(payload.Query(r.Target)), apispec.InHeader: payload.OfForm(r.Header), apispec.InBody: body,
	}}
	template, segments := e.segments(), apispec.Segments(r.Target)
	for i := 1; i <= min(len(template), len(segments)); i++ {
		want := template[len(template)-i]
		got, _ := url.PathUnescape(segments[len(segments)-i]) // the simulator has refused any other
		if before, _, found := strings.Cut(want, "{"); found {
			got = strings.TrimSuffix(strings.TrimPrefix(got, before), want[strings.LastIndex(want, "}")+1:])
		}
		for _, name := range apispec.PathNames(want) {
			s.Parts[apispec.InPath] = append(s.Parts[apispec.InPath], payload.Leaf{Key: payload.Key(name), Text: got})
		}
	}
	return s
}

// Arrivals has the best fate of each given value among the requests that went to the route's endpoint. It is nil if none did.
func (r Route) Arrivals(requests []vendorsim.Request) (arrivals []Arrival) {
	for _, request := range requests {
		if r.Operation == nil || !r.Operation.Hit(request) {
			continue
		}
		sent := TakeApart(request, r.Operation.Endpoint)
		for i, g := range r.Given {
			switch a := sent.fate(g, r); {
			case i == len(arrivals):
				arrivals = append(arrivals, a)
			case a.Fate < arrivals[i].Fate:
				arrivals[i] = a
			}
		}
	}
	return arrivals
}

// Distinct reports whether the value is too long to be somewhere by chance, as a boolean or a small number could be.
func (g Given) Distinct() bool { return len(g.Text) > len("false") }

// IsIn reports whether the value is anywhere in a request's target or body.
func (g Given) IsIn(r vendorsim.Request) bool {
	target, _ := url.QueryUnescape(r.Target) // one that cannot be decoded shows nothing
	return strings.Contains(target, g.Text) || strings.Contains(string(r.Body), g.Text)
}

// mayBeSameTime holds for a time, unless what came in its place is plainly another day in any zone.
func mayBeSameTime(given, sent string) bool {
	day := func(text string) (time.Time, error) {
		return time.Parse(time.DateOnly, text[:min(len(text), len(time.DateOnly))])
	}
	want, isNoTime := day(given)
	got, isRespelt := day(sent)
	return isNoTime == nil && (isRespelt != nil || got.Sub(want).Abs() <= 24*time.Hour)
}

func (s Sent) fate(g Given, r Route) Arrival {
	here := s.Parts[g.In]
	if g.Guessed {
		here = slices.Concat(s.Parts[apispec.InQuery], s.Parts[apispec.InBody], s.Parts[apispec.InHeader])
	}
	// A segment with several parameters, and a parameter in a fixed query, cannot be told apart by name.
	if own := "{" + g.Key + "}"; g.In == apispec.InPath && !slices.ContainsFunc(r.Operation.segments(), func(part string) bool { return strings.Contains(part, own) && strings.Count(part, "{") == 1 }) {
		if slices.ContainsFunc(slices.Concat(here, s.Parts[apispec.InQuery]), func(l payload.Leaf) bool { return strings.Contains(l.Text, g.Text) }) {
			return Arrival{g, Arrived, ""}
		}
	}
	named := slices.DeleteFunc(slices.Clone(here), func(l payload.Leaf) bool { return !g.isNamed(l.Key) })
	// Under a name that is not known, it is enough that the value came and is no other argument's.
	renamed := func(l payload.Leaf) bool {
		return g.isIn(l.Text) && !slices.ContainsFunc(r.Given, func(other Given) bool { return other.isNamed(l.Key) && other.isIn(l.Text) })
	}
	switch {
	case slices.ContainsFunc(named, func(l payload.Leaf) bool { return g.isIn(l.Text) }), !g.Exact && len(named) == 0 && slices.ContainsFunc(here, renamed):
		return Arrival{g, Arrived, ""}
	case g.In == apispec.InBody && s.Opaque, len(named) > 0 && mayBeSameTime(g.Text, named[0].Text):
		if strings.Contains(s.body, g.Text) && g.Distinct() {
			return Arrival{g, Arrived, ""}
		}
		return Arrival{g, Unseen, ""}
	case len(named) > 0 && (Given{Leaf: g.Leaf}).isIn(named[0].Text):
		return Arrival{g, Respelt, named[0].Text}
	// A client may put an operator or a prefix before it. Brackets are how Go prints a list or a map.
	case len(named) > 0 && g.Distinct() && strings.Contains(named[0].Text, g.Text) && !strings.HasSuffix(named[0].Text, "]"):
		return Arrival{g, Unseen, ""}
	case len(named) > 0:
		return Arrival{g, Changed, named[0].Text}
	case g.Default:
		return Arrival{g, Arrived, ""}
	}
	for _, in := range []apispec.Location{apispec.InQuery, apispec.InBody, apispec.InHeader} {
		for _, l := range s.Parts[in] {
			if loose := (Given{Leaf: g.Leaf}); g.isIn(l.Text) && (loose.isNamed(l.Key) || g.Distinct() && renamed(l)) {
				return Arrival{g, Misplaced, l.Key + " in the " + string(in)}
			}
		}
	}
	return Arrival{g, Dropped, ""}
}

// isNamed lets the properties of an object in a query stand by themselves, as OpenAPI's default style has them.
func (g Given) isNamed(key string) bool {
	switch {
	case key == g.Key, g.In == apispec.InHeader && strings.EqualFold(key, g.Key), g.In == apispec.InQuery && g.Key == payload.Key(g.Argument)+"."+key:
		return true
	case g.Exact:
		return false
	}
	own := apispec.Plain(g.Key)
	for parts := strings.Split(key, "."); len(parts) > 0; parts = parts[1:] {
		if apispec.Plain(strings.Join(parts, "")) == own {
			return true
		}
	}
	return false
}

// isIn also finds an item in a joined list, and knows how forms spell booleans.
func (g Given) isIn(text string) bool {
	if truth, err := strconv.ParseBool(text); err == nil && (g.Text == "true" || g.Text == "false") {
		return strconv.FormatBool(truth) == g.Text
	}
	if got, err := strconv.ParseFloat(text, 64); err == nil && !g.Whole {
		want, err := strconv.ParseFloat(g.Text, 64)
		return err == nil && got == want
	}
	return text == g.Text || slices.ContainsFunc([]string{",", "|", " ", "\t", ";"}, func(joint string) bool {
		return strings.Contains(joint+text+joint, joint+g.Text+joint)
	})
}
