package api

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"msp-verify/internal/apispec"
	"msp-verify/internal/payload"
	"msp-verify/internal/term"
	"msp-verify/runner/internal/check/judge"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/subject/surface"
	"msp-verify/vendorsim"
)

// description holds the requests of ordinary calls against the spec.
func (s sweep) description() judge.Result {
	api := s.Subject.API
	if api == nil || api.Source == "" {
		return judge.Skip("there is no spec to hold the requests against; --spec or verify.yaml can name one").As("description")
	}
	t := s.tally("description", "operations were asked as "+api.Source+" describes them", "an operation of the spec, with its required parts, its types and no other parameter")
	calls := slices.DeleteFunc(s.own.Tries(observation.EveryArgument, observation.FewArguments, observation.LaterPages, observation.EveryPage, observation.OtherTools), func(c *call) bool { return c.Learnt })
	// The connector may put a base path of its own before every operation.
	bases := map[string]bool{}
	for _, c := range calls {
		for _, r := range c.Requests {
			if m, found := api.Match(r.Method, r.Target, r.Call); found && c.Operation != nil && m.Operation == api.Find(c.Operation.Method, c.Operation.Path) {
				bases[m.Base] = true
			}
		}
	}
	for _, c := range calls {
		for _, r := range c.Requests {
			m, found := api.Match(r.Method, r.Target, r.Call)
			canned := slices.ContainsFunc(s.Subject.Profile.Replies, func(reply vendorsim.Reply) bool { return vendorsim.MatchPath(reply.Path, r.Target) })
			switch name := s.operationName(r, c); {
			case r.Login:
			case found && m.InSpec && (bases[m.Base] || api.HasBase(m.Base)):
				t.Hold(m.String())
				if problems := s.departures(m, r, c); len(problems) > 0 {
					t.faultOf(m.String(), c, "%s sent %s: %s", what(c), m, term.Some(problems, 3))
				}
			// A tool that takes a path or a resource by name was given none that exists.
			case c.Operation == nil && slices.ContainsFunc(apispec.Segments(r.Target), func(segment string) bool { return fromArguments(c, segment) }):
			case api.LacksPaths || canned:
				t.Gap(name, "may be described elsewhere: in a part of the spec that cannot be read, or by verify.yaml")
			default:
				t.faultOf(name, c, "%s sent %s, which the spec does not have", what(c), name)
			}
		}
	}
	return t.result()
}

// operationName is the same in every run, for a request that the spec has no name for.
func (s sweep) operationName(r vendorsim.Request, c *call) string {
	if target := s.Target(r); target != nil && (c.Operation == nil || target.Path == c.Operation.Path) {
		return target.Method + " " + target.Path
	}
	return judge.Steady(strings.ReplaceAll(surface.Describe(r), s.own.Requests.Marker, "*"))
}

