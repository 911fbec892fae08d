package clientconfig

import (
	"regexp"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
)

var (
	scriptFlag = regexp.MustCompile(`^-[a-z]{0,2}c$`)
	shellWord  = regexp.MustCompile(`(?:\$\{[^{}]*\}|[^\s"';&|]|"[^"]*"|'[^']*')+|&&|\|\||[;|\n]`)
	quotedPart = regexp.MustCompile(`"([^"]*)"|'([^']*)'`)
	operators  = []string{"&&", "||", ";", "|", "\n"}
)

func isShell(word string) bool {
	return slices.Contains([]string{"sh", "bash", "zsh", "dash"}, programName(word))
}

// split gives the words and operators of a command line. A backslash is kept, as Windows paths have them.
func split(line string) (words []string, ok bool) {
	if strings.TrimSpace(shellWord.ReplaceAllString(line, "")) != "" {
		return nil, false
	}
	for _, word := range shellWord.FindAllString(line, -1) {
		words = append(words, quotedPart.ReplaceAllString(word, "$1$2"))
	}
	return words, true
}

// script scrubs each command of a shell's -c argument. One with escapes or substitutions is replaced whole.
func (s *scrubber) script(line string) string {
	words, ok := split(line)
	if !ok || len(line) > longestValue || strings.ContainsAny(line, "\\`<>") || strings.Contains(line, "$(") {
		return secret
	}
	var scrubbed []string
	for len(words) > 0 {
		end := slices.IndexFunc(words, func(word string) bool { return slices.Contains(operators, word) })
		if end < 0 {
			end = len(words)
		}
		for _, word := range s.command(words[:end]) {
			// With its name in quotes, an assignment would be a command.
			if name, value, _ := strings.Cut(word, "="); assignment.MatchString(word) {
				scrubbed = append(scrubbed, name+"="+shellescape.Quote(value))
			} else {
				scrubbed = append(scrubbed, shellescape.Quote(word))
			}
		}
		if words = words[end:]; len(words) > 0 {
			scrubbed, words = append(scrubbed, words[0]), words[1:]
		}
	}
	return strings.Join(scrubbed, " ")
}
