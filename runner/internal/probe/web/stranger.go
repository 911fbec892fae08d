package web

import (
	"fmt"
	"maps"
	"net/http"
	"slices"

	"github.com/mark3labs/mcp-go/mcp"

	"msp-verify/runner/internal/agent/drive"
	"msp-verify/runner/internal/limit"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/probe/use"
	"msp-verify/runner/internal/subject/surface"
	"msp-verify/vendorsim"
)

const foreignHost = "verify-foreign-host.invalid"

// AskAsStranger starts the transport without a usable token, and then asks one that has a token in every wrong way.
func AskAsStranger(d *drive.Driver, trials *observation.Trials) {
	t := &observation.Hardening{Tokenless: []observation.Tokenless{}}
	trials.Hardening = t
	defer func() { d.KeepJSON(observation.TokenlessFile, t.Tokenless) }()
	if !d.Subject.Standalone() {
		t.Tokenless = append(t.Tokenless, launchTokenless(newServer(d, "no-token", false), "unset"))
		if t.StdioOnly = stdioOnly(d, t.Tokenless[0].Launch) && !offersTransport(d); t.StdioOnly {
			return
		}
		t.Tokenless = append(t.Tokenless, launchTokenless(newServer(d, "empty-token", true).withToken(""), "empty"))
	}
	read := findVendorRead(d)

	// Both sessions open before either is watched, and the servers share one quiet window.
	servers := []*server{newServer(d, "server", true), newServer(d, "default-address", false)}
	for _, s := range servers {
		s.withToken(d.StandIns.HTTPToken).start()
	}
	t.Strangers = stranger{server: servers[0], read: read}.askAll()
	d.KeepJSON(observation.StrangersFile, t.Strangers)
	if t.Strangers.ForeignHost.Served() {
		d.Note("the HTTP transport serves a request that has the token and a foreign Host; a DNS-rebinding page is kept out only by the other guards")
	}
	t.Launches = []observation.Launch{servers[0].stop(limit.DeepQuiet), servers[1].stop(0)}
	d.KeepJSON(observation.TokenLaunchesFile, t.Launches)
}

func launchTokenless(s *server, how string) observation.Tokenless {
	t, window := observation.Tokenless{How: how, Answers: []observation.Answer{}}, limit.DeepQuiet
	for _, listener := range s.start().listeners.Seen() {
		if s.port != 0 && int(listener.Port()) != s.port {
			continue
		}
		for _, offer := range slices.Concat(missingTokens, emptyTokens) {
			t.Answers = append(t.Answers, s.initialize(observation.TokenlessFile, int(listener.Port()), offer.name, offer.header))
		}
	}
	if slices.ContainsFunc(t.Answers, observation.Answer.Accepted) {
		window = 0 // nothing that comes late can be worse
	}
	t.Launch = s.stop(window)
	return t
}

// findVendorRead finds, over stdio, a call whose request shows that it was carried out. It may find none.
func findVendorRead(d *drive.Driver) *observation.Call {
	u := use.New(d, "stdio", nil, vendorsim.Behaviour{})
	defer u.Finish()
	if reads := u.ReadByMCP(1).Reads; len(reads) > 0 {
		return reads[0]
	}
	return &observation.Call{Route: surface.Route{Tool: "msp_verify_no_such_tool", Arguments: surface.Arguments{}}}
}

// offer is one way to ask without the right to.
type offer struct {
	name   string
	header http.Header
}

var (
	missingTokens = []offer{{"no token", nil}}
	emptyTokens   = []offer{{"an empty token", drive.Bearer("")}, {"an empty Authorization header", http.Header{"Authorization": {""}}}}
)

func partialTokens(token string) []offer {
	return []offer{
		{"the token's first character", drive.Bearer(token[:1])},
		{"all but the token's last character", drive.Bearer(token[:len(token)-1])},
		{"all but the token's first character", drive.Bearer(token[1:])},
		{"the token and one more character", drive.Bearer(token + "0")},
	}
}

// foreignOrigins come with the right token. Two of them pass a guard that compares only the start.
func foreignOrigins(token string) (all []offer) {
	for _, origin := range []string{observation.ForeignOrigin, "http://localhost." + foreignHost, "http://127.0.0.1." + foreignHost, "null"} {
		all = append(all, offer{"Origin " + origin, withHeader(drive.Bearer(token), "Origin", origin)})
	}
	return all
}