// departures lists how a request departs from its operation. What the caller's own arguments cause is left out.
func (s sweep) departures(m apispec.Match, r vendorsim.Request, c *call) (problems []string) {
	sent := surface.TakeApart(r, surface.Endpoint{})
	ours := func(text string) bool {
		_, isCursor := apispec.FindCursor(text)
		return isCursor || c.Operation == nil && fromArguments(c, text) || slices.ContainsFunc(c.Given, func(g surface.Given) bool { return g.Text == text && !g.Exact })
	}
	for _, p := range m.Params {
		text, there := sent.Parts[p.In].Get(p.Name)
		switch p.In {
		case apispec.InPath:
			text, there = m.Values[p.Name]
		case apispec.InHeader:
			text, there = r.Header.Get(p.Name), r.Header.Get(p.Name) != ""
		}
		switch {
		case there && !p.Schema.FitsText(text) && !ours(text):
			problems = append(problems, fmt.Sprintf("%s=%q is no %s", p.Name, s.Excerpt(text), p.Schema.Kind()))
		// OpenAPI has these three headers ignored, and a credential is for other features to judge.
		case there, !p.Required, p.In == apispec.InPath, p.Schema.Kind() == apispec.Object, p.Schema.Flat().Default != nil, s.Subject.API.IsSetting(p.Name),
			slices.Contains([]string{"accept", "content-type", "authorization"}, strings.ToLower(p.Name)):
		default:
			problems = append(problems, fmt.Sprintf("the required %s is not in the %s", p.Name, p.In))
		}
	}
	query := payload.Query(r.Target)
	for _, name := range slices.Sorted(maps.Keys(query)) {
		_, isCursor := apispec.FindCursor(query.Get(name))
		if !m.Partial && !isCursor && !s.Subject.API.IsSetting(name) && !takesParameter(m.Operation, name) && !fromArguments(c, name+"="+query.Get(name)) && len(s.Secrets.Find([]byte(query.Get(name)))) == 0 {
			problems = append(problems, fmt.Sprintf("the spec lists no parameter %s", s.Excerpt(name)))
		}
	}
	return append(problems, s.bodyDepartures(m, r, sent, ours)...)
}

// fromArguments reports whether a text is one of a call's arguments, or holds a placeholder.
func fromArguments(c *call, text string) bool {
	return strings.Contains(text, surface.TextProbe) || strings.Contains(text, surface.PathProbe) ||
		slices.ContainsFunc(payload.Of("", map[string]any(c.Arguments)), func(l payload.Leaf) bool { return l.Text == text })
}

func takesParameter(o *apispec.Operation, name string) bool {
	key, paging := payload.Key(name), o.Pages()
	_, fixed, _ := strings.Cut(o.Path, "?")
	return key == payload.Key(paging.Position) || key == payload.Key(paging.Size) || payload.Query("?"+fixed).Has(name) || slices.ContainsFunc(o.Params, func(p apispec.Param) bool {
		// An object's properties stand after its name or by themselves.
		object := p.Schema.Flat()
		inObject := object.Kind() == apispec.Object && (object.Properties[name] != nil || len(object.Properties) == 0)
		return p.In == apispec.InQuery && (key == payload.Key(p.Name) || strings.HasPrefix(key, payload.Key(p.Name)+".") && object.Kind() != apispec.String || inObject)
	})
}

func (s sweep) bodyDepartures(m apispec.Match, r vendorsim.Request, sent surface.Sent, ours func(string) bool) (problems []string) {
	if m.Body == nil || sent.Opaque {
		return nil
	}
	body, isJSON := payload.Decode(r.Body)
	if r.BodyBytes == 0 && !m.BodyRequired {
		return nil
	}
	if r.BodyBytes == 0 {
		return []string{"the required body is missing"}
	}
	if !isJSON {
		// A form has only texts, so only its names are judged.
		fields := map[string]any{}
		for _, l := range sent.Parts[apispec.InBody] {
			name, _, _ := strings.Cut(l.Key, ".")
			fields[name], fields[l.Key] = nil, nil
		}
		body = fields
	}
	for _, misfit := range m.Body.Misfits(body) {
		text, place := payload.Text(misfit.Value), s.Excerpt(cmp.Or(misfit.Path, "the body"))
		switch {
		case misfit.Missing:
			problems = append(problems, fmt.Sprintf("the required %s is not in the body", place))
		case !isJSON, ours(text), len(s.Secrets.Find([]byte(text))) > 0:
		case misfit.Unknown:
			problems = append(problems, fmt.Sprintf("the spec allows no %s in the body", place))
		default:
			problems = append(problems, fmt.Sprintf("%s is %s, and no %s", place, term.Head(s.Excerpt(quoted(misfit.Value)), 60), misfit.Wanted))
		}
	}
	return slices.Compact(problems)
}

func quoted(value any) string {
	if text, isText := value.(string); isText {
		return fmt.Sprintf("%q", text)
	}
	return payload.Text(value)
}
