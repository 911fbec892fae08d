// Package guess finds calls that work for the tools of a standalone server, of which only the schemas and the descriptions are known.
// It is the half of that adapter that works inside a box.
package guess

import (
	"maps"
	"reflect"
	"regexp"
	"slices"

	"msp-verify/internal/apispec"
	"msp-verify/internal/payload"
	"msp-verify/internal/pick"
	"msp-verify/runner/internal/subject/surface"
)

// maxChoices bounds the calls of a tool that does one of several things.
const maxChoices = 30

var (
	selector = regexp.MustCompile(`(?i)^(method|action|operation|op|command|mode)$`)
	// goesAhead and holdsBack are the switches without which, and with which, a tool only rehearses.
	goesAhead = regexp.MustCompile(`(?i)^(confirm\w*|yes|execute|apply)$`)
	holdsBack = regexp.MustCompile(`(?i)^(dry.?run|preview|validate.?only)$`)
)

// Searches has one for each thing that the tool does. given are the arguments from verify.yaml, and hasFolder says that the server has one to work in.
func Searches(tool surface.Tool, given surface.Arguments, hasFolder bool) (all []*Search) {
	start := func(fixed surface.Arguments, choice string) {
		s := &Search{tool: tool, fixed: fixed, tried: map[string]bool{}, stages: stages}
		if hasFolder {
			s.stages = slices.Concat(stages, folderStages)
		}
		s.Route = surface.Route{Tool: tool.Name, ReadOnly: tool.ReadOnly, Additive: tool.Additive, Choice: choice, Arguments: s.arguments()}
		all = append(all, s)
	}
	for _, name := range names(tool) {
		choices := tool.Schema.Properties[name].Choices()
		if len(choices) == 0 && slices.Contains(tool.Schema.Required, name) {
			choices = pick.Only(quotedIn(tool.Description(name)), func(word any) bool { return !tool.Takes(payload.Text(word)) })
		}
		if _, settled := given[name]; settled || !selector.MatchString(name) || len(choices) < 2 {
			continue
		}
		for _, choice := range pick.First(choices, maxChoices) {
			start(given.With(name, choice), name+"="+payload.Text(choice))
		}
		return all
	}
	start(given, "")
	return all
}

var quoted = regexp.MustCompile("['\"`]([a-z][a-z_-]{1,39})['\"`]")

// quotedIn finds the choices that only a description lists.
func quotedIn(text string) (words []any) {
	for _, match := range quoted.FindAllStringSubmatch(text, -1) {
		if !slices.Contains(words, any(match[1])) {
			words = append(words, match[1])
		}
	}
	return words
}

func names(tool surface.Tool) []string { return slices.Sorted(maps.Keys(tool.Schema.Properties)) }

// values has an ordinary one for each of the tool's arguments: whole, or with only what an object requires.
func values(tool surface.Tool, whole bool) surface.Values {
	var form surface.Form
	for _, name := range slices.Concat(names(tool), pick.Only(tool.Schema.Required, func(name string) bool { return !tool.Takes(name) })) {
		form.Slots = append(form.Slots, surface.Slot{Name: name, Takes: tool.Schema.Properties[name], Required: true, Field: apispec.Field{Param: apispec.Param{Name: name, In: apispec.InBody}}})
	}
	all := form.Values()
	if !whole {
		all = form.Required(all)
	}
	for name, value := range all {
		all[name], _ = surface.Retext(value, harmless)
	}
	return all
}

var address = regexp.MustCompile(`^(\w+://)[^/]+|^()[\w.-]+\.(com|org|net|io|dev|ai|co)\b`)

// harmless moves an example's address to the simulator's own domain. The host that it named would look like one that the server asked for by itself.
func harmless(text string) string { return address.ReplaceAllString(text, "${1}"+apispec.Domain) }

// example finds the first in a description, such as "e.g. 'C123'" or "in the format 1234.5678".
var example = regexp.MustCompile(`(?i)(?:\be\.g\.|\bexamples?\b|\bsuch as|\bone of|\b(?:allowed|valid|possible) values|\bformat)[\s:,(]*(?:are |is )?` +
	`(?:['"` + "`" + `]([^'"` + "`" + `]{1,80})['"` + "`" + `]|([\w#@][\w#@:/.+-]*\w))`)

func exampleIn(text string) string {
	match := append(example.FindStringSubmatch(text), "", "", "")
	return harmless(match[1] + match[2])
}

// Blank gives a route placeholders for the values that were made up, so that others may take their places.
func Blank(tool surface.Tool, r surface.Route, given surface.Arguments) surface.Route {
	r.Arguments = maps.Clone(r.Arguments)
	made := values(tool, false)
	for name, value := range r.Arguments {
		if _, settled := given[name]; !settled && !tool.Schema.Property(name).Fixed() && reflect.DeepEqual(value, made[name]) {
			r.Arguments[name] = surface.PlaceholderFor(name, tool.Schema.Property(name).Flat())
		}
	}
	return r
}
