package guess

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"msp-verify/internal/apispec"
	"msp-verify/internal/pick"
	"msp-verify/runner/internal/subject/surface"
	"msp-verify/vendorsim"
)

// Search looks for arguments, and for a reply, with which a tool works.
type Search struct {
	// Route is the call to make next.
	Route surface.Route
	tool  surface.Tool
	// fixed are never changed, and added are the optional arguments that a refusal has named.
	fixed surface.Arguments
	added []string
	// stage counts the wider tries: with the descriptions' examples, with every argument, and with both.
	stage int
	tried map[string]bool
}

// Outcome is what came of a call.
type Outcome struct {
	Refusal string
	// Invented says that the vendor had to guess its reply, and Wrote that this was to more than a GET.
	Invented, Wrote bool
	// Worked is for a call that only lacks the served records in its answer. Another reply may mend that.
	Worked bool
}

const withExamples, withAll, lastStage = 1, 2, 3

var asksForArgument = regexp.MustCompile(`(?i)\b(missing|required|must (be )?(provide|specif|give))`)

// Next changes Route, and reports whether anything is left to try.
func (s *Search) Next(last Outcome) bool {
	s.tried[fmt.Sprint(s.Route.Arguments)] = true
	// An argument that is asked for by name is likelier to be the cause than the reply.
	if !last.Worked && (!last.Invented || asksForArgument.MatchString(last.Refusal)) && s.addNamed(last.Refusal) {
		return true
	}
	for guesses := vendorsim.Guesses(); last.Invented && s.Route.Guess+1 < len(guesses); {
		if s.Route.Guess++; guesses[s.Route.Guess].Status == 0 || last.Wrote && !last.Worked {
			return true
		}
	}
	if s.Route.Guess = 0; last.Worked {
		return false
	}
	if s.addNamed(last.Refusal) {
		return true
	}
	for s.stage < lastStage && !last.Invented {
		s.stage++
		if s.Route.Arguments = s.arguments(); !s.tried[fmt.Sprint(s.Route.Arguments)] {
			return true
		}
	}
	return false
}

// addNamed takes the first optional argument that the refusal names, since those that it lists are most often alternatives.
func (s *Search) addNamed(refusal string) bool {
	first, at := "", len(refusal)
	for _, name := range names(s.tool) {
		_, given := s.Route.Arguments[name]
		if found := regexp.MustCompile(`(?i)\b` + regexp.QuoteMeta(name) + `\b`).FindStringIndex(refusal); found != nil && found[0] < at && !given && !holdsBack.MatchString(name) {
			first, at = name, found[0]
		}
	}
	if first != "" {
		s.added = append(s.added, first)
		s.Route.Arguments = s.arguments()
	}
	return first != ""
}

func (s *Search) arguments() surface.Arguments {
	arguments := surface.Arguments{}
	for name, value := range values(s.tool, s.stage&withAll != 0) {
		takes, named := s.tool.Schema.Property(name), slices.Contains(s.added, name)
		switch isSwitch := takes.Kind() == apispec.Boolean; {
		case isSwitch && (goesAhead.MatchString(name) || holdsBack.MatchString(name)):
			arguments[name] = goesAhead.MatchString(name)
		case !named && !slices.Contains(s.tool.Schema.Required, name) && (s.stage&withAll == 0 || isSwitch):
		case s.stage&withExamples != 0 && takes.FreeText() && exampleIn(s.tool.Description(name)) != "":
			arguments[name] = exampleIn(s.tool.Description(name))
		default:
			arguments[name] = value
		}
	}
	maps.Copy(arguments, s.fixed)
	return arguments
}

// WithEachOption has a call for each argument that a route leaves out: a switch turned on, or one that lists its values with each of them.
func WithEachOption(tool surface.Tool, r surface.Route) (calls []surface.Route) {
	made := values(tool, false)
	for _, name := range names(tool) {
		options := []any{made[name]}
		if choices := tool.Schema.Properties[name].Choices(); len(choices) > 0 && !strings.HasPrefix(r.Choice, name+"=") {
			options = pick.First(choices, maxChoices)
		} else if _, given := r.Arguments[name]; given {
			continue
		}
		for _, option := range options {
			call := r
			call.Arguments = r.Arguments.With(name, option)
			calls = append(calls, call)
		}
	}
	return calls
}
