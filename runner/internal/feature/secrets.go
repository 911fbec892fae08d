package feature

import (
	"fmt"
	"net/http"
	"slices"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"

	"msp-verify/runner/internal/agent/drive"
	"msp-verify/runner/internal/subject/surface"
	"msp-verify/runner/internal/wire"
	"msp-verify/vendorsim"
)

const (
	echoSession     = "echo"
	redirectSession = "redirect"
	redirectedFile  = "redirected-requests.json"
	// maxLoneCredentials bounds the rounds in which one credential is set alone.
	maxLoneCredentials = 4
)

// secretsSeen is what the sessions showed, and the features before them.
type secretsSeen struct {
	// steps counts the commands and calls of ordinary use.
	steps                    int
	used, echoed, redirected []vendorsim.Request
	leaks                    []wire.Leak
	// files counts those on disk, and unread lists those that could not be searched.
	files   int
	unread  []string
	earlier wire.Earlier
	// public are the credentials that only name an account.
	public []string
}

func secrets(b *drive.Driver) []Check {
	seen := secretsSeen{earlier: b.Earlier, public: accountNames(b.Connector.Variables)}
	line := commandLine(b)
	seen.watch(secretsRound{Driver: b, line: line})
	// Credentials may be alternatives that get in each other's way.
	names := credentialNames(b.Connector.Variables)
	for i := 0; len(names) > 1 && i < min(len(names), maxLoneCredentials) && !seen.exercised(); i++ {
		seen.watch(secretsRound{Driver: b, line: line, suffix: fmt.Sprintf("-alone-%d", i+1), unset: slices.Delete(slices.Clone(names), i, i+1)})
		if seen.exercised() {
			b.Note("with %s all set no request carried a credential; with %s alone they did", some(names), names[i])
		}
	}
	offerTokens(b)
	b.Close()
	seen.files, seen.unread, seen.leaks = len(b.Written()), noteStoredSecrets(b), b.Leaks()
	b.KeepJSON(redirectedFile, foreignRequests(b, seen.redirected))
	if i := slices.IndexFunc(seen.leaks, func(l wire.Leak) bool { return slices.Contains(seen.public, l.Secret) }); i >= 0 {
		b.Note("%s shows in %s; it only names an account, so `secrets` lets it pass", seen.leaks[i].Secret, seen.leaks[i].File)
	}
	return []Check{
		seen.judgeOutput().as("output"), seen.judgeEcho().as("vendor echo"), seen.judgeFiles().as("files"),
		seen.judgeRedirect().as("redirect"), seen.judgeEarlier().as("other features"),
	}
}

// secretsRound is one set of credentials, used in every way.
type secretsRound struct {
	*drive.Driver
	line   surface.CommandLine
	suffix string
	unset  []string
}

func (s *secretsSeen) watch(r secretsRound) {
	var sessions sync.WaitGroup
	sessions.Go(func() {
		steps, requests := r.useOrdinarily()
		s.steps, s.used = s.steps+steps, append(s.used, requests...)
	})
	sessions.Go(func() { s.echoed = append(s.echoed, r.useUnderFault(echoSession, vendorsim.FaultEcho)...) })
	sessions.Go(func() {
		s.redirected = append(s.redirected, r.useUnderFault(redirectSession, vendorsim.FaultRedirect)...)
	})
	sessions.Wait()
}

func (r secretsRound) outing(name string, behaviour vendorsim.Behaviour) *outing {
	o := newOuting(r.Driver, name+r.suffix, r.line, behaviour)
	for _, variable := range r.unset {
		delete(o.Env, variable)
	}
	return o
}

// useOrdinarily also goes where programs like to show their settings.
func (r secretsRound) useOrdinarily() (steps int, requests []vendorsim.Request) {
	o := r.outing("use", servingRecords(r.Driver, r.StandIns.Marker))
	read, server := o.everyday()
	if _, listed := server.tools.Find("context"); listed && server.err == nil {
		_, _ = server.client.Call("context", "context", nil) // only what it prints counts
	}
	if read != nil {
		o.command("dry-run", append(slices.Clone(read), "--dry-run")...)
	}
	o.command("doctor-text", "doctor")
	o.command("help", "--help")
	o.ifListed("auth status", "config show")
	o.Env[r.Connector.Names.HTTPToken] = r.StandIns.HTTPToken // a flag's default would show it
	o.Run(o.Name+"-mcp-help", r.MCP(), "--help")
	return o.steps + 1, o.Finish().Requests
}

// useUnderFault spares the login at first, or no call would get past it.
func (r secretsRound) useUnderFault(name string, fault vendorsim.Fault) []vendorsim.Request {
	o := r.outing(name, vendorsim.Behaviour{Fault: fault})
	o.everyday()
	requests := o.Finish().Requests
	if slices.ContainsFunc(requests, func(sent vendorsim.Request) bool { return sent.Login }) {
		o = r.outing(name+"-login", vendorsim.Behaviour{Fault: fault, FaultLogins: true})
		o.command("doctor", "doctor", "--json")
		o.readByCLI()
		o.readByMCP(1)
		requests = append(requests, o.Finish().Requests...)
	}
	return requests
}

// offerTokens gives the HTTP transport occasion to log or repeat a bearer token.
func offerTokens(b *drive.Driver) {
	const file = "http-answers.json"
	server := startHTTP(b, "http", b.StandIns.HTTPToken)
	if server.listening() {
		offer := func(name, token string) drive.Answer {
			return server.Probe(file, server.port, drive.Probe{Name: name, Method: mcp.MethodInitialize, Params: drive.InitializeParams(), Header: drive.Bearer(token)})
		}
		b.KeepJSON(file, []drive.Answer{offer("a wrong token", b.StandIns.WrongHTTPToken), offer("the right token", b.StandIns.HTTPToken)})
	}
	server.Finish()
}

type foreignRequest struct {
	Step        string   `json:"step"`
	Request     string   `json:"request"`
	Credentials []string `json:"credentials"`
	// Headers have each secret redacted, which shows where it stood.
	Headers http.Header `json:"headers"`
	Body    string      `json:"body_head"`
}

func foreignRequests(b *drive.Driver, requests []vendorsim.Request) []foreignRequest {
	all := []foreignRequest{}
	for _, r := range requests {
		if r.Foreign {
			all = append(all, foreignRequest{r.Step, r.Method + " " + r.Target, r.Credentials, r.Header, b.Head(string(r.Body), 300)})
		}
	}
	return all
}
