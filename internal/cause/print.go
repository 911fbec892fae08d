package cause

import (
	"fmt"
	"strings"

	"msp-verify/internal/pick"
	"msp-verify/internal/term"
)

// linesShown bounds the findings of one cause on a terminal, and seenLimit the characters of each.
const (
	linesShown = 4
	seenLimit  = 400
)

// Terminal is the group as a few lines that are safe to print.
func (g Group) Terminal() string {
	var out strings.Builder
	field := func(label, text string) {
		if text != "" {
			fmt.Fprintf(&out, "  %-7s %s\n", label, term.Line(text))
		}
	}
	fmt.Fprintf(&out, "%s  %s\n", strings.ToUpper(g.Severity), term.Line(g.Title))
	shown, label := pick.First(g.Findings, linesShown), "seen:"
	for _, f := range shown {
		field(label, f.Line(seenLimit))
		label = ""
	}
	field("", Rest(g.Findings[len(shown):]))
	first := g.Findings[0]
	field("wanted:", term.Brief(first.Wanted, seenLimit))
	field("why:", g.Why)
	field("cure:", g.Advice())
	field("gate:", first.Gate)
	field("call:", first.Call)
	field("repeat:", first.Repeat)
	field("file:", first.File)
	return out.String()
}

// Line is where it was found and what was seen, which is cut after about limit characters.
func (f Finding) Line(limit int) string {
	return term.Cut(f.Where(), 160) + ": " + term.Brief(strings.ReplaceAll(f.Seen, "\n", " "), limit)
}

// Rest counts findings that are not shown, and names where they were found.
func Rest(findings []Finding) string {
	if len(findings) == 0 {
		return ""
	}
	places := Distinct(findings, func(f Finding) string { return term.Cut(f.Where(), 160) })
	return fmt.Sprintf("and %d more, in %s", len(findings), term.Some(places, 8))
}
