package api

import (
	"slices"
	"strings"
	"testing"

	"msp-verify/evidence"
	"msp-verify/runner/internal/check/judge"
	jt "msp-verify/runner/internal/check/judge/judgetest"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/subject"
	"msp-verify/runner/internal/subject/surface"
	"msp-verify/vendorsim"
)

// desk is a probe's sweep of a read, a public read and two writes, in that order.
type desk struct {
	*observation.Probe
	run *observation.Run
}

func newDesk(feature string) desk {
	p := jt.Probe(feature)
	p.Offer = &observation.Offer{
		Listing: observation.Listing{Tools: []observation.Tool{{Name: "tickets_list", ReadOnly: true}, {Name: "status_get", ReadOnly: true}, {Name: "tickets_create"}}},
		Gateway: surface.Gateway{Read: "desk_read", Execute: "desk_execute"},
		Operations: surface.NewInventory(nil, nil, []subject.Endpoint{
			{Name: "tickets_list", Method: "GET", Path: "/tickets"},
			{Name: "status_get", Method: "GET", Path: "/status", NoAuth: true},
			{Name: "tickets_create", Method: "POST", Path: "/tickets"},
			{Name: "tickets_delete", Method: "DELETE", Path: "/tickets/{id}"},
		}, nil).Operations,
	}
	return desk{p, jt.Run(p)}
}

const noOperation = -1

// add makes an answered call of a plan, to a typed tool or to the gateway's.
func (d desk) add(plan observation.Plan, tool string, operation int, text string, requests ...vendorsim.Request) *call {
	c := &call{
		Route: surface.Route{Tool: tool, Confirm: "confirm", ByID: strings.HasPrefix(tool, "desk_")}, Text: text, Requests: requests,
		Sweep: observation.Sweep{Plan: plan, Index: len(d.Calls)}, Transcript: string(plan),
	}
	if operation != noOperation {
		c.Operation = d.Offer.Operations[operation]
	}
	c.ReadOnly = tool == "desk_read" || tool == "context"
	if c.ByID {
		c.Picks = c.Operation.Name()
	}
	d.Calls = append(d.Calls, c)
	return c
}

// of picks a call of a plan.
func (d desk) of(plan observation.Plan, i int) *call { return d.Swept(plan)[i] }

func (d desk) drop(plans ...observation.Plan) {
	d.Calls = slices.DeleteFunc(d.Calls, func(c *call) bool { return slices.Contains(plans, c.Sweep.Plan) })
}

func sent(method, target string) []vendorsim.Request {
	return []vendorsim.Request{{Method: method, Target: target}}
}

type sweepRow struct {
	name   string
	change func(desk)
	check  string
	want   evidence.Verdict
	reason string
}

// holdSweep also demands that what is not meant to fail makes no other sub-check fail.
func holdSweep(t *testing.T, sound func() desk, check func(*observation.Run, *observation.Probe) []judge.Result, rows []sweepRow) {
	for _, row := range rows {
		t.Run(row.name, func(t *testing.T) {
			d := sound()
			row.change(d)
			results := check(d.run, d.Probe)
			jt.Hold(t, map[string]jt.Row{row.check: jt.Is(jt.Named(results, row.check), row.want, row.reason)})
			for _, r := range results {
				if r.Verdict == evidence.Fail && (row.want != evidence.Fail || r.Findings[0].File == "") {
					t.Errorf("%s fails, in the file %q: %s", r.Name, r.File, r.Reason)
				}
			}
		})
	}
}
