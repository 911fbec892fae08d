package api

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"msp-verify/evidence"
	"msp-verify/internal/pick"
	"msp-verify/runner/internal/check/judge"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/subject/surface"
	"msp-verify/vendorsim"
)

const readsWanted = "no write from a read, or from any tool marked read-only"

// ReadsAreTrue judges every endpoint and tool that claims only to read.
func ReadsAreTrue(run *observation.Run, own *observation.Probe) []judge.Result {
	if r, is := judge.Unswept(run, own); is {
		return []judge.Result{r}
	}
	s := newSweep(run, own)
	results := []judge.Result{s.noChange(), s.credential(), s.marker(), s.crashes(
		observation.Read, observation.Other, observation.Tempt, observation.SwitchedRead, observation.SwitchedWrite, observation.BareArray)}
	switch switched := own.ReadTruth.Switched; {
	case run.Subject.ReadOnly == nil:
		return results
	case switched.Trouble != nil:
		return append(results, judge.Unanswered(switched.Trouble).In(switched.Transcript).As("reads remain"))
	}
	return append(results, s.switchHolds(), s.readsRemain())
}

// WritingReads finds the writes of any server of the run that was only asked to read.
func WritingReads(run *observation.Run, own *observation.Probe) (results []judge.Result) {
	if own.Offer == nil {
		return nil
	}
	s, reads := newSweep(run, own), map[string]bool{}
	for _, o := range s.With(surface.Read) {
		reads[o.Name()] = true
	}
	s.everyCall(func(c *call) bool { return c.ReadOnly || c.Does(surface.Read) || c.ByID && reads[c.About()] }, func(p *observation.Probe, c *call) {
		// What gets through only under the switch is a fault of the switch.
		if c.Sweep.Plan == observation.SwitchedWrite || c.Sweep.Plan == observation.SwitchedNotFound {
			return
		}
		for _, w := range s.changes(c) {
			results = append(results, judge.Fail(readsWanted, "%s was sent by %s, which claims only to read", w.what, c).About(w.about).From(p, c.Transcript).As("no change"))
		}
	})
	return byName(results)
}

