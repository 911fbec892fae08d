package surface

import (
	"cmp"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"msp-verify/internal/apispec"
	"msp-verify/internal/digest"
	"msp-verify/internal/payload"
)

// Flavour is a kind of values.
type Flavour int

const (
	// Ordinary values differ from each other and from the defaults, so that each can be traced.
	Ordinary Flavour = iota
	// Text needs escaping, Large has integers that a float spells with an exponent, and Zero has 0 and false.
	Text
	Large
	Zero
)

const (
	// hardText has %41, which a second decoding turns into a letter without an error. A header cannot hold the accent.
	hardText, accent = " a&b+c%41d", "é"
	// longID is an id that an agent may well pass as a number, and that %v spells as 1.234567e+06.
	longID = 1234567
	// requestDepth and requestBudget keep a body within what the simulator logs.
	requestDepth, requestBudget = 3, 40
)

// Values has an ordinary one for each slot that is required or that goes into the request.
func (f Form) Values() Values {
	values := Values{}
	for _, slot := range f.Slots {
		if slot.Field.In != "" || slot.Required {
			values[slot.Name] = f.make(slot, Ordinary, requestDepth)
		}
	}
	return values
}

// Vary gives values that are known to work the flavour, and reports whether that changes any.
func (f Form) Vary(working Values, flavour Flavour) (varied Values, changed bool) {
	varied = Values{}
	for _, slot := range f.Slots {
		value, given := working[slot.Name]
		if !given {
			continue
		}
		if varied[slot.Name] = value; slot.Field.In == "" || slot.Pages {
			continue
		}
		depth := requestDepth
		if !reflect.DeepEqual(value, f.make(slot, Ordinary, depth)) {
			depth = 0
		}
		varied[slot.Name] = f.make(slot, flavour, depth)
		changed = changed || !reflect.DeepEqual(varied[slot.Name], f.make(slot, Ordinary, depth))
	}
	return varied, changed
}

var (
	timeArgument = regexp.MustCompile(`(?i)(date|time|since|until|[_-]at|(created|updated|modified)_?(after|before)?)$|(?-i:[a-z]At)$`)
	urlArgument  = regexp.MustCompile(`(?i)(url|uri|href|link)s?$`)
)

func (f Form) make(slot Slot, flavour Flavour, depth int) any {
	if slot.Field.In == apispec.InPath {
		return f.pathValue(slot, flavour)
	}
	if slot.Field.In == "" && slot.schema().FreeText() {
		return PlaceholderFor(slot.Name, slot.Takes)
	}
	n := 2 + slices.IndexFunc(f.Slots, func(other Slot) bool { return other.Name == slot.Name })
	if slot.Pages {
		n = 2
	}
	maker := apispec.Maker{Depth: depth, Budget: requestBudget, ForRequest: true, Scalar: func(name string, s *apispec.Schema) any {
		n++
		if hard := hardValue(name, s, flavour, n, slot.Field.In != apispec.InHeader); hard != nil && s.Allows(hard) {
			return hard
		}
		return ordinary(name, s, n)
	}}
	return maker.Value(cmp.Or(slot.Field.Name, slot.Name), slot.schema())
}

func ordinary(name string, s *apispec.Schema, n int) any {
	format := ""
	switch kind, example := s.Kind(), s.GoodExample(); {
	case s.Fixed():
		choices := s.Choices()
		return choices[max(0, slices.IndexFunc(choices, func(choice any) bool { return !s.IsDefault(choice) && choice != "" && choice != 0.0 }))]
	case kind == apispec.Boolean:
		return !s.IsDefault(true)
	case example != nil && example != "" && example != 0.0 && !s.IsDefault(example):
		return example
	case kind == apispec.Integer || kind == apispec.Number:
		if s.IsDefault(s.Nearest(n)) {
			n++
		}
		return s.Nearest(n)
	case s.Flat().Format == "binary":
		return TextProbe
	case secretArgument.MatchString(name):
		return s.Text(n, digest.Bytes(fmt.Append(nil, name, n))[:20])
	case apispec.NamesID(name):
		return apispec.ID(s, longID+n)
	case !s.FreeText():
	case timeArgument.MatchString(name):
		format = "date-time"
	case urlArgument.MatchString(name):
		format = "uri"
	case strings.Contains(strings.ToLower(name), "email"):
		format = "email"
	}
	return s.Text(n, (&apispec.Schema{Format: format}).Text(n, fmt.Sprintf("probe%03d", n)))
}

// hardValue is nil where the flavour has none.
func hardValue(name string, s *apispec.Schema, flavour Flavour, n int, accented bool) any {
	switch kind := s.Kind(); {
	case s.Fixed():
	case flavour == Zero && kind == apispec.Boolean:
		return false
	case flavour == Zero && (kind == apispec.Integer || kind == apispec.Number):
		return 0
	case flavour == Large && kind == apispec.Integer:
		if large, _ := s.Nearest(apispec.MaxInteger).(int); large >= longID {
			return large
		}
	case flavour == Text && s.FreeText() && s.Flat().Format == "" && !timeArgument.MatchString(name) && !urlArgument.MatchString(name) && !secretArgument.MatchString(name):
		text := fmt.Sprint("probe", n, hardText)
		if accented {
			text += accent
		}
		if strings.Contains(strings.ToLower(name), "email") {
			return fmt.Sprintf("probe+%d@%s", n, apispec.Domain)
		}
		return text
	}
	return nil
}

// pathValue is the id of a record that the vendor serves at that place. A DELETE gets another than the rest.
func (f Form) pathValue(slot Slot, flavour Flavour) any {
	s := slot.schema()
	if flavour == Large && f.Route.ByID && s.FreeText() && slot.Takes == nil {
		return longID
	}
	if hard := hardValue(slot.Name, s, flavour, len(slot.Name), true); hard != nil && flavour != Zero && s.Allows(hard) {
		return hard
	}
	if example := s.GoodExample(); example != nil && example != "" && !apispec.NamesID(slot.Field.Name) {
		return example
	}
	var before []string
	template := f.Route.Operation.segments()
	for i, segment := range template {
		if strings.Contains(segment, "{"+slot.Field.Name+"}") {
			n := 1
			if f.Route.Operation.Method == "DELETE" && i == len(template)-1 {
				n = 3
			}
			return apispec.ID(s, apispec.CollectionOf(before).Number(n))
		}
		for _, other := range f.Slots {
			if name := "{" + other.Field.Name + "}"; other.Field.In == apispec.InPath && strings.Contains(segment, name) {
				segment = strings.ReplaceAll(segment, name, payload.Text(f.pathValue(other, Ordinary)))
			}
		}
		before = append(before, segment)
	}
	return apispec.ID(s, longID)
}
