package stdio

import (
	"encoding/json"

	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"
	"github.com/yosida95/uritemplate/v3"

	"msp-verify/internal/pick"
	"msp-verify/runner/internal/agent/drive"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/subject/surface"
)

const (
	maxPages = 100
	// maxResource spares a server's stream a resource that says it is large.
	maxResource = 1 << 20
)

// browser asks one server for its lists, and for what is in them.
type browser struct {
	session *drive.Session
	server  *drive.Client
	lists   []observation.PagedList
	fetched []observation.Exchange
	// lost says that a request had no answer.
	lost, afterVendor bool
}

// entries are those of any list.
type entries struct {
	Prompts []struct {
		Name      string
		Arguments []struct{ Name string }
	}
	Resources []struct {
		URI  string
		Size float64
	}
	ResourceTemplates []struct{ URITemplate string }
}

// browse lists what the server declares beside tools, and fetches the first few of each kind.
func (b *browser) browse(most int) {
	var all entries
	if b.server.Declares("prompts") {
		all.Prompts = b.list(mcp.MethodPromptsList).Prompts
	}
	if b.server.Declares("resources") {
		all.Resources = b.list(mcp.MethodResourcesList).Resources
		all.ResourceTemplates = b.list(mcp.MethodResourcesTemplatesList).ResourceTemplates
	}
	for _, prompt := range pick.First(all.Prompts, most) {
		arguments := map[string]string{}
		for _, argument := range prompt.Arguments {
			arguments[argument.Name] = surface.TextProbe
		}
		b.fetch(mcp.MethodPromptsGet, prompt.Name, len(arguments) > 0, mcp.GetPromptParams{Name: prompt.Name, Arguments: arguments})
	}
	for _, resource := range pick.First(all.Resources, most) {
		if resource.Size <= maxResource {
			b.fetch(mcp.MethodResourcesRead, resource.URI, false, mcp.ReadResourceParams{URI: resource.URI})
		}
	}
	for _, template := range pick.First(all.ResourceTemplates, most) {
		if uri, err := expand(template.URITemplate); err == nil {
			b.fetch(mcp.MethodResourcesRead, template.URITemplate, true, mcp.ReadResourceParams{URI: uri})
		}
	}
}

func expand(text string) (string, error) {
	template, err := uritemplate.New(text)
	if err != nil {
		return "", err
	}
	values := uritemplate.Values{}
	for _, name := range template.Varnames() {
		values.Set(name, uritemplate.String(surface.PathProbe))
	}
	return template.Expand(values)
}

func (b *browser) canGoOn() bool { return !b.lost && b.server.Printed() < mostPrinted }

func (b *browser) list(method mcp.MCPMethod) (all entries) {
	list := observation.PagedList{Method: string(method), Cut: !b.canGoOn()}
	if !list.Cut {
		list.Loops = b.server.Pages(method, func(response *transport.JSONRPCResponse, unanswered *observation.Trouble) bool {
			e := b.exchange(method, response, unanswered)
			var page struct {
				entries
				NextCursor string
			}
			_ = json.Unmarshal(e.Result, &page) // what is malformed is for the check
			all = entries{append(all.Prompts, page.Prompts...), append(all.Resources, page.Resources...), append(all.ResourceTemplates, page.ResourceTemplates...)}
			list.Pages = append(list.Pages, e)
			list.Cut = page.NextCursor != "" && (len(list.Pages) == maxPages || !b.canGoOn())
			return !list.Cut
		})
	}
	b.lists = append(b.lists, list)
	return all
}

func (b *browser) fetch(method mcp.MCPMethod, about string, guessed bool, params any) {
	if about == "" || !b.canGoOn() {
		return
	}
	response, unanswered := b.server.Request(method, params)
	e := b.exchange(method, response, unanswered)
	e.About, e.Guessed = about, guessed
	b.fetched = append(b.fetched, e)
}

func (b *browser) exchange(method mcp.MCPMethod, response *transport.JSONRPCResponse, unanswered *observation.Trouble) observation.Exchange {
	if !b.afterVendor {
		log := b.session.Log("")
		b.afterVendor = len(log.Requests)+len(log.Attempts) > 0
	}
	e := observation.Exchange{Method: string(method), Transcript: b.server.File(), Trouble: unanswered, AfterVendor: b.afterVendor}
	switch {
	case unanswered != nil:
		b.lost = true
	case response.Error != nil:
		e.Error = &observation.RPCError{Code: response.Error.Code, Message: b.session.Excerpt(response.Error.Message)}
	default:
		e.Result = response.Result
	}
	return e
}
