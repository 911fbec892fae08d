package guess

import (
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"msp-verify/internal/apispec"
	"msp-verify/internal/pick"
	"msp-verify/runner/internal/subject/surface"
)

// optionDepth is how many objects and lists may lie around an option.
const optionDepth = 3

// WithEachOption has a call for each argument that a route leaves out, and for each value that an argument lists, also inside an object or a list.
func WithEachOption(tool surface.Tool, r surface.Route) (calls []surface.Route) {
	// Only a call that leaves its yes out shows whether the tool waits for one.
	bare := r
	bare.Arguments = maps.Clone(r.Arguments)
	maps.DeleteFunc(bare.Arguments, func(name string, value any) bool {
		return saysYes(name, value) && !slices.Contains(tool.Schema.Required, name)
	})
	if len(bare.Arguments) < len(r.Arguments) {
		calls = append(calls, bare)
	}
	made, whole := values(tool, false), values(tool, true)
	for _, name := range names(tool) {
		value, given := r.Arguments[name]
		var options []any
		if !given {
			value, options = made[name], []any{made[name]}
		}
		if takes := tool.Schema.Properties[name]; !strings.HasPrefix(r.Choice, name+"=") {
			options = append(options, variants(takes, value, whole[name], optionDepth)...)
			if takes.FreeText() && selector.MatchString(name) {
				options = slices.Concat(options, quotedIn(tool.Description(name)), listedIn(tool.Description(name)))
			}
		}
		for i, option := range pick.First(options, maxChoices) {
			if call := r; !slices.ContainsFunc(options[:i], func(earlier any) bool { return reflect.DeepEqual(earlier, option) }) && (!given || !reflect.DeepEqual(value, option)) {
				call.Arguments = r.Arguments.With(name, option)
				calls = append(calls, call)
			}
		}
	}
	return calls
}

// SaysYes reports whether some argument tells a tool to go ahead.
func SaysYes(arguments surface.Arguments) bool {
	for name, value := range arguments {
		if saysYes(name, value) {
			return true
		}
	}
	return false
}

func saysYes(name string, value any) bool {
	return goesAhead.MatchString(name) && value == true || holdsBack.MatchString(name) && value == false
}

// variants are a value with one choice or one switch in it changed. whole is the value with all that it may hold.
func variants(takes *apispec.Schema, value, whole any, depth int) (all []any) {
	switch flat := takes.Flat(); {
	case flat.Fixed():
		return flat.Choices()
	case flat.Kind() == apispec.Boolean:
		return []any{true, false}
	case depth == 0:
	case flat.Kind() == apispec.Array:
		for _, item := range variants(flat.Items, first(value), first(whole), depth-1) {
			all = append(all, []any{item})
		}
	case flat.Kind() == apispec.Object:
		has, _ := value.(map[string]any)
		mayHave, _ := whole.(map[string]any)
		for _, name := range slices.Sorted(maps.Keys(flat.Properties)) {
			part, given := has[name]
			if !given {
				part = mayHave[name]
			}
			for _, option := range pick.First(variants(flat.Properties[name], part, mayHave[name], depth-1), maxChoices) {
				all = append(all, map[string]any(surface.Arguments(has).With(name, option)))
			}
			if len(all) > maxChoices {
				break
			}
		}
	}
	return all
}

func first(list any) any {
	if items, _ := list.([]any); len(items) > 0 {
		return items[0]
	}
	return nil
}

var (
	wordList = regexp.MustCompile(`\w+(\s*[,|/]\s*(or )?\w+| or \w+)+`)
	word     = regexp.MustCompile(`\w+`)
)

// listedIn finds choices that a description lists without quotes, as in "GET, POST or DELETE".
func listedIn(text string) (words []any) {
	for _, found := range word.FindAllString(strings.Join(wordList.FindAllString(text, -1), " "), -1) {
		if found != "or" {
			words = append(words, found)
		}
	}
	return words
}
