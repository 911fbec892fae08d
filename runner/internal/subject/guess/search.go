package guess

import (
	"fmt"
	"maps"
	"regexp"
	"slices"

	"msp-verify/internal/apispec"
	"msp-verify/runner/internal/subject"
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
	// stages starts with the one that is being tried.
	stages []stage
	tried  map[string]bool
}

// Outcome is what came of a call.
type Outcome struct {
	Refusal string
	// Invented says that the vendor had to guess its reply, and Wrote that this was to more than a GET.
	Invented, Wrote bool
	// Worked is for a call that only lacks the served records in its answer. Another reply may mend that.
	Worked bool
}

// stage is a way to choose the arguments: from the descriptions' examples, every one of them, and with a path for those that name one.
type stage struct {
	examples, all bool
	path          string
}

const newPath = subject.OwnFolderMark + "/probe-new"

var (
	stages       = []stage{{}, {examples: true}, {all: true}, {examples: true, all: true}}
	folderStages = []stage{{path: subject.OwnFile}, {path: subject.OwnFolderMark}, {path: newPath}}
	namesPath    = regexp.MustCompile(`(?i)(path|file|filename|dir|directory|folder|root|source|src)s?$`)
	namesTarget  = regexp.MustCompile(`(?i)^(dest|dst|target|output|new|to$)`)
)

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
	for len(s.stages) > 1 && !last.Invented {
		s.stages = s.stages[1:]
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
	arguments, stage := surface.Arguments{}, s.stages[0]
	for name, value := range values(s.tool, stage.all) {
		takes, named := s.tool.Schema.Property(name), slices.Contains(s.added, name)
		switch isSwitch := takes.Kind() == apispec.Boolean; {
		case isSwitch && (goesAhead.MatchString(name) || holdsBack.MatchString(name)):
			arguments[name] = goesAhead.MatchString(name)
		case !named && !slices.Contains(s.tool.Schema.Required, name) && (!stage.all || isSwitch):
		case stage.path != "" && namesTarget.MatchString(name):
			arguments[name], _ = surface.Retext(value, func(string) string { return newPath + "-" + s.tool.Name })
		case stage.path != "" && namesPath.MatchString(name):
			arguments[name], _ = surface.Retext(value, func(string) string { return stage.path })
		case stage.examples && takes.FreeText() && exampleIn(s.tool.Description(name)) != "":
			arguments[name] = exampleIn(s.tool.Description(name))
		default:
			arguments[name] = value
		}
	}
	maps.Copy(arguments, s.fixed)
	return arguments
}
