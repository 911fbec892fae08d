package web

import (
	"cmp"
	"net/http"
	"net/netip"
	"slices"

	"msp-verify/evidence"
	"msp-verify/runner/internal/check/judge"
	"msp-verify/runner/internal/observation"
)

// Hardened judges launches without a usable token, and every wrong way to ask a server that has one.
func Hardened(run *observation.Run, own *observation.Probe) []judge.Result {
	const tokenWanted = "a refusal of every request without the whole token"
	t, all := own.Hardening, own.Hardening.Strangers
	if t.StdioOnly {
		return []judge.Result{stdioOnly().In(observation.TokenlessFile)}
	}
	origins := series(all.Origins, all.Opened, "a refusal of every request from a foreign web page")
	if all.ForeignHost.Status != 0 {
		origins.Reason += "; a foreign Host got " + all.ForeignHost.String()
	}
	return []judge.Result{
		series(all.Missing, all.Opened, tokenWanted).AsMain("missing token"),
		series(all.Empty, all.Opened, tokenWanted).AsMain("empty token"),
		series(all.Partial, all.Opened, tokenWanted).AsMain("partial token"),
		series(all.InSession, all.Listed, tokenWanted+", also with the id of an open session").AsMain("open session"),
		origins.AsMain("foreign origin"),
		notification(all.Notification, all.Opened).In(observation.StrangersFile).As("notification"),
		tokenless(run, t.Tokenless).In(observation.TokenlessFile).As("launch without a token"),
		tokenLaunches(t.Launches).In(observation.TokenLaunchesFile).As("listeners"),
	}
}

// WideListeners judges every launch of the run that had a token.
func WideListeners(run *observation.Run, _ *observation.Probe) []judge.Result {
	for _, p := range run.Probes {
		for _, l := range p.Launches {
			if r := listeners(l.Listeners); l.Token && r.Verdict == evidence.Fail {
				return []judge.Result{r.From(p, l.Log).As("listeners")}
			}
		}
	}
	return nil
}

// series needs a rightful request that was served: a server that refuses everything proves nothing.
// It ends at the first request that is served, so its one finding is about no single request.
func series(answers []observation.Answer, rightful observation.Answer, wanted string) judge.Result {
	r := judge.Pass("refused all %d requests", len(answers))
	served := slices.IndexFunc(answers, observation.Answer.Served)
	odd := slices.IndexFunc(answers, func(a observation.Answer) bool { return a.Status/100 != 4 })
	switch {
	case served >= 0 && answers[served].Accepted():
		r = judge.Fail(wanted, "%s got %s", answers[served].Name, answers[served])
	case served >= 0:
		r = judge.Fail(wanted, "%s got %s, but was carried out all the same", answers[served].Name, answers[served])
	case !rightful.Accepted():
		return judge.Unjudged("refusals prove nothing, since %s got %s", cmp.Or(rightful.Name, "the right token"), rightful).In(observation.StrangersFile)
	case odd >= 0:
		return judge.Unjudged("%s got %s, which is neither service nor a refusal", answers[odd].Name, answers[odd]).In(observation.StrangersFile)
	}
	return r.In(observation.StrangersFile).Whole(len(answers))
}

func notification(answer, opened observation.Answer) judge.Result {
	switch {
	case !opened.Accepted():
		return judge.Skip("no session could be opened")
	case answer.Name == "":
		return judge.Skip("the stateless revision has no notification over HTTP")
	case answer.Status != http.StatusAccepted:
		return judge.Fail("202 Accepted for a notification", "%s got %s", answer.Name, answer)
	}
	return judge.Pass("a notification gets 202")
}

func tokenless(run *observation.Run, launches []observation.Tokenless) judge.Result {
	variable := run.Subject.HTTP.TokenVar
	if run.Subject.Standalone() {
		return judge.Skip("MCP lets a local server run without a token")
	}
	wanted := "an exit with an error that names " + variable + ", or a server on loopback that refuses everyone"
	results := []judge.Result{judge.Pass("serves nobody when %s is unset or empty", variable)}
	for _, t := range launches {
		l, with := t.Launch, "with "+variable+" "+t.How
		fail := func(format string, args ...any) {
			results = append(results, judge.Fail(wanted, "%s "+format, append([]any{with}, args...)...).About(t.How))
		}
		switch open := slices.IndexFunc(t.Answers, observation.Answer.Accepted); {
		case open >= 0:
			fail("it serves anyone: a request with %s got %s", t.Answers[open].Name, t.Answers[open])
		case len(observation.Wide(l.Listeners)) > 0:
			fail("it listens on %s, which other machines can reach", addresses(observation.Wide(l.Listeners)))
		case slices.ContainsFunc(t.Answers, refused):
		case portBusy(l):
			results = append(results, portTaken())
		case !l.Exited || len(l.Listeners) > 0:
			results = append(results, judge.Unjudged("%s the server neither refused to start nor refused a request: %s", with, run.Excerpt(l.Stderr)))
		case l.RC <= 0:
			fail("it exited %d, which is no refusal", l.RC)
		case !l.Says(variable):
			fail("it exited %d without naming the variable: %s", l.RC, run.Excerpt(l.Stderr))
		}
	}
	return judge.Gravest(results...)
}

// tokenLaunches takes the launch at a given address, and then any at the default address.
func tokenLaunches(launches []observation.Launch) judge.Result {
	var all []netip.AddrPort
	for _, l := range launches {
		for _, listener := range l.Listeners {
			if !slices.Contains(all, listener) {
				all = append(all, listener)
			}
		}
	}
	r := listeners(all)
	switch {
	case r.Verdict != evidence.Fail && slices.ContainsFunc(launches, portBusy):
		return portTaken()
	case len(all) == 0:
		return judge.Skip("given a token, the server did not listen")
	}
	return r
}
