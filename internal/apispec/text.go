package apispec

import (
	"encoding/base64"
	"fmt"
	"regexp"
	"regexp/syntax"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Domain is where every made address lies. It can never resolve.
const Domain = "msp-verify.invalid"

// format is how a text of some format looks, and how to make the nth.
type format struct {
	shape *regexp.Regexp
	make  func(n int) string
}

func day(layout string) func(int) string {
	return func(n int) string {
		return time.Date(2024, 1, 2, 3, 4, 5, 0, time.UTC).AddDate(0, 0, -(n % 10000)).Format(layout)
	}
}

func numbered(layout string) func(int) string {
	return func(n int) string { return fmt.Sprintf(layout, n) }
}

var (
	address = format{regexp.MustCompile(`^[a-z][a-z0-9+.-]*:\S+$`), numbered("https://" + Domain + "/%d")}
	digits  = format{wholeNumber, strconv.Itoa}
	uuid    = format{regexp.MustCompile(`^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$`), numbered("00000000-0000-4000-8000-%012d")}

	formats = map[string]format{
		"date-time": {regexp.MustCompile(`^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)$`), day(time.RFC3339)},
		"date":      {regexp.MustCompile(`^\d{4}-\d\d-\d\d$`), day(time.DateOnly)},
		"time":      {regexp.MustCompile(`^\d\d:\d\d:\d\d`), day("15:04:05Z07:00")},
		"duration":  {regexp.MustCompile(`^P`), numbered("PT%dS")},
		"email":     {regexp.MustCompile(`^\S+@\S+\.\S+$`), numbered("user%d@" + Domain)},
		"hostname":  {regexp.MustCompile(`^[\w.-]+$`), numbered("host%d." + Domain)},
		"ipv4":      {regexp.MustCompile(`^\d+(\.\d+){3}$`), func(n int) string { return fmt.Sprintf("192.0.2.%d", 1+n%254) }},
		"ipv6":      {regexp.MustCompile(`^[0-9a-fA-F:]+$`), func(n int) string { return fmt.Sprintf("2001:db8::%x", n%0xffff) }},
		"byte":      {regexp.MustCompile(`^[A-Za-z0-9+/]*={0,2}$`), func(n int) string { return base64.StdEncoding.EncodeToString(fmt.Appendf(nil, "%012d", n)) }},
		"uuid":      uuid, "guid": uuid, "uri": address, "url": address, "uri-reference": {regexp.MustCompile(`^\S*$`), address.make},
		"int32": digits, "int64": digits, "uint64": digits, "snowflake": digits,
	}
)

var patterns sync.Map

// compiled is nil for no pattern, and for one that Go's syntax lacks.
func compiled(pattern string) *regexp.Regexp {
	if pattern == "" {
		return nil
	}
	known, found := patterns.Load(pattern)
	if !found {
		parsed, _ := regexp.Compile(pattern)
		known, _ = patterns.LoadOrStore(pattern, parsed)
	}
	return known.(*regexp.Regexp)
}

// maxText bounds a text that a pattern or a least length asks for.
const maxText = 4096

// matching makes the nth text that fits a pattern. Each open repetition runs so many times.
func matching(pattern string, n, repeats int) string {
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return ""
	}
	var text strings.Builder
	var write func(*syntax.Regexp)
	write = func(r *syntax.Regexp) {
		times := 1
		switch r.Op {
		case syntax.OpLiteral:
			text.WriteString(string(r.Rune))
		case syntax.OpCharClass, syntax.OpAnyChar, syntax.OpAnyCharNotNL:
			if choices := members(r); len(choices) > 0 {
				text.WriteRune(choices[n%len(choices)])
				n /= len(choices)
			}
		case syntax.OpAlternate:
			write(r.Sub[0])
			return
		case syntax.OpStar, syntax.OpPlus:
			times = repeats
		case syntax.OpRepeat:
			if times = max(r.Min, repeats); r.Max >= 0 {
				times = min(times, r.Max)
			}
		}
		for i := 0; i < times && text.Len() < maxText; i++ {
			for _, part := range r.Sub {
				write(part)
			}
		}
	}
	write(parsed)
	return text.String()
}

// members are the letters and digits of a class, or else one other character of it.
func members(class *syntax.Regexp) (found []rune) {
	for _, c := range "abcdefghijklmnopqrstuvwxyz1234567890ABCDEFGHIJKLMNOPQRSTUVWXYZ" {
		within := class.Op != syntax.OpCharClass
		for i := 0; i+1 < len(class.Rune); i += 2 {
			within = within || class.Rune[i] <= c && c <= class.Rune[i+1]
		}
		if within {
			found = append(found, c)
		}
	}
	if found == nil && len(class.Rune) > 0 {
		return class.Rune[len(class.Rune)-1:]
	}
	return found
}

// Text is the nth text that the schema allows. It is the first of the wishes that fits, if any does.
func (s *Schema) Text(n int, wishes ...string) string {
	s = s.Flat()
	if format, known := formats[s.Format]; known {
		wishes = append(wishes, format.make(n))
	}
	plain := strconv.Itoa(n)
	wishes = append(wishes, plain, plain+strings.Repeat("x", max(0, min(s.MinLength, maxText)-len(plain))))
	if s.MaxLength != nil && *s.MaxLength >= 0 && *s.MaxLength < len(plain) {
		wishes = append(wishes, plain[len(plain)-*s.MaxLength:])
	}
	for _, text := range wishes {
		if s.Allows(text) {
			return text
		}
	}
	for _, repeats := range []int{8, 1, min(s.MinLength, maxText), 0} {
		if text := matching(s.Pattern, n, repeats); s.Allows(text) {
			return text
		}
	}
	// The pattern may be beyond us, and the spec's own example still meet it.
	if example, isText := s.example().(string); isText {
		return example
	}
	return wishes[0]
}
