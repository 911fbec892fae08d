// Package term keeps foreign text short, and from acting on a terminal or a shell.
package term

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"al.essio.dev/pkg/shellescape"
)

// Line returns s as one line, with every control character written as an escape.
func Line(s string) string { return escape(s, "") }

// Text is Line for text that may keep its line breaks and tabs.
func Text(s string) string { return escape(s, "\n\t") }

// Command returns argv ready to paste into a shell.
func Command(argv ...string) string { return shellescape.QuoteCommand(argv) }

// Head returns the first n characters of s.
func Head(s string, n int) string {
	for i := range s {
		if n == 0 {
			return s[:i]
		}
		n--
	}
	return s
}

// Cut is Head, with an ellipsis where it cuts. It then copies, so that the whole can be freed.
func Cut(s string, n int) string {
	if head := Head(s, n); len(head) < len(s) {
		return head + "…"
	}
	return s
}

// Brief is Cut for prose: it cuts between words, unless that would lose more than half.
func Brief(s string, n int) string {
	head := Head(s, n)
	if space := strings.LastIndexByte(head, ' '); len(head) < len(s) && space > len(head)/2 {
		return head[:space] + " …"
	}
	return Cut(s, n)
}

// Plural counts things whose plural ends in s.
func Plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// Some names the first few of many things, and counts the rest.
func Some[T any](things []T, few int) string {
	var names []string
	for _, thing := range things[:min(len(things), few)] {
		names = append(names, fmt.Sprint(thing))
	}
	text := strings.Join(names, ", ")
	if more := len(things) - few; more > 0 {
		text += fmt.Sprintf(" and %d more", more)
	}
	return text
}

func escape(s, keep string) string {
	var out strings.Builder
	for _, r := range s {
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) && !strings.ContainsRune(keep, r) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
			continue
		}
		out.WriteRune(r)
	}
	return workflowCommand.ReplaceAllString(out.String(), `$1$3\$2$4`)
}

// workflowCommand is what a GitHub Actions log obeys: ##[ anywhere, and :: at a line's start.
var workflowCommand = regexp.MustCompile(`(?m)(##)(\[)|^(\s*:)(:)`)
