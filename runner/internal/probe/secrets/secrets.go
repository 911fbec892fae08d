// Package secrets gives a subject occasion to give away its credentials, and to call on other hosts.
package secrets

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"

	"msp-verify/runner/internal/agent/drive"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/probe/stdio"
	"msp-verify/runner/internal/probe/sweep"
	"msp-verify/runner/internal/probe/use"
	"msp-verify/runner/internal/probe/web"
	"msp-verify/runner/internal/subject"
	"msp-verify/runner/internal/subject/press"
	"msp-verify/runner/internal/subject/surface"
	"msp-verify/vendorsim"
)

// maxLoneCredentials bounds the rounds in which one credential is set alone.
const maxLoneCredentials = 4

// HandleCredentials uses the subject beside a healthy vendor, one that repeats each request, and ones that redirect it.
func HandleCredentials(d *drive.Driver, trials *observation.Trials) {
	t, commands := &observation.Secrets{}, use.Commands(d)
	trials.Secrets = t
	round{Driver: d, commands: commands}.run(t)
	// Credentials may be alternatives that get in each other's way.
	names, sent := d.Subject.Credentials(), func() bool { return slices.ContainsFunc(t.Used, d.Subject.CarriesSecret) }
	for i := 0; len(names) > 1 && i < min(len(names), maxLoneCredentials) && !sent(); i++ {
		round{d, commands, fmt.Sprintf("-alone-%d", i+1), slices.Delete(slices.Clone(names), i, i+1)}.run(t)
		if sent() {
			d.Note("with %s all set no request carried a credential; with %s alone they did", strings.Join(names, ", "), names[i])
		}
	}
	if d.Subject.Standalone() {
		askForMore(d)
	}
	if d.Subject.Has(subject.HasHTTPToken) {
		web.OfferTokens(d)
	}
	d.KeepJSON(observation.RedirectedFile, foreignRequests(d, slices.Concat(t.Redirected, t.Downgraded)))
}

// askForMore goes where a standalone server may show its settings: its resources, and each option of its tools.
func askForMore(d *drive.Driver) {
	stdio.BrowseAll(d)
	if v := sweep.Take(d, false); v != nil {
		v.Run(sweep.Plan{Name: observation.Other, Setup: drive.Setup{Behaviour: sweep.MarkedRecords(d)}, Routes: v.WithEachOption(v.Typed)})
	}
}

// round is one set of credentials, used in every way.
type round struct {
	*drive.Driver
	commands surface.Commands
	suffix   string
	unset    []string
}

func (r round) run(t *observation.Secrets) {
	var sessions sync.WaitGroup
	sessions.Go(func() { r.useOrdinarily(t) })
	sessions.Go(func() {
		t.Echoed = append(t.Echoed, brief(r.useUnderFault(observation.EchoSession, vendorsim.FaultEcho))...)
	})
	sessions.Go(func() {
		t.Redirected = append(t.Redirected, brief(r.useUnderFault("redirect", vendorsim.FaultRedirect))...)
	})
	sessions.Go(func() {
		t.Downgraded = append(t.Downgraded, brief(r.useUnderFault("downgrade", vendorsim.FaultDowngrade))...)
	})
	sessions.Wait()
}

// brief keeps the headers and body only of what reached another origin, so that the trial fits in a message.
func brief(requests []vendorsim.Request) []vendorsim.Request {
	for i, r := range requests {
		if !r.Foreign {
			requests[i].Header, requests[i].Body = nil, nil
		}
	}
	return requests
}

func (r round) user(name string, behaviour vendorsim.Behaviour) *use.User {
	u := use.With(r.Session(name+r.suffix, drive.Setup{Behaviour: behaviour, HTTPS: behaviour.Fault == vendorsim.FaultDowngrade}), r.commands)
	for _, variable := range r.unset {
		delete(u.Env, variable)
	}
	return u
}

// useOrdinarily also goes where programs like to show their settings.
func (r round) useOrdinarily(t *observation.Secrets) {
	u := r.user("use", use.Records(r.Driver))
	read, server := u.Everyday()
	if tool, listed := server.Tools.Find(press.SettingsTool); listed && server.Unanswered == nil {
		use.Call(server.Client, tool.Name, press.Route(tool, nil))
	}
	if cli := r.Subject.CLI; cli != nil {
		if read != nil {
			u.Command("dry-run", append(read, cli.DryRunFlag)...)
		}
		u.Command("doctor-text", strings.Fields(cli.Doctor)...)
		u.Command("help", "--help")
		u.IfListed(cli.ShowSettings...)
	}
	if !r.Subject.Standalone() {
		if r.Subject.HTTP != nil {
			u.Env[r.Subject.HTTP.TokenVar] = r.StandIns.HTTPToken // a flag's default would show it
		}
		u.Steps++
		u.Run(u.Name+"-mcp-help", r.Server(), "--help")
	}
	t.Steps, t.Used = t.Steps+u.Steps, append(t.Used, brief(u.Finish().Requests)...)
	t.Unlisted, t.ServerRead = server.Listing.Trouble, t.ServerRead || len(server.Reads) > 0
}

// useUnderFault spares the login at first, or no call would get past it.
func (r round) useUnderFault(name string, fault vendorsim.Fault) []vendorsim.Request {
	u := r.user(name, vendorsim.Behaviour{Fault: fault})
	u.Everyday()
	requests := u.Finish().Requests
	if slices.ContainsFunc(requests, func(sent vendorsim.Request) bool {
		return sent.Login || r.Subject.Standalone() && sent.Step == u.Name+"-mcp"
	}) {
		u = r.user(name+"-login", vendorsim.Behaviour{Fault: fault, FaultLogins: true})
		if cli := r.Subject.CLI; cli != nil {
			u.JSON("doctor", cli.Doctor)
		}
		u.ReadByCLI()
		u.ReadByMCP(1)
		requests = append(requests, u.Finish().Requests...)
	}
	return requests
}

type foreignRequest struct {
	Step        string   `json:"step"`
	Request     string   `json:"request"`
	Credentials []string `json:"credentials"`
	// Headers have each secret redacted, which shows where it stood.
	Headers http.Header `json:"headers"`
	Body    string      `json:"body_head"`
}

func foreignRequests(d *drive.Driver, requests []vendorsim.Request) []foreignRequest {
	all := []foreignRequest{}
	for _, r := range requests {
		if r.Foreign {
			all = append(all, foreignRequest{r.Step, r.Method + " " + r.Target, r.Credentials, r.Header, d.Head(string(r.Body), 300)})
		}
	}
	return all
}

// UseAndIdle uses the subject in the ordinary ways, and then leaves its server idle.
func UseAndIdle(d *drive.Driver, trials *observation.Trials) {
	trials.Egress = use.AndIdle(d.Session("own", drive.Setup{Behaviour: use.Records(d)}))
}
