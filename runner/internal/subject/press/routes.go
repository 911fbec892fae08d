package press

import (
	"cmp"
	"slices"
	"strings"

	"msp-verify/runner/internal/subject"
	"msp-verify/runner/internal/subject/surface"
)

// The arguments that generated tools share.
const (
	endpointID = "endpoint_id"
	confirm    = "confirm"
	// parameters holds an endpoint's, for the gateway.
	parameters = "params"
	// mirrorWords are appended to a mirror tool's command.
	mirrorWords = "args"
	// wholeBody holds a body as JSON text, where the generator could not list its fields.
	wholeBody = "body_json"
)

// SettingsTool shows the server's settings.
const SettingsTool = "context"

// Gateway finds the endpoint tools. A typed tool can end the same way, so the real
// ones are known by taking endpoint_id, and the search tool by sharing their prefix.
func Gateway(tools surface.Tools) surface.Gateway {
	var unpaired surface.Gateway
	for _, ending := range []string{"_execute", "_read"} {
		for _, t := range tools {
			if api, found := strings.CutSuffix(t.Name, ending); found && t.Takes(endpointID) {
				g := gatewayOf(tools, api)
				if g.Search != "" {
					return g
				}
				unpaired = cmp.Or(unpaired, g)
			}
		}
	}
	return unpaired
}

func gatewayOf(tools surface.Tools, api string) surface.Gateway {
	search, _ := tools.Find(api + "_search")
	byID := func(ending string) surface.Tool {
		if t, _ := tools.Find(api + ending); t.Takes(endpointID) {
			return t
		}
		return surface.Tool{}
	}
	g := surface.Gateway{Search: search.Name, Get: byID("_get").Name, Execute: byID("_execute").Name}
	if read := byID("_read"); read.ReadOnly {
		g.Read = read.Name
	}
	return g
}

// StaysLocal holds for a read-only tool that never asks the vendor.
func StaysLocal(tool surface.Tool, g surface.Gateway) bool {
	describes := g.Search != "" && strings.HasSuffix(tool.Name, "_get")
	return tool.Name == "sql" || tool.Name == SettingsTool || describes
}

// Route is a call of the tool with these arguments.
func Route(tool surface.Tool, arguments surface.Arguments) surface.Route {
	r := surface.Route{Tool: tool.Name, ReadOnly: tool.ReadOnly, Arguments: arguments, Mirror: tool.Takes(mirrorWords), Previews: tool.Takes(confirm)}
	if i := slices.IndexFunc([]string{confirm, "yes"}, tool.Takes); i >= 0 {
		r.Confirm = []string{confirm, "yes"}[i]
	}
	r.Picks, r.ByID = arguments[endpointID].(string)
	r.Polls = tool.Name == "tail" && tool.ReadOnly
	return r
}

// Search asks the search tool for at most so many endpoints.
func Search(tool surface.Tool, words string, most int) surface.Route {
	return Route(tool, surface.Arguments{"query": words, "limit": most})
}

// ByID reaches an operation through one of the gateway's tools.
func ByID(tool surface.Tool, o *surface.Operation, catalogue []subject.Endpoint) surface.Route {
	r := Route(tool, surface.Arguments{endpointID: o.ID, parameters: o.Parameters(catalogue)})
	r.Operation = o
	return r
}

// Insist confirms a call of the gateway, whose tools may take confirm without declaring it.
func Insist(r surface.Route) surface.Route {
	r.Confirm = confirm
	return r.Saying(true)
}

// Typed has a route for each tool, with what it requires filled in and confirm left out.
func Typed(tools surface.Tools, operations []*surface.Operation, commands surface.Commands) (routes []surface.Route) {
	behind, mirrored := map[string]*surface.Operation{}, map[string]surface.Command{}
	// A tool is named after its catalogue entry, else its endpoint's id, else its command. The first operation of a name wins.
	for _, name := range []func(*surface.Operation) string{
		func(o *surface.Operation) string { return o.Command.Name() },
		func(o *surface.Operation) string { return o.ID },
		func(o *surface.Operation) string { return o.Listed },
	} {
		for _, o := range slices.Backward(operations) {
			behind[surface.Spelling(name(o))] = o
		}
	}
	delete(behind, "")
	for _, c := range commands {
		mirrored[surface.Spelling(c.Name())] = c
	}
	for _, tool := range tools {
		o, arguments := behind[surface.Spelling(tool.Name)], surface.Placeholders(&tool.Schema)
		delete(arguments, confirm)
		if arguments[wholeBody] == surface.TextProbe {
			arguments[wholeBody] = "{}"
		}
		if o != nil {
			for _, name := range o.PathNames() {
				if _, set := arguments[name]; !set && tool.Takes(name) {
					arguments[name] = surface.PlaceholderFor("", tool.Schema.Properties[name])
				}
			}
		}
		if c := mirrored[surface.Spelling(tool.Name)]; tool.Takes(mirrorWords) && wordsAfter(c, len(c.Words)) != "" {
			arguments[mirrorWords] = wordsAfter(c, len(c.Words))
		}
		r := Route(tool, arguments)
		r.Operation, r.ByID = o, false
		r.Picks, _ = arguments[mirrorWords].(string)
		routes = append(routes, r)
	}
	return routes
}

// Below has the routes to operations through the mirrors of their command groups.
// Such a tool passes on any argument as a flag, declared or not.
func Below(tools surface.Tools, operations []*surface.Operation, catalogue []subject.Endpoint) (routes []surface.Route) {
	groups := map[string]surface.Tool{}
	for _, tool := range tools {
		groups[surface.Spelling(tool.Name)] = tool
	}
	for _, o := range operations {
		for n := 1; n < len(o.Command.Words); n++ {
			if tool, mirrored := groups[surface.Spelling(strings.Join(o.Command.Words[:n], " "))]; mirrored {
				flags := o.Parameters(catalogue)
				for _, name := range o.PathNames() {
					delete(flags, name)
				}
				r := Route(tool, flags.With(mirrorWords, wordsAfter(o.Command, n)))
				r.Operation, r.Picks, r.ByID = o, wordsAfter(o.Command, n), false
				routes = append(routes, r)
			}
		}
	}
	return routes
}

// wordsAfter gives an optional argument a value where none is required, since "tail [resource]" needs one all the same.
func wordsAfter(c surface.Command, skipped int) string {
	if c.PathFlags = nil; c.Positionals == 0 && c.Optional {
		c.Positionals = 1
	}
	return strings.Join(c.Argv()[skipped:], " ")
}

// TakesWords holds for the argument whose words are appended to a mirror tool's command, and so mean something else in each.
func TakesWords(argument string) bool { return argument == mirrorWords }
