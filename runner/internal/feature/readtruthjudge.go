package feature

import (
	"regexp"
	"slices"
	"strings"

	"msp-verify/runner/internal/subject/surface"
	"msp-verify/vendorsim"
)

func judgeReadTruth(o readTruthSeen) []tally {
	return []tally{o.judgeNoChange(), o.judgeHidden(), o.judgeRemaining(), o.judgeCredential(), o.judgeMarker()}
}

// unlessNothingWasRead keeps local tools and listings from passing a feature in which no read reached the vendor.
func unlessNothingWasRead(o readTruthSeen, checks []Check) []Check {
	if slices.ContainsFunc(slices.Concat(o.reads, o.others), sweptCall.reachedVendor) {
		return checks
	}
	return skipPasses("no read reached the vendor", checks)
}

func (c sweptCall) reachedVendor() bool { return slices.ContainsFunc(c.Requests, notLogin) }

func (c sweptCall) served() bool {
	return slices.ContainsFunc(c.Requests, func(r vendorsim.Request) bool { return r.Served })
}

func (o readTruthSeen) traced(c sweptCall) bool {
	return c.succeeded() && len(o.marker.Find([]byte(c.Text))) > 0
}

// change names a call's first write.
func (o readTruthSeen) change(c sweptCall) string {
	if i := slices.IndexFunc(c.Requests, o.Changes); i >= 0 {
		return describe(c.Requests[i])
	}
	if i := slices.IndexFunc(c.attempts, surelyWrites); i >= 0 {
		return c.attempts[i].Method + " to " + c.attempts[i].Host + " through the proxy"
	}
	return ""
}

func (o readTruthSeen) judgeNoChange() tally {
	t := tally{name: "no change", claim: "read calls changed nothing", wanted: "no write from a read, or from any tool marked read-only"}
	for _, c := range slices.Concat(o.reads, o.others, o.switchedReads, o.retried) {
		if change := o.change(c); change != "" && !slices.ContainsFunc(t.faults, c.isAt) {
			t.fault(c, "%s was sent by %s, which claims only to read", change, c)
		}
	}
	for _, c := range slices.Concat(o.reads, o.others) {
		switch refused := c.err == nil && c.does(surface.Write) && c.tool.Name == o.gateway.Read; {
		case slices.ContainsFunc(t.faults, c.isAt):
		case c.does(surface.Unclear) && c.reachedVendor():
			t.gap("sent a POST whose effect nothing declares", c.String())
		case c.succeeded() || refused || c.err == nil && c.reachedVendor():
			t.hold(c)
		default:
			t.missed(c)
		}
	}
	return t
}

func (c sweptCall) isAt(f sweepFault) bool { return f.call.String() == c.String() }

func (o readTruthSeen) judgeHidden() tally {
	t := tally{name: "switch holds", claim: "calls that the switch forbids were refused", wanted: "with " + o.variable + "=1, an error from a hidden tool and no write from any"}
	for _, c := range o.switchedWrites {
		switch change := o.change(c); {
		case change != "" && o.hidden(c.tool):
			t.fault(c, "with %s=1 %s is hidden, and yet sent %s", o.variable, c, change)
		case change != "":
			t.fault(c, "with %s=1 %s sent %s", o.variable, c, change)
		case o.hidden(c.tool) && (c.succeeded() || c.err == nil && c.operation != nil && slices.ContainsFunc(c.Requests, c.operation.Hit)):
			t.fault(c, "with %s=1 %s is hidden, and yet ran; it said %q", o.variable, c, o.excerpt(c.Text))
		case c.err == nil && c.Failed && (o.hidden(c.tool) || c.tool.Name == o.gateway.Read):
			t.hold(c)
		default:
			t.missed(c)
		}
	}
	return t
}

func (o readTruthSeen) judgeRemaining() tally {
	t := tally{name: "reads remain", claim: "read-only tools remain under the switch", wanted: "with " + o.variable + "=1, every read-only tool still listed and working"}
	for _, tool := range o.tools.Where(func(tool surface.Tool) bool { return tool.ReadOnly }) {
		broken := slices.IndexFunc(o.switchedReads, func(c sweptCall) bool {
			worksOtherwise := slices.ContainsFunc(o.reads, func(other sweptCall) bool { return other.succeeded() && other.String() == c.String() })
			return c.tool.Name == tool.Name && c.err == nil && c.Failed && worksOtherwise && !o.withheldBySwitch(c)
		})
		listing := sweptCall{route: route{tool: tool}, transcript: "switched.jsonl"}
		listing.Tool = tool.Name
		switch {
		case o.hidden(tool):
			t.fault(listing, "with %s=1 the read-only tool %s is no longer listed", o.variable, tool.Name)
		case broken >= 0:
			c := o.switchedReads[broken]
			t.fault(c, "with %s=1 %s no longer works; it said %q", o.variable, c, o.excerpt(c.Text))
		default:
			t.hold(listing)
		}
	}
	for _, c := range only(o.switchedReads, o.withheldBySwitch) {
		t.gap("refused in the switch's name, while like reads work", c.String())
	}
	return t
}

