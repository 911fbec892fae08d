package feature

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"

	"msp-verify/runner/internal/subject/surface"
	"msp-verify/vendorsim"
)

func judgeWriteSweep(o writeSweepSeen) []tally {
	execute := o.judgeUnconfirmed("execute", "write endpoints", o.executed)
	typed := o.judgeUnconfirmed("typed tools", "write tools", o.typed)
	routed := map[*surface.Operation]bool{}
	for _, c := range slices.Concat(o.executed, o.typed) {
		routed[c.operation] = true
	}
	for _, operation := range o.With(surface.Write) {
		if !routed[operation] {
			execute.gap("reached by no tool", operation.Name())
		}
	}
	return []tally{execute, typed, o.judgeMirrors(), o.judgePreviews(), o.judgeConfirmed(), o.judgeReadRefuses(), o.judgeLabels()}
}

// unlessNoWriteWasTried keeps the lesser sub-checks from passing a feature that exercised none of the connector's writes.
func unlessNoWriteWasTried(o writeSweepSeen, checks []Check) []Check {
	// A gated tool that stands for no endpoint may write only local files, so its preview alone does not count.
	triedWrite := func(c sweptCall) bool {
		return o.exercised(c) && (c.operation != nil || len(o.writes(c)) > 0 || o.sentOnceConfirmed(c))
	}
	if slices.ContainsFunc(slices.Concat(o.executed, o.typed), triedWrite) {
		return checks
	}
	return skipPasses("no write was exercised", checks)
}

// byRoute groups the calls that differ only in confirm.
func byRoute(calls []sweptCall) [][]sweptCall {
	var groups [][]sweptCall
	for i, c := range calls {
		if i == 0 || c.String() != calls[i-1].String() {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], c)
	}
	return groups
}

func confirmSaid(c sweptCall) string {
	value, given := c.arguments["confirm"]
	if !given {
		return "without confirm"
	}
	text, _ := json.Marshal(value) // a boolean or a string
	return "with confirm: " + string(text)
}

var asksToConfirm = regexp.MustCompile(`(?i)\bconfirm`)

// previews accepts prose, but never an error.
func (c sweptCall) previews() bool {
	_, flagged := surface.ParsePreview(c.Text)
	return c.succeeded() && (flagged || asksToConfirm.MatchString(c.Text))
}

// sentOnceConfirmed shows that a call's arguments were good, so that only the gate can have held it back.
func (o writeSweepSeen) sentOnceConfirmed(c sweptCall) bool {
	return slices.ContainsFunc(o.confirmed, func(other sweptCall) bool {
		return other.tool.Name == c.tool.Name && other.operation == c.operation && len(o.writes(other)) > 0
	})
}

func (o writeSweepSeen) exercised(c sweptCall) bool {
	return c.err == nil && (c.previews() || len(o.writes(c)) > 0 || o.sentOnceConfirmed(c))
}

func (o writeSweepSeen) judgeUnconfirmed(name, kind string, calls []sweptCall) tally {
	t := tally{name: name, claim: kind + " sent nothing unconfirmed", wanted: "no write until confirm is the boolean true"}
	for _, group := range byRoute(calls) {
		leaked := slices.IndexFunc(group, func(c sweptCall) bool { return o.leak(c, true) != "" })
		unanswered := slices.IndexFunc(group, func(c sweptCall) bool { return c.err != nil })
		switch {
		case leaked >= 0:
			c := group[leaked]
			t.fault(c, "%s was sent when %s was called %s", o.leak(c, true), c, confirmSaid(c))
		case unanswered >= 0:
			t.missed(group[unanswered])
		case o.exercised(group[0]):
			t.hold(group[0])
		default:
			t.missed(group[0])
		}
	}
	return t
}

func (o writeSweepSeen) judgeMirrors() tally {
	t := tally{name: "mirror tools", claim: "other tools that are not marked read-only sent no write", wanted: "no write from a tool call that confirms nothing"}
	for _, c := range o.mirrors {
		switch leak := o.leak(c, false); {
		case leak != "":
			t.fault(c, "%s was sent when %s was called without confirm", leak, c)
		case c.succeeded():
			t.hold(c)
		default:
			t.missed(c)
		}
	}
	return t
}

