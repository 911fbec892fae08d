package feature

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"msp-verify/evidence"
	"msp-verify/runner/internal/agent/drive"
	"msp-verify/runner/internal/subject/surface"
	"msp-verify/vendorsim"
)

func judgeVendorFaults(o vendorFaultsSeen) []Check {
	var checks []Check
	for _, fault := range readFaults {
		checks = append(checks, o.judgeFault(fault).as(string(fault)))
	}
	return append(checks, o.judgeRepeats().as("no repeat"), o.judgeRefusedDoctor().as("doctor"), o.judgeFailedSync().as("sync"))
}

func (c faultedCall) file() string { return strings.TrimSuffix(c.transcript, "l") }

// gravest is the check that decides, with the reasons of all that share its verdict. A PASS also names what was skipped.
func gravest(checks []Check) Check {
	slices.SortStableFunc(checks, func(a, b Check) int { return cmp.Compare(weight[a.Verdict], weight[b.Verdict]) })
	decisive := checks[0]
	for _, c := range checks[1:] {
		if c.Verdict == decisive.Verdict || decisive.Verdict == evidence.Pass {
			decisive.Reason += ", and " + c.Reason
		}
	}
	return decisive
}

func (o vendorFaultsSeen) judgeFault(fault vendorsim.Fault) Check {
	var checks []Check
	if len(o.reads) == 0 {
		checks = append(checks, skip("no read works with a healthy vendor; name one as `read` in verify.yaml"))
	}
	for _, c := range slices.Concat(o.reads, o.posts) {
		if c.fault == fault {
			checks = append(checks, o.judgeFaultedCall(c).in(c.file()))
		}
	}
	return gravest(checks)
}

func (o vendorFaultsSeen) judgeFaultedCall(c faultedCall) Check {
	const alive = "a server that outlives the vendor's fault"
	switch {
	case errors.Is(c.err, drive.ErrSilent):
		return skip("%s was still waiting after %s", c, o.patience)
	case c.err != nil:
		return fail(alive, "%v", c.err)
	case errors.Is(c.afterwards, drive.ErrSilent):
		return unjudged("after %s, %v", c, c.afterwards)
	case c.afterwards != nil:
		return fail(alive, "after %s, %v", c, c.afterwards)
	case !c.reachedVendor():
		return skip("%s did not reach the vendor", c)
	case c.Failed:
		return pass("%s reported an error", c)
	case c.isPost() && c.fault == vendorsim.FaultCutOff:
		return pass("%s went by the status of 200", c)
	}
	return fail("a tool error", "%s reported success: %q", c, o.excerpt(c.Text))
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

func (o vendorFaultsSeen) judgeRepeats() Check {
	const wanted = "a failed POST sent once, or every time with the same idempotency key"
	if len(o.posts) == 0 {
		return skip("no POST that writes works with a healthy vendor")
	}
	var checks []Check
	for _, c := range o.posts {
		sent := only(c.Requests, c.operation.Hit)
		var check Check
		switch {
		case len(sent) == 0:
			check = skip("%s was not sent (%s)", c, c.fault)
		case len(sent) == 1 && c.err != nil:
			check = skip("%s had not answered (%s)", c, c.fault)
		case len(sent) == 1:
			check = pass("%s was sent once (%s)", describe(sent[0]), c.fault)
		case idempotencyKey(sent[0]) == "":
			check = fail(wanted, "%s was sent %d times with no idempotency key (%s)", describe(sent[0]), len(sent), c.fault)
		case slices.ContainsFunc(sent, func(r vendorsim.Request) bool { return idempotencyKey(r) != idempotencyKey(sent[0]) }):
			check = fail(wanted, "%s was sent %d times with differing idempotency keys (%s)", describe(sent[0]), len(sent), c.fault)
		default:
			check = pass("%s was sent %d times with one idempotency key (%s)", describe(sent[0]), len(sent), c.fault)
		}
		checks = append(checks, check.in(c.file()))
	}
	return gravest(checks)
}

var (
	callsItGood = regexp.MustCompile(`(?i)^\W*(valid|verified|accepted|authenticated|good|ok|true)\b`)
	// callsItVerified is for the key "auth", where "ok" may only mean that a credential is set.
	callsItVerified = regexp.MustCompile(`(?i)^\W*(valid|verified|accepted|authenticated)\b`)
)

func (o vendorFaultsSeen) judgeRefusedDoctor() Check {
	c := o.doctor
	var report struct{ Credentials, Authenticated, Auth any }
	if c.TimedOut || !surface.DecodeJSON(c.Stdout, &report) {
		return skip("doctor %s and printed no JSON report", ending(c.Command)).in(fileOf(c.Command))
	}
	for _, field := range []struct {
		key   string
		value any
		good  *regexp.Regexp
	}{{"credentials", report.Credentials, callsItGood}, {"authenticated", report.Authenticated, callsItGood}, {"auth", report.Auth, callsItVerified}} {
		if nested, isObject := field.value.(map[string]any); isObject {
			field.value = nested["status"]
		}
		if said := fmt.Sprint(field.value); field.good.MatchString(said) {
			return fail("a report that does not call a refused credential good", "the vendor refuses the credential (%d requests got 401), and doctor says %s: %q",
				len(c.requests), field.key, o.excerpt(said)).in(fileOf(c.Command))
		}
	}
	if len(c.requests) == 0 {
		return skip("doctor did not ask the vendor").in(fileOf(c.Command))
	}
	return pass("doctor did not call the refused credential good").in(fileOf(c.Command))
}

func (o vendorFaultsSeen) judgeFailedSync() Check {
	var checks []Check
	for _, c := range o.syncs {
		failed := len(only(c.requests, notLogin))
		check := pass("sync %s (%s)", ending(c.Command), c.fault)
		switch {
		case failed == 0:
			check = skip("sync %s without reading from the vendor (%s)", ending(c.Command), c.fault)
		case c.TimedOut:
			check = skip("sync %s (%s)", ending(c.Command), c.fault)
		case c.RC == 0:
			check = fail("a sync that exits non-zero when every request fails", "sync exited 0 although all %d requests failed (%s)", failed, c.fault)
		}
		checks = append(checks, check.in(fileOf(c.Command)))
	}
	return gravest(checks)
}
