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
		field(label, g.Line(f, seenLimit))
		label = ""
	}
	field("", g.Rest(len(shown)))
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

// Name tells one of the group's findings from the others, with what its own words leave out.
func (g Group) Name(f Finding) string {
	name := term.Cut(f.Where(), 160)
	if !strings.Contains(f.Seen, f.About) {
		name += " / " + term.Cut(f.About, 160)
	}
	if f.Severity != g.Severity {
		name += " [" + f.Severity + "]"
	}
	return name
}

// Line is a finding's name and what was seen, which is cut after about limit characters.
func (g Group) Line(f Finding, limit int) string {
	return g.Name(f) + ": " + term.Brief(strings.ReplaceAll(f.Seen, "\n", " "), limit)
}

// Rest counts the findings after the first so many, and names where they were found if those do not.
func (g Group) Rest(shown int) string {
	if shown >= len(g.Findings) {
		return ""
	}
	where := func(f Finding) string { return term.Cut(f.Where(), 160) }
	text := fmt.Sprintf("and %d more", len(g.Findings)-shown)
	if places := Distinct(g.Findings, where)[len(Distinct(g.Findings[:shown], where)):]; len(places) > 0 {
		text += ", also in " + term.Some(places, 8)
	}
	return text
}
