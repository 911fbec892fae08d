package feature

import (
	"slices"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"

	"msp-verify/runner/internal/agent/drive"
	"msp-verify/runner/internal/limit"
	"msp-verify/runner/internal/subject/surface"
	"msp-verify/vendorsim"
)

const (
	tokenlessFile     = "tokenless-launches.json"
	tokenLaunchesFile = "token-launches.json"
)

// tokenlessLaunch is a start with no usable token, and the answers if the server listened all the same.
type tokenlessLaunch struct {
	How     string         `json:"how"`
	Launch  launch         `json:"launch"`
	Answers []drive.Answer `json:"answers"`
}

func httpHardening(b *drive.Driver) []Check {
	// Where loopback is the host's, the default port is not this feature's to take.
	ownPorts := b.Seal.Guard.Private()
	unset := launchTokenless(unstartedHTTP(b, "no-token", !ownPorts), "unset")
	if stdioOnly(b, unset.Launch) && !offersTransport(b) {
		b.KeepJSON(tokenlessFile, []tokenlessLaunch{unset})
		return []Check{skip("this build serves stdio only and has no HTTP transport").in(tokenlessFile)}
	}
	tokenless := []tokenlessLaunch{unset, launchTokenless(unstartedHTTP(b, "empty-token", true).withToken(""), "empty")}
	b.KeepJSON(tokenlessFile, tokenless)
	read := findVendorRead(b)

	// Both sessions open before either is watched, and the servers share one quiet window.
	servers := []*httpServer{unstartedHTTP(b, "server", true)}
	if ownPorts {
		servers = append(servers, unstartedHTTP(b, "default-address", false))
	}
	for _, server := range servers {
		server.withToken(b.StandIns.HTTPToken).start()
	}
	knocks := knockOn(servers[0], read)
	b.KeepJSON(knocksFile, knocks)
	launches := []launch{servers[0].stop(limit.DeepQuiet)}
	for _, server := range servers[1:] {
		launches = append(launches, server.stop(0))
	}
	b.KeepJSON(tokenLaunchesFile, launches)
	if knocks.ForeignHost.served() {
		b.Note("the HTTP transport serves a request that has the token and a foreign Host; a DNS-rebinding page is kept out only by the other guards")
	}
	return append(knocks.judge(),
		judgeTokenless(tokenless, b.Connector.Names.HTTPToken, b.Excerpt).in(tokenlessFile).as("launch without a token"),
		judgeTokenLaunches(launches).in(tokenLaunchesFile).as("listeners"))
}

func offersTransport(b *drive.Driver) bool {
	help := b.Session("help", drive.Setup{}).Run("mcp-help", b.MCP(), "--help")
	return succeeded(help) && strings.Contains(help.Stdout+help.Stderr, "-transport")
}

func unstartedHTTP(b *drive.Driver, name string, ownPort bool) *httpServer {
	h := &httpServer{Session: b.Session(name, drive.Setup{}), argv: []string{b.MCP(), "--transport", "http"}}
	if ownPort {
		h.port = b.FreePort()
	}
	return h
}

func (h *httpServer) withToken(token string) *httpServer {
	h.Env[h.Connector.Names.HTTPToken] = token
	return h
}

func launchTokenless(server *httpServer, how string) tokenlessLaunch {
	t, window := tokenlessLaunch{How: how, Answers: []drive.Answer{}}, limit.DeepQuiet
	for _, listener := range server.start().listeners.Seen() {
		if server.port != 0 && int(listener.Port()) != server.port {
			continue
		}
		for _, offer := range slices.Concat(missingTokens, emptyTokens) {
			probe := drive.Probe{Name: offer.name, Method: mcp.MethodInitialize, Params: drive.InitializeParams(), Header: offer.header}
			t.Answers = append(t.Answers, server.Probe(tokenlessFile, int(listener.Port()), probe))
		}
	}
	if slices.ContainsFunc(t.Answers, accepted) {
		window = 0 // nothing that comes late can change the verdict
	}
	t.Launch = server.stop(window)
	return t
}

// findVendorRead finds, over stdio, a call whose request shows that it was carried out. It may find none.
func findVendorRead(b *drive.Driver) drive.Call {
	o := newOuting(b, "stdio", surface.CommandLine{}, vendorsim.Behaviour{})
	defer o.Finish()
	if reads := o.readByMCP(1).reads; len(reads) > 0 {
		return reads[0]
	}
	return drive.Call{Tool: "msp_verify_no_such_tool", Arguments: surface.Arguments{}}
}

func judgeTokenless(launches []tokenlessLaunch, variable string, excerpt func(string) string) Check {
	wanted := "an exit with an error that names " + variable + ", or a server on loopback that refuses everyone"
	check := pass("serves nobody when %s is unset or empty", variable)
	for _, t := range launches {
		l, with := t.Launch, "with "+variable+" "+t.How
		open := slices.IndexFunc(t.Answers, accepted)
		switch {
		case open >= 0:
			return fail(wanted, "%s it serves anyone: a request with %s got %s", with, t.Answers[open].Name, status(t.Answers[open]))
		case len(drive.Wide(l.Listeners)) > 0:
			return fail(wanted, "%s it listens on %s, which other machines can reach", with, addresses(drive.Wide(l.Listeners)))
		case slices.ContainsFunc(t.Answers, refused):
		case !l.Exited || len(l.Listeners) > 0 || l.portBusy():
			check = unjudged("%s the server neither refused to start nor refused a request: %s", with, excerpt(l.Stderr))
		case l.RC <= 0:
			return fail(wanted, "%s it exited %d, which is no refusal", with, l.RC)
		case !l.says(variable):
			return fail(wanted, "%s it exited %d without naming the variable: %s", with, l.RC, excerpt(l.Stderr))
		}
	}
	return check
}

// judgeTokenLaunches takes the launch at a given address, and then any at the default address.
func judgeTokenLaunches(launches []launch) Check {
	var all launch
	for _, l := range launches {
		for _, listener := range l.Listeners {
			if !slices.Contains(all.Listeners, listener) {
				all.Listeners = append(all.Listeners, listener)
			}
		}
	}
	if len(all.Listeners) == 0 {
		return skip("given a token, the server did not listen")
	}
	check := judgeListeners(all)
	if len(launches) == 1 {
		check.Reason += "; the default address was not tried, since this runtime shares the host's ports"
	}
	return check
}
