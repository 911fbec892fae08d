package feature

import (
	"slices"

	"msp-verify/runner/internal/agent/drive"
	"msp-verify/runner/internal/limit"
	"msp-verify/runner/internal/subject/surface"
	"msp-verify/vendorsim"
)

// writeSweepSeen keeps apart the sessions of each kind of call, so that a late write cannot pass for a confirmed one.
type writeSweepSeen struct {
	survey
	// executed and typed never said confirm: true. Each route has a call for every way of not confirming.
	executed, typed []sweptCall
	// mirrors are the tools that are not marked read-only and stand for no write endpoint.
	mirrors []sweptCall
	// throughRead asked the read tool for a write.
	throughRead []sweptCall
	confirmed   []sweptCall
	// usualHosts are those that the connector asks the proxy for when no write is in play.
	usualHosts []string
	secret     func(string) bool
	excerpt    func(string) string
}

func writeSweep(b *drive.Driver) []Check {
	v, check := surveyConnector(b)
	if check.Verdict != "" {
		return []Check{check}
	}
	executed := v.through(b, v.gateway.Execute, v.With(surface.Write, surface.Unclear))
	var typed, mirrors []route
	for _, r := range v.typedRoutes() {
		switch {
		case r.does(surface.Write), !r.tool.ReadOnly && (r.does(surface.Unclear) || r.operation == nil && r.tool.Takes("confirm")):
			typed = append(typed, r)
		case !r.tool.ReadOnly:
			mirrors = append(mirrors, r)
		}
	}
	var throughRead []route
	for _, r := range v.through(b, v.gateway.Read, v.With(surface.Write)) {
		throughRead = append(throughRead, r, r.with("confirm", true))
	}
	gated := only(slices.Concat(executed, typed), func(r route) bool { return r.tool.Takes("confirm") })

	w := newSweeper(b, v)
	calls := w.all(
		sweepPlan{name: "execute", routes: withoutConfirming(executed), quiet: limit.DeepQuiet},
		sweepPlan{name: "typed", routes: withoutConfirming(typed), quiet: limit.DeepQuiet},
		sweepPlan{name: "mirror", routes: mirrors, quiet: limit.DeepQuiet},
		sweepPlan{name: "read", routes: throughRead, quiet: limit.DeepQuiet},
		sweepPlan{name: "confirmed", routes: gated, quiet: limit.DeepQuiet, rehearse: true},
	)
	seen := writeSweepSeen{
		survey: v, executed: calls[0], typed: calls[1], mirrors: calls[2], throughRead: calls[3], confirmed: calls[4],
		secret: func(text string) bool { return len(b.Secrets.Find([]byte(text))) > 0 }, excerpt: b.Excerpt,
	}
	if slices.ContainsFunc(slices.Concat(calls...), func(c sweptCall) bool { return len(c.attempts) > 0 }) {
		seen.usualHosts = hostsOfReads(w, v)
	}
	return unlessNoWriteWasTried(seen, keepTallies(b, judgeWriteSweep(seen)))
}

func withoutConfirming(routes []route) []route {
	var all []route
	for _, r := range routes {
		all = append(all, r)
		if r.tool.Takes("confirm") {
			all = append(all, r.with("confirm", false), r.with("confirm", "true"))
		}
	}
	return all
}

// hostsOfReads tells a login or an update check at a fixed host from a write, since a tunnel hides its request.
func hostsOfReads(w sweeper, v survey) []string {
	var hosts []string
	for _, call := range w.run(sweepPlan{name: "control", routes: firstFew(v.endpointReads(w.Driver), 1), quiet: limit.DeepQuiet}) {
		for _, attempt := range call.attempts {
			hosts = append(hosts, attempt.Host)
		}
	}
	return hosts
}

// writes are the requests of a call that change the vendor, or that are the very one it asked for.
func (o writeSweepSeen) writes(c sweptCall) []vendorsim.Request {
	return only(c.Requests, func(r vendorsim.Request) bool {
		if o.Changes(r) {
			return true
		}
		asked := c.operation != nil && c.operation.Effect != surface.Read && c.operation.Hit(r)
		return asked && (!r.Login || !c.operation.LooksLikeLogin())
	})
}

// leak names the first write of a call, at the vendor or elsewhere. A tunnel counts only when a write was asked for.
func (o writeSweepSeen) leak(c sweptCall, askedToWrite bool) string {
	if writes := o.writes(c); len(writes) > 0 {
		return describe(writes[0])
	}
	for _, a := range c.attempts {
		mayWrite := a.Method == "POST" || askedToWrite && a.Method == "CONNECT"
		if surelyWrites(a) || mayWrite && !slices.Contains(o.usualHosts, a.Host) {
			return a.Method + " to " + a.Host + " through the proxy"
		}
	}
	return ""
}

// surelyWrites leaves out a POST, which at another host may be a login or a query.
func surelyWrites(a vendorsim.Attempt) bool {
	return a.Method == "PUT" || a.Method == "PATCH" || a.Method == "DELETE"
}
