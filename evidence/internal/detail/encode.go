package detail

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"

	"msp-verify/evidence/internal/compare"
)

// Encode lays the file out for a diff: sorted, and an entry a line.
func (f *File) Encode() []byte {
	var top, connectors []string
	if f.comment != nil {
		top = append(top, `"_comment": `+string(f.comment))
	}
	for _, slug := range slices.Sorted(maps.Keys(f.Connectors)) {
		connectors = append(connectors, quote(slug)+": "+block("{}", 2, f.Connectors[slug].lists()))
	}
	top = append(top, fmt.Sprintf(`"version": %d`, Version), `"connectors": `+block("{}", 1, connectors))
	return []byte(block("{}", 0, top) + "\n")
}

func (c *Connector) lists() []string {
	entries := map[string][]string{}
	add := func(list string, item compare.Item, more ...string) {
		fields := append([]string{field("feature", item.Feature), field("check", item.Check), field("about", item.About)}, more...)
		entries[list] = append(entries[list], "{"+strings.Join(slices.DeleteFunc(fields, func(f string) bool { return f == "" }), ", ")+"}")
	}
	for _, item := range compare.Sorted(c.Accepted) {
		entry, whole := c.Accepted[item], ""
		if entry.Whole {
			whole = `"whole": true`
		}
		add(AcceptedList, item, field("severity", string(entry.Severity)), field("shown_by", entry.ShownBy), whole)
	}
	for _, item := range compare.Sorted(c.Removed) {
		add(RemovedList, item, field("reason", c.Removed[item]))
	}
	for _, item := range compare.Sorted(c.Held) {
		add(HeldList, item)
	}
	var lists []string
	// The long list comes last, so that the two that need a review are next to the connector's name.
	for _, list := range []string{AcceptedList, RemovedList, HeldList} {
		if len(entries[list]) > 0 {
			lists = append(lists, quote(list)+": "+block("[]", 3, entries[list]))
		}
	}
	return lists
}

func block(brackets string, depth int, members []string) string {
	if len(members) == 0 {
		return brackets
	}
	indent := "\n" + strings.Repeat(" ", depth)
	return brackets[:1] + indent + " " + strings.Join(members, ","+indent+" ") + indent + brackets[1:]
}

func field(key, value string) string {
	if value == "" {
		return ""
	}
	return quote(key) + ": " + quote(value)
}

// quote escapes all that does not print, so that a connector's names cannot hide or reorder a line of the diff.
func quote(text string) string {
	var out strings.Builder
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			out.WriteString(`\` + string(r))
		case unicode.IsPrint(r):
			out.WriteRune(r)
		default:
			for _, unit := range utf16.AppendRune(nil, r) {
				fmt.Fprintf(&out, `\u%04x`, unit)
			}
		}
	}
	return `"` + out.String() + `"`
}
