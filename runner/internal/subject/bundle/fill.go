package bundle

import (
	"regexp"
	"strings"
)

var (
	optionReference = regexp.MustCompile(`\$\{user_config\.([^}]+)\}`)
	wholeOption     = regexp.MustCompile(`^` + optionReference.String() + `$`)
	userFolder      = regexp.MustCompile(`\$\{(HOME|DESKTOP|DOCUMENTS|DOWNLOADS)\}`)
	webAddress      = regexp.MustCompile(`^(--?[\w-]+=)?https?://[^/?#]*(/[^?#{}\s]*)?.*$`)
)

// filler replaces a manifest's ${references}. One that it does not know stays, as in a client.
type filler struct {
	options map[string]option
	dir     string
}

func (f filler) answer(key string) []string {
	o, declared := f.options[key]
	o.Required = o.Required || !declared
	return o.answer(key)
}

// fill reports whether every option in text has an answer.
func (f filler) fill(text string) (_ string, given bool) {
	given = true
	filled := optionReference.ReplaceAllStringFunc(text, func(reference string) string {
		values := f.answer(optionReference.FindStringSubmatch(reference)[1])
		given = given && len(values) > 0
		return strings.Join(values, ",")
	})
	if filled != text {
		filled = atVendor(filled)
	}
	return f.folders(filled), given
}

func (f filler) folders(text string) string {
	return strings.NewReplacer(dirname, f.dir, "${/}", "/", "${pathSeparator}", "/").Replace(userFolder.ReplaceAllLiteralString(text, folder))
}

// atVendor aims a web address, also one that is a flag's value, at the simulator.
func atVendor(text string) string {
	if parts := webAddress.FindStringSubmatch(text); parts != nil {
		return parts[1] + vendor + strings.TrimSuffix(parts[2], "/")
	}
	return text
}

func (f filler) variable(name, text string) (value string, given bool) {
	value, given = f.fill(text)
	key := wholeOption.FindStringSubmatch(text)
	isAddress := addressName.MatchString(name)
	switch {
	case key != nil && isAddress && !given:
		// Left out, it would aim the server at its real vendor.
		kind := f.options[key[1]].Type
		return "", kind == "string" || kind == ""
	case key != nil && (value == secret || value == vendor && isAddress && len(f.options[key[1]].Default) == 0):
		return "", true
	case isAddress:
		value = atVendor(value)
	}
	// An empty value would ask for a stand-in.
	return value, given && value != ""
}

func (f filler) arguments(args []string) (filled []string) {
	for i, arg := range args {
		value, given := f.fill(arg)
		key := wholeOption.FindStringSubmatch(arg)
		switch {
		case given && key != nil:
			for _, each := range f.answer(key[1]) {
				filled = append(filled, f.folders(atVendor(each)))
			}
		case given:
			filled = append(filled, value)
		case i > 0 && !strings.HasPrefix(arg, "-") && isBareFlag(args[i-1]):
			// The flag goes with its value.
			filled = filled[:len(filled)-1]
		}
	}
	return filled
}

func isBareFlag(arg string) bool {
	return strings.HasPrefix(arg, "-") && !strings.ContainsAny(arg, "=$")
}
