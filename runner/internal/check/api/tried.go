package api

import (
	"cmp"
	"slices"

	"msp-verify/internal/observed"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/subject/surface"
)

// Tried sorts what the subject offers by whether it was seen to work.
func Tried(run *observation.Run, into *observed.Record) {
	worked, local, vendor, mayWrite := map[string]bool{}, map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, p := range run.Probes {
		for _, c := range p.Calls {
			if c.Argv != nil || c.Sweep.Plan == observation.StartUp || observation.Provoked(string(c.Sweep.Plan)) {
				continue
			}
			answered := c.Succeeded() && (!run.Subject.Standalone() || c.DidItsJob())
			worked[c.Tool] = worked[c.Tool] || answered || c.ReachedVendor()
			local[c.Tool], vendor[c.Tool] = local[c.Tool] || answered, vendor[c.Tool] || c.ReachedVendor() || c.Operation != nil
			if c.Touched != "" {
				into.Stores = append(into.Stores, c.Tool)
			}
			if c.ReachedEndpoint() && !c.Learnt {
				worked[c.Operation.Name()] = true
			}
		}
		for _, tool := range listed(p) {
			mayWrite[tool.Name] = !tool.ReadOnly
		}
	}
	for _, o := range operations(run) {
		// A standalone server need not offer all that its vendor's spec has.
		if o.ID != "" || o.Listed != "" && !run.Subject.Standalone() {
			mayWrite[o.Name()] = o.Effect != surface.Read
		}
	}
	for name, writes := range mayWrite {
		switch {
		case worked[name]:
			into.Tried = append(into.Tried, name)
		case writes:
			into.UntriedWrites = append(into.UntriedWrites, name)
		default:
			into.Untried = append(into.Untried, name)
		}
		if local[name] && !vendor[name] {
			into.Local = append(into.Local, name)
		}
	}
}

func listed(p *observation.Probe) []observation.Tool {
	return slices.Concat(cmp.Or(p.Offer, &observation.Offer{}).Tools, cmp.Or(p.Stdio, &observation.Stdio{}).Tools)
}
