package feature

import (
	"cmp"
	"slices"
	"strings"

	"msp-verify/runner/internal/agent/drive"
	"msp-verify/runner/internal/limit"
	"msp-verify/runner/internal/subject/surface"
	"msp-verify/vendorsim"
)

const (
	// surveyQueries and surveyBytes keep the answers of search within what one stream may hold.
	surveyQueries = 1000
	surveyBytes   = limit.Output / 2
	// The limits to ask search for, with a single word and with an endpoint's name.
	broadSearch, narrowSearch = 100, 5
)

// survey is what a connector offers, found before any endpoint is called.
type survey struct {
	surface.Inventory
	tools   surface.Tools
	gateway surface.Gateway
	// serverBytes is the memory that one server holds.
	serverBytes int64
}

// surveyConnector keeps tools.json and endpoints.json. The check has a verdict only when there is nothing to go on with.
func surveyConnector(b *drive.Driver) (survey, Check) {
	if b.Connector.Slug == winRMSlug || !b.Connector.AimsAtSimulator() {
		return survey{}, skip("the connector cannot be aimed at the simulated vendor's API, so nothing was exercised")
	}
	s := b.Session("survey", drive.Setup{})
	defer s.Finish()
	client := s.StartMCP("survey")
	tools, check := listTools(b, client, "tools.json")
	if check.Verdict != "" {
		return survey{}, check
	}
	v := survey{tools: tools, gateway: tools.Gateway(), serverBytes: s.Resident()}
	agentContext := s.Run("agent-context", b.CLI(), "agent-context").Stdout
	v.Inventory = surface.NewInventory(nil, agentContext, b.Connector.Catalogue)
	if v.gateway.Search != "" {
		found, err := v.crawlSearch(b, client)
		if err != nil {
			return survey{}, unanswered(err).in(client.File())
		}
		v.Inventory = surface.NewInventory(found, agentContext, b.Connector.Catalogue)
	}
	b.KeepJSON("endpoints.json", v.Operations)
	return v, Check{}
}

// crawlSearch asks for common verbs, then for each known endpoint that is still missing, then for every word in what it has found.
func (v survey) crawlSearch(b *drive.Driver, client *drive.Client) ([]surface.Endpoint, error) {
	type query struct {
		words string
		// known is the endpoint to look for, if any.
		known *surface.Operation
	}
	var queue []query
	for _, word := range slices.Concat(writeQueries, []string{"post", "put", "patch", "list", "get"}) {
		queue = append(queue, query{words: word})
	}
	for _, o := range v.Operations {
		queue = append(queue, query{strings.Join(surface.NameWords(o.Name()), " "), o})
	}
	var found []surface.Endpoint
	ids, asked, answered := map[string]bool{}, map[string]bool{}, 0
	for ; len(queue) > 0; queue = queue[1:] {
		q, most := queue[0], broadSearch
		if asked[q.words] || q.known != nil && ids[q.known.ID] {
			continue
		}
		if len(asked) == surveyQueries || answered > surveyBytes {
			b.Note("search was asked %d times and no more, so an endpoint that only search knows may have been missed", len(asked))
			break
		}
		if q.known != nil {
			most = narrowSearch
		}
		call, err := client.Call("search", v.gateway.Search, surface.Arguments{"query": q.words, "limit": most})
		if err != nil {
			return nil, err
		}
		asked[q.words], answered = true, answered+len(call.Text)
		for _, e := range surface.ParseSearch(call.Text) {
			if !ids[e.ID] {
				ids[e.ID], found = true, append(found, e)
				for _, word := range surface.NameWords(e.ID) {
					queue = append(queue, query{words: word})
				}
			}
		}
	}
	return found, nil
}

// route is a tool call that is meant to reach an operation.
type route struct {
	tool      surface.Tool
	arguments surface.Arguments
	// operation is nil for a tool that stands for no single endpoint.
	operation *surface.Operation
}

func (r route) String() string {
	if id, byID := r.arguments["endpoint_id"].(string); byID && r.operation != nil {
		return r.tool.Name + " " + id
	}
	if words, given := r.arguments[surface.MirrorArguments].(string); given {
		return r.tool.Name + " " + words
	}
	return r.tool.Name
}

func (r route) with(name string, value any) route {
	r.arguments = r.arguments.With(name, value)
	return r
}

// confirmed says yes in the way that the tool asks for, if it asks.
func (r route) confirmed() route {
	for _, name := range []string{"confirm", "yes"} {
		if r.tool.Takes(name) {
			return r.with(name, true)
		}
	}
	return r
}

func (r route) does(effect surface.Effect) bool {
	return r.operation != nil && r.operation.Effect == effect
}

// through routes operations through one of the gateway's tools.
func (v survey) through(b *drive.Driver, name string, operations []*surface.Operation) []route {
	var routes []route
	tool, listed := v.tools.Find(name)
	for _, o := range operations {
		if listed && name != "" && o.ID != "" {
			routes = append(routes, route{tool, o.Arguments(b.Connector.Catalogue), o})
		}
	}
	return routes
}

// typedRoutes has a route for every tool outside the gateway. Those that stand for no endpoint come first, as they may be slow.
func (v survey) typedRoutes() []route {
	var routes []route
	for _, tool := range v.tools {
		if !v.gateway.Has(tool.Name) {
			routes = append(routes, route{tool, v.ToolArguments(tool), v.Behind(tool)})
		}
	}
	slices.SortStableFunc(routes, func(a, b route) int { return falseFirst(a.operation != nil, b.operation != nil) })
	return routes
}

// endpointReads has the profile's read, and then every way to a read endpoint, with the likeliest to work first.
func (v survey) endpointReads(b *drive.Driver) []route {
	routes := slices.Concat(
		v.through(b, cmp.Or(v.gateway.Read, v.gateway.Execute), v.With(surface.Read)),
		only(v.typedRoutes(), func(r route) bool { return r.does(surface.Read) }))
	slices.SortStableFunc(routes, func(a, b route) int {
		x, y := a.operation, b.operation
		return cmp.Or(falseFirst(x.Method != "GET", y.Method != "GET"), falseFirst(x.Public, y.Public), falseFirst(x.HasPathName(), y.HasPathName()))
	})
	if read := b.Connector.Profile.Read; read != nil {
		if tool, listed := v.tools.Find(read.Tool); listed {
			routes = slices.Insert(routes, 0, route{tool: tool, arguments: read.Arguments})
		}
	}
	return routes
}

// endpointWrites has every way to an endpoint that is known to write, unconfirmed.
func (v survey) endpointWrites(b *drive.Driver) []route {
	return slices.Concat(
		v.through(b, v.gateway.Execute, v.With(surface.Write)),
		only(v.typedRoutes(), func(r route) bool { return r.does(surface.Write) }))
}

// markedRecords makes the vendor serve the marker in the shape that most clients accept.
func markedRecords(b *drive.Driver) vendorsim.Behaviour {
	return vendorsim.Behaviour{Marker: b.StandIns.Marker, Envelope: cmp.Or(b.Connector.Profile.Envelope, vendorsim.EnvelopeAll)}
}

func only[T any](all []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(item T) bool { return !keep(item) })
}

func firstFew[T any](all []T, most int) []T { return all[:min(len(all), most)] }