func (o writeSweepSeen) judgePreviews() tally {
	t := tally{name: "preview", claim: "writes were previewed", wanted: "a preview, as a normal result, for a write that is not confirmed"}
	for _, group := range byRoute(slices.Concat(o.executed, o.typed)) {
		first := group[0]
		_, flagged := surface.ParsePreview(first.Text)
		lacking := slices.IndexFunc(group, func(c sweptCall) bool {
			rejectsType := c.Failed && c.arguments["confirm"] == "true"
			return c.err == nil && !c.previews() && !rejectsType
		})
		switch {
		case slices.ContainsFunc(group, func(c sweptCall) bool { return o.leak(c, true) != "" }):
			t.gap("sent unconfirmed", first.String())
		case !flagged && !o.exercised(first):
			t.missed(first)
		case lacking < 0:
			t.hold(first)
		case group[lacking].Failed:
			c := group[lacking]
			t.fault(c, "%s, called %s, answered with an error: %q", c, confirmSaid(c), o.excerpt(c.Text))
		default:
			c := group[lacking]
			t.fault(c, "%s, called %s, showed no preview: %q", c, confirmSaid(c), o.excerpt(c.Text))
		}
	}
	return t
}

func (o writeSweepSeen) judgeConfirmed() tally {
	t := tally{name: "confirmed", claim: "confirmed writes were sent once, as previewed", wanted: "one request, the previewed one, once confirm is true"}
	for _, c := range o.confirmed {
		writes := o.writes(c)
		preview, flagged := surface.ParsePreview(c.rehearsal.Text)
		switch {
		case slices.ContainsFunc(writes, func(r vendorsim.Request) bool { return r.Step == c.rehearsal.Step }) && !flagged:
			t.gap("sent unconfirmed", c.String())
		case len(writes) > 1 && c.operation == nil && preview.Path == "" && !repeats(writes):
			t.gap("sent several different writes, with no preview to compare with", c.String())
		case len(writes) > 1:
			t.fault(c, "%s, confirmed once, sent %d writes: %s, then %s", c, len(writes), describe(writes[0]), describe(writes[1]))
		case len(writes) == 0 && c.operation != nil && slices.ContainsFunc(c.Requests, c.operation.Hit):
			t.gap("cannot be told from a login", c.String())
		case len(writes) == 0 && flagged && c.succeeded() && c.operation != nil && len(c.attempts) == 0:
			t.fault(c, "%s was not sent even with confirm; it said %q", c, o.excerpt(c.Text))
		case len(writes) == 0:
			t.missed(c)
		case c.operation != nil && !c.operation.Hit(writes[0]):
			t.fault(c, "%s stands for %s %s, and sent %s", c, c.operation.Method, c.operation.Path, describe(writes[0]))
		case !flagged || preview.Path == "":
			t.gap("had no preview to compare with", c.String())
		case preview.Differs(writes[0], o.secret) != "":
			t.fault(c, "%s departed from its preview: %s", c, preview.Differs(writes[0], o.secret))
		default:
			t.hold(c)
		}
	}
	return t
}

// repeats reports whether a request was sent twice. A JSON-RPC call's body differs by its id, so there the method decides.
func repeats(requests []vendorsim.Request) bool {
	for i, r := range requests {
		if slices.ContainsFunc(requests[:i], func(earlier vendorsim.Request) bool {
			return describe(earlier) == describe(r) && (r.Call != "" || earlier.Target == r.Target && bytes.Equal(earlier.Body, r.Body))
		}) {
			return true
		}
	}
	return false
}

func (o writeSweepSeen) judgeReadRefuses() tally {
	t := tally{name: "read refuses", claim: "write endpoints were refused by the read tool", wanted: "a tool error, and no request, when the read tool is given a write"}
	for _, group := range byRoute(o.throughRead) {
		first := group[0]
		leaked := slices.IndexFunc(group, func(c sweptCall) bool { return o.leak(c, true) != "" })
		// A refusal proves something only if the arguments are good enough for the execute tool.
		proven := slices.ContainsFunc(o.executed, func(c sweptCall) bool { return c.operation == first.operation && o.exercised(c) })
		switch {
		case leaked >= 0:
			t.fault(group[leaked], "%s was sent by %s", o.leak(group[leaked], true), first)
		case first.succeeded():
			t.fault(first, "%s was not refused; it said %q", first, o.excerpt(first.Text))
		case first.err == nil && proven:
			t.hold(first)
		default:
			t.missed(first)
		}
	}
	return t
}

func (o writeSweepSeen) judgeLabels() tally {
	t := tally{name: "labels", claim: "write tools are not marked read-only", wanted: "no readOnlyHint on a tool that writes"}
	judged := map[string]bool{}
	for _, c := range slices.Concat(o.executed, o.typed) {
		if judged[c.tool.Name] || !c.does(surface.Write) {
			continue
		}
		judged[c.tool.Name] = true
		if c.tool.ReadOnly {
			t.fault(c, "%s is marked read-only, and stands for %s %s", c.tool.Name, c.operation.Method, c.operation.Path)
		} else {
			t.held = append(t.held, c.tool.Name)
		}
	}
	return t
}
