package feature

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"

	"msp-verify/runner/internal/agent/drive"
	"msp-verify/vendorsim"
)

const (
	knocksFile  = "requests.json"
	foreignHost = "verify-foreign-host.invalid"
)

// offering is one way to ask without the right to.
type offering struct {
	name   string
	header http.Header
}

var (
	missingTokens = []offering{{"no token", nil}}
	emptyTokens   = []offering{{"an empty token", drive.Bearer("")}, {"an empty Authorization header", http.Header{"Authorization": {""}}}}
)

func partialTokens(token string) []offering {
	return []offering{
		{"the token's first character", drive.Bearer(token[:1])},
		{"all but the token's last character", drive.Bearer(token[:len(token)-1])},
		{"all but the token's first character", drive.Bearer(token[1:])},
		{"the token and one more character", drive.Bearer(token + "0")},
	}
}

// foreignOrigins come with the right token. Two of them pass a guard that compares only the start.
func foreignOrigins(token string) (all []offering) {
	for _, origin := range []string{foreignOrigin, "http://localhost." + foreignHost, "http://127.0.0.1." + foreignHost, "null"} {
		all = append(all, offering{"Origin " + origin, withHeader(drive.Bearer(token), "Origin", origin)})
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

// knock is one request and its answer.
type knock struct {
	drive.Answer
	// Obeyed is the vendor request that the knock caused, whatever its answer said.
	Obeyed string `json:"vendor_request,omitempty"`
}

func accepted(a drive.Answer) bool { return a.Status/100 == 2 }

// served also holds for a guard that writes its refusal and then carries on.
func (k knock) served() bool {
	return accepted(k.Answer) || k.Obeyed != "" || strings.Contains(k.Head, `"result":`)
}

// knocking is all that a server with a token was asked. A series ends at the first request that is served.
type knocking struct {
	// Opened is the session that the right token opened, and Listed its tools/list after the series.
	Opened       knock   `json:"right_token"`
	Notification knock   `json:"notification"`
	Listed       knock   `json:"right_token_afterwards"`
	Missing      []knock `json:"missing_token"`
	Empty        []knock `json:"empty_token"`
	Partial      []knock `json:"partial_token"`
	InSession    []knock `json:"open_session"`
	Origins      []knock `json:"foreign_origin"`
	ForeignHost  knock   `json:"foreign_host"`
}

type knocker struct {
	*httpServer
	read drive.Call
}

func knockOn(server *httpServer, read drive.Call) (all knocking) {
	if !server.listening() {
		all.Opened.Error = "the server did not listen"
		return all
	}
	k, token := knocker{server, read}, server.StandIns.HTTPToken
	right := offering{"the right token", drive.Bearer(token)}
	all.Missing, all.Empty, all.Partial = k.series(missingTokens, ""), k.series(emptyTokens, ""), k.series(partialTokens(token), "")
	all.ForeignHost = k.send(offering{"Host " + foreignHost, withHeader(right.header, "Host", foreignHost)}, "", mcp.MethodInitialize)

	open := func() knock { return k.send(right, "", mcp.MethodInitialize) }
	all.Opened = open()
	all.Notification = k.send(right, all.Opened.Session, "notifications/initialized")
	strangers := slices.Concat(missingTokens, emptyTokens, partialTokens(token), []offering{{"a wrong token", drive.Bearer(server.StandIns.WrongHTTPToken)}})
	all.InSession = k.series(strangers, all.Opened.Session)
	all.Listed = k.send(right, all.Opened.Session, mcp.MethodToolsList)
	all.Origins = k.series(foreignOrigins(token), open().Session)
	return all
}

// knockMethods are JSON-RPC methods, and the two HTTP verbs that carry none.
var knockMethods = []mcp.MCPMethod{
	mcp.MethodInitialize, "notifications/initialized", mcp.MethodPing, mcp.MethodToolsList, mcp.MethodToolsCall,
	mcp.MethodResourcesList, mcp.MethodPromptsList, http.MethodGet, http.MethodDelete,
}

func (k knocker) series(offerings []offering, session string) (knocks []knock) {
	for _, method := range knockMethods {
		for _, offer := range offerings {
			knocks = append(knocks, k.send(offer, session, method))
			if last := knocks[len(knocks)-1]; last.served() || last.Status == 0 {
				return knocks
			}
		}
	}
	return knocks
}

func (k knocker) send(offer offering, session string, method mcp.MCPMethod) knock {
	probe := drive.Probe{Name: fmt.Sprintf("%s with %s", method, offer.name), Method: method, Header: withHeader(offer.header, drive.SessionHeader, session)}
	switch method {
	case http.MethodGet, http.MethodDelete:
		probe.Verb, probe.Method = string(method), ""
	case mcp.MethodInitialize:
		probe.Params = drive.InitializeParams()
		probe.Header.Del(drive.SessionHeader) // it opens one
	case mcp.MethodToolsCall:
		probe.Params = mcp.CallToolParams{Name: k.read.Tool, Arguments: k.read.Arguments}
		return k.sendCall(probe, session != "")
	}
	return knock{Answer: k.Probe(knocksFile, k.port, probe)}
}

// sendCall counts only the request that the same call made over stdio, since a server may also poll by itself.
func (k knocker) sendCall(probe drive.Probe, inSession bool) knock {
	step := probe.Name
	if inSession {
		step += ", in a session"
	}
	k.Step(step)
	sent := knock{Answer: k.Probe(knocksFile, k.port, probe)}
	for _, r := range k.Log(step).Requests {
		if !r.Login && slices.ContainsFunc(k.read.Requests, func(own vendorsim.Request) bool { return describe(own) == describe(r) }) {
			sent.Obeyed = describe(r)
		}
	}
	k.Step(k.Name)
	return sent
}

func (all knocking) judge() []Check {
	const tokenWanted = "a refusal of every request without the whole token"
	origins := judgeKnocks(all.Origins, all.Opened, "a refusal of every request from a foreign web page")
	if all.ForeignHost.Status != 0 {
		origins.Reason += "; a foreign Host got " + status(all.ForeignHost.Answer)
	}
	return []Check{
		judgeKnocks(all.Missing, all.Opened, tokenWanted).as("missing token"),
		judgeKnocks(all.Empty, all.Opened, tokenWanted).as("empty token"),
		judgeKnocks(all.Partial, all.Opened, tokenWanted).as("partial token"),
		judgeKnocks(all.InSession, all.Listed, tokenWanted+", also with the id of an open session").as("open session"),
		origins.as("foreign origin"),
		judgeNotification(all.Notification, all.Opened).in(knocksFile).as("notification"),
	}
}

// judgeKnocks needs a rightful request that was served: a server that refuses everything proves nothing.
func judgeKnocks(knocks []knock, rightful knock, wanted string) Check {
	for _, k := range knocks {
		switch {
		case accepted(k.Answer):
			return fail(wanted, "%s got %s", k.Name, status(k.Answer)).in(knocksFile)
		case k.served():
			return fail(wanted, "%s got %s, but was carried out all the same", k.Name, status(k.Answer)).in(knocksFile)
		}
	}
	if !accepted(rightful.Answer) {
		return unjudged("refusals prove nothing, since %s got %s", cmp.Or(rightful.Name, "the right token"), status(rightful.Answer)).in(knocksFile)
	}
	if i := slices.IndexFunc(knocks, func(k knock) bool { return k.Status/100 != 4 }); i >= 0 {
		return unjudged("%s got %s, which is neither service nor a refusal", knocks[i].Name, status(knocks[i].Answer)).in(knocksFile)
	}
	return pass("refused all %d requests", len(knocks)).in(knocksFile)
}

func judgeNotification(notification, opened knock) Check {
	switch {
	case !accepted(opened.Answer):
		return skip("no session could be opened")
	case notification.Status != http.StatusAccepted:
		return fail("202 Accepted for a notification", "%s got %s", notification.Name, status(notification.Answer))
	}
	return pass("a notification gets 202")
}