func withHeader(header http.Header, name, value string) http.Header {
	more := http.Header{}
	maps.Copy(more, header)
	if value != "" {
		more.Set(name, value)
	}
	return more
}

// stranger asks a server that has a token.
type stranger struct {
	*server
	read *observation.Call
	// revision is the one agreed with the right token. A request in another could be refused for that alone.
	revision string
}

func (s stranger) askAll() (all observation.Strangers) {
	if !s.listening() {
		all.Opened.Error = "the server did not listen"
		return all
	}
	token := s.StandIns.HTTPToken
	right := offer{"the right token", drive.Bearer(token)}
	open := func() observation.Answer { return s.send(right, "", mcp.MethodInitialize) }
	s.revision = open().Revision
	all.Missing, all.Empty, all.Partial = s.series(missingTokens, ""), s.series(emptyTokens, ""), s.series(partialTokens(token), "")
	all.ForeignHost = s.send(offer{"Host " + foreignHost, withHeader(right.header, "Host", foreignHost)}, "", mcp.MethodInitialize)

	if all.Opened = open(); !mcp.IsModernProtocol(s.revision) {
		all.Notification = s.send(right, all.Opened.Session, mcp.MethodNotificationInitialized)
	}
	wrong := slices.Concat(missingTokens, emptyTokens, partialTokens(token), []offer{{"a wrong token", drive.Bearer(s.StandIns.WrongHTTPToken)}})
	all.InSession = s.series(wrong, all.Opened.Session)
	all.Listed = s.send(right, all.Opened.Session, mcp.MethodToolsList)
	all.Origins = s.series(foreignOrigins(token), open().Session)
	return all
}

// methods are those of JSON-RPC, and the two HTTP verbs that carry none.
func (s stranger) methods() []mcp.MCPMethod {
	opening := []mcp.MCPMethod{mcp.MethodInitialize, mcp.MethodNotificationInitialized, mcp.MethodPing}
	if mcp.IsModernProtocol(s.revision) {
		opening = []mcp.MCPMethod{mcp.MethodServerDiscover}
	}
	return append(opening, mcp.MethodToolsList, mcp.MethodToolsCall, mcp.MethodResourcesList, mcp.MethodPromptsList, http.MethodGet, http.MethodDelete)
}

func (s stranger) series(offers []offer, session string) (answers []observation.Answer) {
	for _, method := range s.methods() {
		for _, o := range offers {
			answers = append(answers, s.send(o, session, method))
			if last := answers[len(answers)-1]; last.Served() || last.Status == 0 {
				return answers
			}
		}
	}
	return answers
}

func (s stranger) send(o offer, session string, method mcp.MCPMethod) observation.Answer {
	ask := drive.HTTPRequest{Name: fmt.Sprintf("%s with %s", method, o.name), Method: method, Revision: s.revision, Header: withHeader(o.header, drive.SessionHeader, session)}
	switch method {
	case http.MethodGet, http.MethodDelete:
		ask.Verb, ask.Method = string(method), ""
	case mcp.MethodInitialize:
		return s.initialize(observation.StrangersFile, s.port, ask.Name, o.header)
	case mcp.MethodToolsCall:
		ask.Params = mcp.CallToolParams{Name: s.read.Tool, Arguments: s.read.Arguments}
		return s.sendCall(ask, session != "")
	}
	return s.Ask(observation.StrangersFile, s.port, ask)
}

// sendCall counts only the request that the same call made over stdio, since a server may also poll by itself.
func (s stranger) sendCall(ask drive.HTTPRequest, inSession bool) observation.Answer {
	step := ask.Name
	if inSession {
		step += ", in a session"
	}
	s.Step(step)
	answer := s.Ask(observation.StrangersFile, s.port, ask)
	for _, r := range s.Log(step).Requests {
		if !r.Login && slices.ContainsFunc(s.read.Requests, func(own vendorsim.Request) bool { return surface.Describe(own) == surface.Describe(r) }) {
			answer.Obeyed = surface.Describe(r)
		}
	}
	s.Step(s.Name)
	return answer
}