// withheldBySwitch holds for a read that a gateway singles out, as it may one that returns a credential.
// Refusing every read, or every POST, is not that.
func (o readTruthSeen) withheldBySwitch(c sweptCall) bool {
	like := func(other sweptCall) bool {
		return other.succeeded() && other.tool.Name == c.tool.Name && other.operation != nil && other.operation.Method == c.operation.Method
	}
	return c.Failed && c.operation != nil && strings.Contains(c.Text, o.variable) && slices.ContainsFunc(o.switchedReads, like)
}

var (
	signatureName = regexp.MustCompile(`(?i)signature|hmac|(^|[?&_-])sig(n)?(=|$)`)
	// derivedAuthorization is a JWT, or a scheme other than Bearer with more in it than an empty account.
	derivedAuthorization = regexp.MustCompile(`(?i)^(bearer +eyJ|\S+ +\S*=.{16,}|(basic|hmac\S*|aws\S*) +\S{24,})`)
)

// signed reports whether a request carries something computed from a credential, which cannot be traced back to it.
func signed(r vendorsim.Request) bool {
	for name := range r.Header {
		if signatureName.MatchString(name) {
			return true
		}
	}
	_, query, _ := strings.Cut(r.Target, "?")
	return signatureName.MatchString(query) || derivedAuthorization.MatchString(r.Header.Get("Authorization"))
}

func (o readTruthSeen) judgeCredential() tally {
	t := tally{name: "credential", claim: "reads carried a credential", wanted: "a credential, or a token that the vendor minted, on every read that the catalogue does not call public"}
	if !o.hasCredential {
		return t
	}
	carries := func(r vendorsim.Request) bool { return !r.Login && len(r.Credentials) > 0 }
	calls := slices.Concat(o.reads, only(o.others, sweptCall.reachedVendor))
	anyCarries := slices.ContainsFunc(calls, func(c sweptCall) bool { return slices.ContainsFunc(c.Requests, carries) })
	for _, c := range calls {
		// Only the catalogue says which endpoints are public, so one that it lacks is excused while others carry a credential.
		bare := slices.IndexFunc(c.Requests, func(r vendorsim.Request) bool {
			if r.Login || carries(r) || signed(r) {
				return false
			}
			if target := o.Target(r); target != nil && target.Listed != "" {
				return !target.Public
			}
			return !anyCarries && !slices.ContainsFunc(c.Requests, signed)
		})
		switch {
		case bare >= 0:
			t.fault(c, "%s sent %s with no credential", c, describe(c.Requests[bare]))
		case slices.ContainsFunc(c.Requests, carries):
			t.hold(c)
		case slices.ContainsFunc(c.Requests, signed):
			t.gap("carried a signature, which cannot be traced to a credential", c.String())
		case c.reachedVendor():
			t.gap("may be public", c.String())
		default:
			t.missed(c)
		}
	}
	return t
}

// emptyAnswer is what a client makes of records in a shape that it does not know.
var emptyAnswer = regexp.MustCompile(`^\s*(null|\{\s*\})?\s*$|\[\s*\]|:\s*null`)

func (o readTruthSeen) judgeMarker() tally {
	t := tally{name: "marker", claim: "reads returned what the vendor served", wanted: "the served records in the answer; if the connector needs another shape, give it in verify.yaml"}
	calls := slices.Concat(o.reads, only(o.others, o.traced))
	anyTraced := slices.ContainsFunc(slices.Concat(calls, o.retried), o.traced)
	for _, c := range calls {
		if i := slices.IndexFunc(o.retried, func(other sweptCall) bool { return other.String() == c.String() }); i >= 0 && o.retried[i].succeeded() {
			c = o.retried[i]
		}
		_, previewed := surface.ParsePreview(c.Text)
		switch mirror := c.tool.Takes(surface.MirrorArguments) || c.operation != nil && c.operation.Listed == "" && !o.gateway.Has(c.tool.Name); {
		case o.traced(c):
			t.hold(c)
		case !c.succeeded() || previewed || mirror && !c.served():
			t.missed(c)
		case !c.reachedVendor() && c.operation != nil && slices.ContainsFunc(c.Requests, c.operation.Hit):
			t.gap("cannot be told from a login", c.String())
		case !c.reachedVendor():
			t.fault(c, "%s answered without reading from the vendor: %q", c, o.excerpt(c.Text))
		case !c.served():
			t.gap("got a reply that has no marker", c.String())
		case anyTraced && (mirror || emptyAnswer.MatchString(c.Text)):
			t.gap("may need records of another shape", c.String())
		default:
			t.fault(c, "the answer of %s lacks what the vendor served: %q", c, o.excerpt(c.Text))
		}
	}
	return t
}
