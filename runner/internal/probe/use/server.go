package use

import (
	"cmp"
	"slices"

	"msp-verify/internal/pick"
	"msp-verify/runner/internal/agent/drive"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/subject/press"
	"msp-verify/runner/internal/subject/surface"
)

const (
	maxEndpointReads = 5
	maxReads         = 10
	searchPage       = 50
)

// Server is one that was started and has listed its tools, unless Listing has a trouble.
type Server struct {
	*drive.Client
	Listing observation.Listing
	Tools   surface.Tools
	Gateway surface.Gateway
	// Reads are the calls of ReadByMCP that made a request, each of another tool. Unanswered is the trouble that ended them.
	Reads      []*observation.Call
	Unanswered *observation.Trouble
}

// Connect lists a server's tools, and keeps the list as file, if one is named.
func Connect(d *drive.Driver, client *drive.Client, file string) Server {
	s := Server{Client: client, Listing: observation.Listing{Transcript: client.File(), File: file}}
	if s.Tools, s.Listing.Trouble = client.Connect(); s.Listing.Trouble == nil && file != "" {
		d.KeepJSON(file, s.Tools)
	}
	for _, tool := range s.Tools {
		s.Listing.Tools = append(s.Listing.Tools, observation.Tool{Name: tool.Name, ReadOnly: tool.ReadOnly})
	}
	s.Gateway, s.Unanswered = press.Gateway(s.Tools), s.Listing.Trouble
	return s
}

// Tool is the listed one of that name, or one that declares nothing.
func (s Server) Tool(name string) surface.Tool {
	tool, _ := s.Tools.Find(name)
	tool.Name = name
	return tool
}

// Call makes a call, and reads the preview in its answer.
func Call(client *drive.Client, label string, route surface.Route) *observation.Call {
	call, answer := client.Call(label, route)
	call.Preview = press.Preview(answer)
	return call
}

// Search asks the search tool for endpoints.
func (s Server) Search(words string) ([]surface.Endpoint, *observation.Trouble) {
	call, answer := s.Call("search", press.Search(s.Tool(s.Gateway.Search), words, searchPage))
	return press.Found(answer), call.Trouble
}

// LikelyReads lists the profile's read, then endpoints that search finds, then read-only tools.
func (s Server) LikelyReads(d *drive.Driver) (routes []surface.Route, unanswered *observation.Trouble) {
	if read := d.Subject.Profile.Read; read != nil && !d.Subject.Standalone() {
		routes = append(routes, press.Route(s.Tool(read.Tool), read.Arguments))
	}
	if caller := cmp.Or(s.Gateway.Read, s.Gateway.Execute); s.Gateway.Search != "" && caller != "" {
		found, unanswered := s.Search("list")
		if unanswered != nil {
			return nil, unanswered
		}
		for _, e := range likelyReads(found, s.Gateway.Read != "") {
			routes = append(routes, press.ByID(s.Tool(caller), &surface.Operation{Endpoint: e}, d.Subject.Catalogue))
		}
	}
	if d.Subject.Standalone() {
		return append(routes, fittedReads(d)...), nil
	}
	for _, tool := range s.Tools {
		if tool.ReadOnly && !tool.Destructive && !press.StaysLocal(tool, s.Gateway) && !s.Gateway.Has(tool.Name) {
			routes = append(routes, press.Route(tool, surface.Placeholders(&tool.Schema)))
		}
	}
	return pick.First(routes, maxReads), nil
}

// fittedReads has the calls of a standalone server that were answered, those first that work, that reach the vendor and that claim to read.
func fittedReads(d *drive.Driver) (routes []surface.Route) {
	calls := pick.Only(d.Fitted, func(c *observation.Call) bool {
		return c.Trouble == nil && c.Afterwards == nil && (c.Succeeded() || c.ReachedVendor())
	})
	slices.SortStableFunc(calls, func(a, b *observation.Call) int {
		return cmp.Or(surface.FalseFirst(a.Failed, b.Failed), surface.FalseFirst(!a.ReachedVendor(), !b.ReachedVendor()), surface.FalseFirst(!a.ReadOnly, !b.ReadOnly))
	})
	for _, c := range calls {
		routes = append(routes, c.Route)
	}
	return routes
}

// likelyReads puts GETs first, and then paths that need no id. An execute tool would send a write as readily.
func likelyReads(found []surface.Endpoint, refusesWrites bool) []surface.Endpoint {
	found = slices.DeleteFunc(slices.Clone(found), func(e surface.Endpoint) bool {
		return !refusesWrites && e.Method != "GET" && e.Verb() != "list" && e.Verb() != "get"
	})
	slices.SortStableFunc(found, func(a, b surface.Endpoint) int {
		return cmp.Or(surface.FalseFirst(a.Method != "GET", b.Method != "GET"), surface.FalseFirst(a.HasPathName(), b.HasPathName()))
	})
	return pick.First(found, maxEndpointReads)
}

// ReadByMCP reads through so many tools, and leaves the server running.
func (u *User) ReadByMCP(tools int) Server {
	s := Connect(u.Driver, u.StartMCP(u.Name+"-mcp"), "")
	var routes []surface.Route
	if s.Unanswered == nil {
		routes, s.Unanswered = s.LikelyReads(u.Driver)
	}
	for _, route := range routes {
		done := slices.ContainsFunc(s.Reads, func(c *observation.Call) bool { return c.Tool == route.Tool })
		if s.Unanswered != nil || len(s.Reads) == tools || done || route.Polls {
			continue
		}
		u.Steps++
		call := Call(s.Client, route.Tool, route)
		if s.Unanswered = call.Trouble; len(call.Requests) > 0 {
			s.Reads = append(s.Reads, call)
		}
	}
	if s.Unanswered.Is(observation.Silent) {
		u.unfinished(u.Name + "-mcp")
	}
	return s
}
