package press

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"msp-verify/internal/apispec"
	"msp-verify/runner/internal/subject/surface"
)

var (
	namedArgument = regexp.MustCompile(`--([a-z][\w-]*)|["'` + "`" + `]([a-zA-Z][\w-]*)["'` + "`" + `]`)
	namedChoice   = regexp.MustCompile(`(?i)(?:\bvalid(?: \w+)?(?: are|:)|\bone of:?|\bids:|\bchoose from:?|\bavailable(?: \w+)?:)\s*["'\[]*([\w./:-]*\w)`)
	wantsNumber   = regexp.MustCompile(`(?i)invalid (\w+ )?id\b|\b(integer|number|numeric)\b`)
)

// Mend changes a refused call as the tool's own words suggest, and reports whether they suggest anything.
// id is that of a record which the vendor served, and command the one that the tool mirrors.
func Mend(tool surface.Tool, command surface.Command, r surface.Route, refusal, id string) (surface.Route, bool) {
	arguments := maps.Clone(r.Arguments)
	replace := func(with string) bool {
		for _, quoted := range []bool{true, false} {
			for _, name := range slices.Sorted(maps.Keys(arguments)) {
				text, _ := arguments[name].(string)
				for _, probe := range []string{surface.TextProbe, surface.PathProbe} {
					if strings.Contains(text, probe) && (!quoted || strings.Contains(refusal, probe)) {
						arguments[name] = strings.Replace(text, probe, with, 1)
						return true
					}
				}
			}
		}
		return false
	}
	add := func(name string) bool {
		_, given := arguments[name]
		s := tool.Schema.Properties[name]
		if given || s == nil || name == r.Confirm || name == "help" || name == "stdin" {
			return false
		}
		if arguments[name] = surface.PlaceholderFor(name, s); s.Kind() == apispec.Boolean {
			arguments[name] = true
		}
		return true
	}
	addNamed := func() (added bool) {
		for _, match := range namedArgument.FindAllStringSubmatch(refusal, -1) {
			// Flags that are named with dashes are most often alternatives.
			if added = add(cmp.Or(match[1], match[2])) || added; added && match[1] != "" {
				break
			}
		}
		return added
	}
	addOwn := func() (added bool) {
		for _, flag := range command.Flags {
			added = strings.HasPrefix(flag.Type, "string") && strings.Trim(flag.Default, "[]") == "" && !namesFile.MatchString(flag.Name) && add(flag.Name) || added
		}
		return added
	}
	choice, quotesProbe := namedChoice.FindStringSubmatch(refusal), strings.Contains(refusal, surface.TextProbe) || strings.Contains(refusal, surface.PathProbe)
	mended := choice != nil && replace(choice[1]) ||
		strings.Contains(refusal, "SELECT") && replace("SELECT 1") ||
		quotesProbe && wantsNumber.MatchString(refusal) && replace("1") ||
		quotesProbe && id != "" && replace(id) ||
		addNamed() || addOwn()
	if r.Arguments = arguments; !r.ByID {
		r.Picks, _ = arguments[mirrorWords].(string)
	}
	return r, mended
}

// namesFile is for the flags that would send a command to other files than its usual ones.
var namesFile = regexp.MustCompile(`db|file|path|dir|config|out`)
