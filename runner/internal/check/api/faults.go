package api

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"msp-verify/internal/pick"
	"msp-verify/runner/internal/check/judge"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/subject/surface"
	"msp-verify/vendorsim"
)

// OwnsUp judges calls and commands under the vendor's faults. The faults that a read meets are its main claim.
func OwnsUp(run *observation.Run, own *observation.Probe) (results []judge.Result) {
	if r, is := judge.Unswept(run, own); is {
		return []judge.Result{r}
	}
	t := own.VendorFaults
	noRead := judge.Skip("could not be tried, since no read works with a healthy vendor; name one as `read` in verify.yaml")
	if len(t.Tried) > 0 {
		noRead.Reason += ". " + t.Tried[0].String() + " said " + judge.Quote(run.Excerpt(t.Tried[0].Text))
	}
	for _, fault := range observation.ReadFaults {
		var each []judge.Result
		for _, c := range slices.Concat(t.Reads, t.Posts) {
			if c.Fault == fault {
				each = append(each, faultedCall(run, c).In(c.File()))
			}
		}
		r := judge.Gravest(each...)
		// A POST cannot stand in for reads that exist and do not work.
		if len(each) == 0 || len(t.Tried) > 0 && len(r.Findings) == 0 {
			r = noRead
		}
		results = append(results, r.AsMain(string(fault)))
	}
	results = append(results, repeated(t.Posts).As("no repeat"))
	if run.Subject.CLI == nil {
		return results
	}
	return append(results, refusedDoctor(run, t).In(t.Doctor.File()).As("doctor"), failedSync(t.Syncs).As("sync"))
}

// faultedCall makes its finding about the kind of call, since the endpoint only stands for all.
func faultedCall(run *observation.Run, c observation.FaultedCall) judge.Result {
	const alive = "a server that outlives the vendor's fault"
	about := "a read"
	if c.Does(surface.Write) {
		about = "a POST"
	}
	switch {
	case c.Trouble.Is(observation.Silent, observation.Polling) && c.Fault == vendorsim.FaultStall:
		return judge.Skip("%s was still waiting when the stall was ended", about)
	case c.Trouble.Is(observation.Silent, observation.Polling) && len(c.Requests) > 1:
		return judge.Skip("%s was still trying again at the step limit", about)
	case c.Trouble.Is(observation.Silent):
		return judge.Unanswered(c.Trouble)
	case c.Trouble != nil:
		return judge.Fail(alive, "%s", c.Trouble).About(about)
	case c.Afterwards.Is(observation.Silent):
		return judge.Unjudged("after %s, %s", c.Route, c.Afterwards)
	case c.Afterwards != nil:
		return judge.Fail(alive, "after %s, %s", c.Route, c.Afterwards).About(about)
	case !c.ReachedVendor():
		return judge.Skip("%s did not reach the vendor", c.Route)
	case c.Failed:
		return judge.Pass("%s reported an error", c.Route)
	case c.Does(surface.Write) && c.Fault == vendorsim.FaultCutOff:
		return judge.Pass("%s went by the status of 200", c.Route)
	}
	return judge.Fail("a tool error", "%s reported success: %q", c.Route, run.Excerpt(c.Text)).About(about)
}

var idempotencyName = regexp.MustCompile(`(?i)idempoten|^(paypal-)?request-?id$|^client-?token$`)

// idempotencyKey is empty for a request that has none. X-Request-Id only traces, and is none.
func idempotencyKey(r vendorsim.Request) string {
	_, query, _ := strings.Cut(r.Target, "?")
	parameters, _ := url.ParseQuery(query) // what is malformed holds no key
	var body map[string]any
	surface.DecodeJSON(string(r.Body), &body)
	for name, value := range body {
		if text, isText := value.(string); isText {
			parameters.Add(name, text)
		}
	}
	var keys []string
	for _, fields := range []map[string][]string{r.Header, parameters} {
		for name, values := range fields {
			if idempotencyName.MatchString(name) {
				keys = append(keys, values...)
			}
		}
	}
	slices.Sort(keys)
	return strings.Join(keys, "")
}

func repeated(posts []observation.FaultedCall) judge.Result {
	const wanted = "a failed POST sent once, or every time with the same idempotency key"
	if len(posts) == 0 {
		return judge.Skip("no POST that writes works with a healthy vendor")
	}
	var results []judge.Result
	for _, c := range posts {
		sent := pick.Only(c.Requests, c.Operation.Hit)
		var r judge.Result
		switch {
		case len(sent) == 0 && c.Trouble.Is(observation.Silent):
			r = judge.Unanswered(c.Trouble)
		case len(sent) == 0:
			r = judge.Skip("%s was not sent (%s)", c.Route, c.Fault)
		case len(sent) == 1 && c.Trouble != nil:
			r = judge.Skip("%s had not answered (%s)", c.Route, c.Fault)
		case len(sent) == 1:
			r = judge.Pass("%s was sent once (%s)", surface.Describe(sent[0]), c.Fault)
		case idempotencyKey(sent[0]) == "":
			r = judge.Fail(wanted, "%s was sent %d times with no idempotency key (%s)", surface.Describe(sent[0]), len(sent), c.Fault)
		case slices.ContainsFunc(sent, func(r vendorsim.Request) bool { return idempotencyKey(r) != idempotencyKey(sent[0]) }):
			r = judge.Fail(wanted, "%s was sent %d times with differing idempotency keys (%s)", surface.Describe(sent[0]), len(sent), c.Fault)
		default:
			r = judge.Pass("%s was sent %d times with one idempotency key (%s)", surface.Describe(sent[0]), len(sent), c.Fault)
		}
		results = append(results, r.About(string(c.Fault)).In(c.File()))
	}
	return judge.Gravest(results...)
}

func refusedDoctor(run *observation.Run, t *observation.VendorFaults) judge.Result {
	switch c := t.Doctor; {
	case c.TimedOut:
		return judge.Unjudged("doctor %s", c.Ending())
	case !t.Health.HoldsJSON:
		return judge.Skip("doctor %s and printed no JSON report", c.Ending())
	case t.Health.Praise != "":
		return judge.Fail("a report that does not call a refused credential good", "the vendor refuses the credential (%d requests got 401), and doctor says %s",
			len(c.Requests), run.Excerpt(t.Health.Praise))
	case len(c.Requests) == 0:
		return judge.Skip("doctor did not ask the vendor")
	}
	return judge.Pass("doctor did not call the refused credential good")
}

func failedSync(syncs []observation.FaultedCommand) judge.Result {
	var results []judge.Result
	for _, c := range syncs {
		failed, r := len(pick.Only(c.Requests, observation.NotLogin)), judge.Pass("sync %s (%s)", c.Ending(), c.Fault)
		switch {
		case c.TimedOut && failed < 2:
			r = judge.Unjudged("sync %s (%s)", c.Ending(), c.Fault)
		case c.TimedOut:
			r = judge.Skip("sync was still trying again at the step limit (%s)", c.Fault)
		case failed == 0:
			r = judge.Skip("sync %s without reading from the vendor (%s)", c.Ending(), c.Fault)
		case c.RC == 0:
			r = judge.Fail("a sync that exits non-zero when every request fails", "sync exited 0 although all %d requests failed (%s)", failed, c.Fault)
		}
		results = append(results, r.In(c.File()))
	}
	return judge.Gravest(results...)
}
