package report

import (
	"fmt"
	"strings"

	"msp-verify/internal/term"
)

const moreInJSON = "and %d more; the JSON report has them all"

// first gives up to limit lines, and then one that counts the rest.
func first(lines []string, limit int) []string {
	if more := len(lines) - limit; more > 0 {
		return append(lines[:limit:limit], fmt.Sprintf(moreInJSON, more))
	}
	return lines
}

// line is foreign text as one harmless line of about limit characters at most.
func line(text string, limit int) string { return term.Line(term.Cut(text, limit)) }

// prose is line for sentences, which it cuts between words.
func prose(text string, limit int) string { return term.Line(term.Brief(text, limit)) }

// block is line for text that keeps its line breaks.
func block(text string, limit int) string { return term.Text(term.Cut(text, limit)) }

// The limits for names, such as slugs and versions, and for reasons.
const (
	nameLimit   = 80
	reasonLimit = 2000
)

// capital is for our own words, which are not empty.
func capital(text string) string { return strings.ToUpper(text[:1]) + text[1:] }
