package apispec

import (
	"regexp"
	"strings"
)

var (
	nameWord = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+`)
	plural   = regexp.MustCompile(`^([a-z]+[^sui]s|people|children)$`)
)

// Words splits a name at its joints and capitals.
func Words(name string) []string {
	return strings.Fields(strings.ToLower(strings.Join(nameWord.FindAllString(name, -1), " ")))
}

// Plural reports whether a name ends in a plural, as that of a collection does.
func Plural(name string) bool {
	words := Words(name)
	return len(words) > 0 && plural.MatchString(words[len(words)-1])
}
