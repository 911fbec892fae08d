package card

import (
	"fmt"
	"strings"

	"msp-verify/internal/pick"
	"msp-verify/internal/term"
)

// Text is a line.
type Text []Span

// Span is our own words, or if Foreign one line of the server's or a user's, which no format may take for markup.
type Span struct {
	Text            string
	Foreign, Strong bool
}

// The limits keep a card on a sheet or two: in characters, and in names of one list.
const (
	nameLimit, quoteLimit = 100, 220
	manyNames, fewNames   = 60, 8
)

// say puts each part in the place of a %s.
func say(words string, parts ...Text) (text Text) {
	for i, between := range strings.Split(words, "%s") {
		if text = append(text, Span{Text: between}); i < len(parts) {
			text = append(text, parts[i]...)
		}
	}
	return text
}

func quote(foreign string) Text {
	return Text{{Text: term.Line(term.Brief(strings.Join(strings.Fields(foreign), " "), quoteLimit)), Foreign: true}}
}

// names lists the first so many, and counts the rest.
func names(all []string, most int) (text Text) {
	for i, name := range pick.First(all, most) {
		if i > 0 {
			text = append(text, Span{Text: ", "})
		}
		text = append(text, Span{Text: term.Line(term.Cut(name, nameLimit)), Foreign: true})
	}
	if more := len(all) - most; more > 0 {
		text = append(text, Span{Text: fmt.Sprintf(" and %d more", more)})
	}
	return text
}

// listing is say with one list, or nothing if that is empty.
func listing(words string, all []string, most int) Text {
	if len(all) == 0 {
		return nil
	}
	return say(words, names(all, most))
}

// row leaves out the lines that are nothing.
func row(label, tone string, lines ...Text) Row {
	return Row{label, tone, pick.Only(lines, func(line Text) bool { return line != nil })}
}

// filled leaves out the rows that have no line.
func filled(rows ...Row) []Row {
	return pick.Only(rows, func(r Row) bool { return len(r.Lines) > 0 })
}

func warnIf(is bool) string {
	if is {
		return Warn
	}
	return ""
}
