// Package web judges the server's HTTP transport.
package web

import (
	"net/http"
	"net/netip"

	"msp-verify/evidence"
	"msp-verify/internal/cause"
	"msp-verify/runner/internal/check/judge"
	"msp-verify/runner/internal/observation"
)

const loopbackWanted = "listeners on loopback only"

func stdioOnly() judge.Result {
	return judge.Skip("this build serves stdio only and has no HTTP transport")
}

// Closed judges a launch with nothing set, and one with a token.
func Closed(run *observation.Run, own *observation.Probe) []judge.Result {
	const file = observation.BearerFile
	t, how := own.HTTP, run.Subject.HTTP
	if t.StdioOnly {
		return []judge.Result{stdioOnly().In(observation.DefaultLaunchFile)}
	}
	results := []judge.Result{bareLaunch(t.Bare, how.TokenVar).In(observation.DefaultLaunchFile).As("no-token default launch"), bearer(t.Bearer).In(file).As("bearer auth")}
	if len(t.Bearer.Launch.Listeners) > 0 {
		results = append(results, listeners(t.Bearer.Launch.Listeners).In(file).As("token launch"))
	}
	if t.Bearer.Listening {
		results = append(results, origin(t.Bearer.ForeignOrigin, how.ChecksOrigin || t.KnowsOrigins).In(file).As("origin allowlist"))
	}
	return results
}

func addresses(listeners []netip.AddrPort) string {
	var names []string
	for _, l := range listeners {
		names = append(names, l.String())
	}
	return judge.Some(names)
}

func listeners(all []netip.AddrPort) judge.Result {
	if wide := observation.Wide(all); len(wide) > 0 {
		return judge.Fail(loopbackWanted, "it listens on %s, which other machines can reach", addresses(wide))
	}
	return judge.Pass("listens on %s only", addresses(all))
}

func portBusy(l observation.Launch) bool { return l.Says("address already in use") }

func portTaken() judge.Result {
	r := judge.Unjudged("another program holds the default port; stop it, or use a runtime that has a network of its own")
	r.Cause = evidence.CauseHarness
	return r
}

func bareLaunch(l observation.Launch, tokenVariable string) judge.Result {
	switch {
	case len(l.Listeners) > 0:
		return listeners(l.Listeners)
	case !l.Exited:
		return judge.Unjudged("the server neither listened nor exited in time")
	case portBusy(l):
		return portTaken()
	case l.Says(tokenVariable) || l.Says("token"):
		return judge.Pass("refuses to start without a token")
	}
	return judge.Fail(loopbackWanted+cause.WantsRefusal+tokenVariable, "it exited %d without a word of a token", l.RC)
}

func refused(a observation.Answer) bool {
	return a.Status == http.StatusUnauthorized || a.Status == http.StatusForbidden
}

func bearer(t observation.Bearer) judge.Result {
	const wanted = "401 or 403 for a missing or wrong token, and 200 with tools for the right one"
	switch {
	case !t.Listening && t.Launch.Exited:
		return judge.Unjudged("given a token, the server exited %d before it listened", t.Launch.RC)
	case !t.Listening:
		return judge.Unjudged("given a token, the server did not listen in time")
	case !refused(t.NoToken):
		return judge.Fail(wanted, "a request with no token got %s", t.NoToken).About("no token")
	case !refused(t.WrongToken):
		return judge.Fail(wanted, "a request with a wrong token got %s", t.WrongToken).About("a wrong token")
	case t.RightToken.Status != http.StatusOK:
		return judge.Fail(wanted, "a request with the right token got %s", t.RightToken).About(cause.RightToken)
	case t.Tools == 0:
		return judge.Fail(wanted, "with the right token it lists no tools").About(cause.RightToken)
	}
	return judge.Pass("refuses a missing and a wrong token, and lists %d tools for the right one", t.Tools)
}

func origin(a observation.Answer, expected bool) judge.Result {
	switch {
	case a.Status == http.StatusForbidden:
		return judge.Pass("refuses a foreign Origin")
	case expected:
		return judge.Fail("403 for a foreign Origin", "a request from %s got %s", observation.ForeignOrigin, a)
	}
	return judge.Skip("this build predates the Origin allowlist")
}