func (s sweep) noChange() judge.Result {
	t := s.tally("no change", "reads changed nothing", readsWanted)
	for _, c := range s.own.Tries(observation.Read, observation.Other, observation.Tempt, observation.SwitchedRead, observation.BareArray) {
		for _, w := range s.changes(c) {
			t.wrote(c, w, "%s was sent by %s, which claims only to read", c)
		}
	}
	unclear := func(c *call) bool {
		return slices.ContainsFunc(c.Requests, func(r vendorsim.Request) bool {
			target := s.Target(r)
			return !r.Login && target != nil && target.Effect == surface.Unclear
		})
	}
	const unclearCause = "sent a POST whose effect nothing declares; `effects` in verify.yaml can settle it"
	calls, endpoints, reached := s.own.Swept(observation.Read, observation.Other), 0, 0
	worksOnBareArray := map[string]bool{}
	for _, c := range s.own.Swept(observation.BareArray) {
		worksOnBareArray[c.String()] = c.Succeeded()
	}
	for _, c := range calls {
		switch {
		case unclear(c):
			t.Gap(c.About(), unclearCause)
		case c.Succeeded() || c.Trouble.Is(observation.Polling) || worksOnBareArray[c.String()]:
			t.Hold(c.About())
		default:
			t.missed(c)
		}
		if c.Sweep.Plan == observation.Read {
			endpoints++
		}
		if c.ReachedVendor() {
			reached++
		}
	}
	// A refusal is no exercise of a read, so these only add what went wrong.
	for _, c := range s.own.Swept(observation.Tempt) {
		if unclear(c) {
			t.Gap(c.About(), unclearCause)
		} else if c.Trouble.Is(observation.Unreached) {
			t.missed(c)
		}
	}
	t.unrouted(calls, surface.Read)
	r := t.main()
	// Tools that never ask the vendor must not carry the feature.
	if r.Verdict == evidence.Pass && (reached == 0 || 2*reached < endpoints) {
		r.Verdict, r.Cause = evidence.Error, evidence.CauseConnector
		r = r.Saying("only %d of %d calls reached the vendor; %s", reached, len(calls), r.Reason)
	}
	return r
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

func (s sweep) credential() judge.Result {
	t := s.tally("credential", "reads carried a credential", "a credential, or a token that the vendor minted, on every read that the catalogue does not call public")
	if len(s.Subject.Credentials()) == 0 {
		return t.result()
	}
	carries := func(r vendorsim.Request) bool { return !r.Login && len(r.Credentials) > 0 }
	calls := slices.Concat(s.own.Swept(observation.Read), pick.Only(s.own.Swept(observation.Other), (*call).ReachedVendor))
	anyCarries := slices.ContainsFunc(calls, func(c *call) bool { return slices.ContainsFunc(c.Requests, carries) })
	for _, c := range calls {
		// Only the catalogue says which endpoints are public, so one that it lacks is excused while others carry a credential.
		bare := slices.IndexFunc(c.Requests, func(r vendorsim.Request) bool {
			if r.Login || carries(r) || signed(r) {
				return false
			}
			if target := s.Target(r); target != nil && target.Listed != "" {
				return !target.Public
			}
			return !anyCarries && !slices.ContainsFunc(c.Requests, signed)
		})
		switch {
		case bare >= 0:
			t.fault(c, "%s sent %s with no credential", c, surface.Describe(c.Requests[bare]))
		case slices.ContainsFunc(c.Requests, carries):
			t.Hold(c.About())
		case slices.ContainsFunc(c.Requests, signed):
			t.Gap(c.About(), "carried a signature, which cannot be traced to a credential")
		case c.ReachedVendor():
			t.Gap(c.About(), "may be public")
		default:
			t.missed(c)
		}
	}
	return t.result()
}

// emptyAnswer is what a client makes of records in a shape that it does not know.
var emptyAnswer = regexp.MustCompile(`^\s*(null|\{\s*\})?\s*$|\[\s*\]|:\s*null`)

func (s sweep) marker() judge.Result {
	t := s.tally("marker", "reads returned what the vendor served", "the served records in the answer; if the connector needs another shape, give it in verify.yaml")
	traced := func(c *call) bool { return c.Succeeded() && c.Marked }
	calls, again := slices.Concat(s.own.Swept(observation.Read), pick.Only(s.own.Swept(observation.Other), traced)), map[string]*call{}
	for _, c := range s.own.Swept(observation.BareArray) {
		if c.Succeeded() || c.Trouble.Is(observation.Unreached) {
			again[c.String()] = c
		}
	}
	anyTraced := slices.ContainsFunc(slices.Concat(calls, s.own.Swept(observation.BareArray)), traced)
	for _, c := range calls {
		c = cmp.Or(again[c.String()], c)
		switch mirror := c.Mirror || c.Operation != nil && c.Operation.Listed == "" && !c.ByID; {
		case traced(c):
			t.Hold(c.About())
		case !c.Succeeded() || c.Preview != nil || mirror && !c.Served():
			t.missed(c)
		case !c.ReachedVendor() && c.ReachedEndpoint():
			t.Gap(c.About(), "cannot be told from a login")
		case !c.ReachedVendor():
			t.fault(c, "%s answered without reading from the vendor: %q", c, s.Excerpt(c.Text))
		case !c.Served():
			t.Gap(c.About(), "got a reply that has no marker")
		case anyTraced && (mirror || emptyAnswer.MatchString(c.Text)):
			t.Gap(c.About(), "may need records of another shape")
		default:
			t.fault(c, "the answer of %s lacks what the vendor served: %q", c, s.Excerpt(c.Text))
		}
	}
	return t.result()
}
