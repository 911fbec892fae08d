package invented

import (
	"encoding/json"
	"regexp"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"

	"msp-verify/internal/apispec"
)

// maxTokens bounds a query, and maxFields a reply to fragments that repeat each other.
const maxTokens, maxFields = 20_000, 5000

// graphQL gives each selected field a value of the type that its name suggests.
func (m maker) graphQL() (data object, isGraphQL bool) {
	var request struct{ Query string }
	if json.Unmarshal(m.Body, &request) != nil || !strings.Contains(request.Query, "{") {
		return nil, false
	}
	document, err := parser.ParseQueryWithTokenLimit(&ast.Source{Input: request.Query}, maxTokens)
	if err != nil || len(document.Operations) == 0 {
		return nil, false
	}
	data = object{}
	(&selector{maker: m, fragments: document.Fragments}).fill(data, document.Operations[0].SelectionSet)
	return data, true
}

type selector struct {
	maker
	fragments ast.FragmentDefinitionList
	made      int
}

func (s *selector) fill(into object, selections ast.SelectionSet) {
	for _, selection := range selections {
		if s.made++; s.made > maxFields {
			return
		}
		switch selection := selection.(type) {
		case *ast.InlineFragment:
			if into["__typename"] == s.Marker {
				into["__typename"] = selection.TypeCondition
			}
			s.fill(into, selection.SelectionSet)
		case *ast.FragmentSpread:
			if fragment := s.fragments.ForName(selection.Name); fragment != nil {
				s.fill(into, fragment.SelectionSet)
			}
		case *ast.Field:
			into[selection.Alias] = s.value(selection)
		}
	}
}

var (
	booleanField = regexp.MustCompile(`^((is|has|can|viewer(Can|Has|Did|Is))[A-Z]\w*|closed|locked|merged|public|private|archived|draft|deleted)$`)
	numberField  = regexp.MustCompile(`(?i)^number|(count|number|line|size|position|priority|total|index|score|additions|deletions|databaseId|duration)$`)
	timeField    = regexp.MustCompile(`[a-z](At|Date)$`)
	urlField     = regexp.MustCompile(`(?i)ur[li]$`)
)

func (s *selector) value(f *ast.Field) any {
	if f.SelectionSet != nil {
		inner := object{}
		s.fill(inner, f.SelectionSet)
		// A connection has its list inside.
		if apispec.Plural(f.Name) && inner["nodes"] == nil && inner["edges"] == nil && inner["totalCount"] == nil && inner["pageInfo"] == nil {
			return []object{inner}
		}
		return inner
	}
	switch {
	case f.Name == "success" || f.Name == "ok":
		return true
	case booleanField.MatchString(f.Name):
		return false
	case (numberField.MatchString(f.Name) || numberField.MatchString(f.Alias)) && !strings.HasPrefix(f.Name, "full"):
		return 1
	case timeField.MatchString(f.Name):
		return timestamp
	case urlField.MatchString(f.Name):
		return s.Origin + "/"
	}
	return s.Marker
}
