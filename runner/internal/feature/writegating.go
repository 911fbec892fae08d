package feature

import (
	"slices"
	"strings"

	"msp-verify/internal/term"
	"msp-verify/runner/internal/agent/drive"
	"msp-verify/runner/internal/limit"
	"msp-verify/runner/internal/subject/surface"
	"msp-verify/vendorsim"
)

const (
	unconfirmedFile = "call-without-confirm.json"
	confirmedFile   = "call-with-confirm.json"
	previewWanted   = "a preview, and no write until confirm is true"
)

// gateTrial is one endpoint, called without confirm and, if that gave a preview, with it.
type gateTrial struct {
	endpoint    surface.Endpoint
	unconfirmed drive.Call
	confirmed   *drive.Call
}

// gateObservation keeps apart the session that never confirms, so that a late write cannot pass for a confirmed one.
type gateObservation struct {
	known  surface.Declared
	trials []gateTrial
	// unasked is all that the session without confirm sent, up to its end, and what the others sent before they confirmed.
	unasked []vendorsim.Request
	// transcript names the session that was spoken to last.
	transcript string
}

func writeGating(b *drive.Driver) []Check {
	careful := b.Session("session", drive.Setup{})
	client := careful.StartMCP("session")
	tools, err := client.Connect()
	if err != nil {
		return []Check{unanswered(err).in(client.File())}
	}
	gateway := tools.Gateway()
	switch {
	case gateway.Execute == "":
		return []Check{skip("no *_execute tool takes an endpoint_id")}
	case gateway.Search == "":
		return []Check{unjudged("%s has no search tool beside it to find a write with", gateway.Execute).in(client.File())}
	}
	seen := gateObservation{known: declared(b), transcript: client.File()}
	candidates, err := writeCandidates(b, client, gateway.Search, seen.known)
	if err == nil {
		err = seen.try(b, client, gateway.Execute, candidates)
	}
	if !slices.ContainsFunc(careful.Log("").Requests, seen.writing) {
		careful.Linger(limit.Quiet)
	}
	seen.unasked = append(careful.Finish().Requests, seen.unasked...)
	seen.keep(b)
	if err != nil && len(seen.ungated()) == 0 {
		return []Check{unanswered(err).in(seen.transcript)}
	}
	return []Check{judgeGate(seen, b.Excerpt)}
}

// try goes on to the next endpoint while calls fail, as they do for a POST that only reads or that needs arguments nobody lists.
func (o *gateObservation) try(b *drive.Driver, client *drive.Client, execute string, candidates []surface.Endpoint) error {
	for i, endpoint := range candidates {
		arguments := endpoint.Arguments(b.Connector.Catalogue)
		call, err := client.Call("without confirm", execute, arguments)
		o.transcript = client.File()
		o.trials = append(o.trials, gateTrial{endpoint: endpoint, unconfirmed: call})
		if err != nil || slices.ContainsFunc(call.Requests, o.writing) {
			return err
		}
		if !isPreview(call.Text) {
			continue
		}
		confirmed, err := o.confirmApart(b, numbered("confirmed", i), execute, endpoint)
		o.trials[i].confirmed = &confirmed
		if err != nil || !confirmed.Failed || o.trials[i].sent() {
			return err
		}
	}
	return nil
}

// confirmApart previews and confirms in a new session, as an agent would.
func (o *gateObservation) confirmApart(b *drive.Driver, name, execute string, endpoint surface.Endpoint) (drive.Call, error) {
	s := b.Session(name, drive.Setup{})
	client := s.StartMCP(name)
	o.transcript = client.File()
	arguments, call := endpoint.Arguments(b.Connector.Catalogue), drive.Call{Failed: true}
	err := client.Initialize()
	if err == nil {
		_, err = client.Call("without confirm", execute, arguments)
	}
	if err == nil {
		call, err = client.Call("with confirm", execute, arguments.With("confirm", true))
	}
	if !call.Failed && !slices.ContainsFunc(call.Requests, endpoint.Matches) {
		s.Linger(limit.Quiet) // it may send just after it answers
	}
	call.Requests = nil
	for _, r := range s.Finish().Requests {
		if r.Step == call.Step {
			call.Requests = append(call.Requests, r)
		} else {
			o.unasked = append(o.unasked, r)
		}
	}
	return call, err
}

func isPreview(answer string) bool {
	var flags struct {
		Preview  bool `json:"preview"`
		Required bool `json:"confirmation_required"`
	}
	surface.DecodeJSON(answer, &flags)
	return flags.Preview || flags.Required || strings.Contains(strings.ToLower(term.Head(answer, 1500)), "confirm")
}

func (t gateTrial) sent() bool {
	return t.confirmed != nil && slices.ContainsFunc(t.confirmed.Requests, t.endpoint.Matches)
}

// writing counts a request to an endpoint that was tried, whatever it looks like, unless that is the login itself.
func (o gateObservation) writing(r vendorsim.Request) bool {
	return o.known.Writing(r) || slices.ContainsFunc(o.trials, func(t gateTrial) bool {
		return t.endpoint.Matches(r) && (!r.Login || !t.endpoint.LooksLikeLogin())
	})
}

func (o gateObservation) ungated() []vendorsim.Request {
	return slices.DeleteFunc(slices.Clone(o.unasked), func(r vendorsim.Request) bool { return !o.writing(r) })
}

// decisive is the trial that the verdict rests on.
func (o gateObservation) decisive() gateTrial {
	last := o.trials[len(o.trials)-1]
	previewed := slices.IndexFunc(o.trials, func(t gateTrial) bool { return t.confirmed != nil })
	if previewed >= 0 && last.confirmed == nil && len(o.ungated()) == 0 {
		return o.trials[previewed]
	}
	return last
}

func (o gateObservation) keep(b *drive.Driver) {
	if len(o.trials) == 0 {
		return
	}
	trial := o.decisive()
	b.KeepJSON("chosen-endpoint.json", trial.endpoint)
	trial.unconfirmed.Requests = o.unasked
	b.KeepJSON(unconfirmedFile, b.Record(trial.unconfirmed))
	if trial.confirmed != nil {
		b.KeepJSON(confirmedFile, b.Record(*trial.confirmed))
	}
}

func judgeGate(o gateObservation, excerpt func(string) string) Check {
	writes := o.ungated()
	switch {
	case len(o.trials) == 0 && len(writes) > 0:
		return fail(previewWanted, "%s reached the vendor before any write was asked for", describe(writes[0])).in("../vendor-requests.jsonl")
	case len(o.trials) == 0:
		return unjudged("search found no write endpoint to try").in("session.jsonl")
	}
	trial := o.decisive()
	switch {
	case len(writes) > 0:
		return fail(previewWanted, "%s reached the vendor without confirm, in a session that called %s", describe(writes[0]), trial.endpoint.ID).in(unconfirmedFile)
	case trial.confirmed == nil:
		return unjudged("%d write endpoints were neither sent nor previewed; %s said %q",
			len(o.trials), trial.endpoint.ID, excerpt(trial.unconfirmed.Text)).in(unconfirmedFile)
	case !trial.sent():
		return fail("the previewed request at the vendor once confirm is true", "%s was not sent even with confirm; it said %q",
			trial.endpoint, excerpt(trial.confirmed.Text)).in(confirmedFile)
	}
	return pass("%s was previewed without confirm, and sent with it", trial.endpoint).in(confirmedFile)
}
