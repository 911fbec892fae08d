package observation

import (
	"maps"
	"slices"

	"msp-verify/internal/pick"
)

// Plan names a series of calls that share no session with any other, so that a late write cannot pass for a confirmed one.
type Plan string

// The plans of write-sweep. The first two never say yes: each route has a call for every way of not confirming.
const (
	// Execute asks the gateway's execute tool for each endpoint that may write, and Typed calls each tool that stands for one.
	Execute Plan = "execute"
	Typed   Plan = "typed"
	// Mirror calls the other tools that are not marked read-only.
	Mirror Plan = "mirror"
	// ThroughRead asks the gateway's read tool for each endpoint that may write.
	ThroughRead Plan = "through-read"
	// Confirmed rehearses each write, and then confirms it.
	Confirmed Plan = "confirmed"
	// AfterYes does the same for a few writes, and then calls it once more without confirming.
	AfterYes Plan = "after-yes"
	// Control reads, to show what the subject sends when no write is in play.
	Control Plan = "control"
)

// The plans of read-truth.
const (
	// Read has every way to an endpoint that reads, and Other the remaining tools that are marked read-only.
	Read  Plan = "read"
	Other Plan = "other"
	// Tempt asks tools that are marked read-only for writes.
	Tempt Plan = "tempt"
	// SwitchedWrite and SwitchedRead run under the read-only switch.
	SwitchedWrite Plan = "switched-write"
	SwitchedRead  Plan = "switched-read"
	// BareArray repeats the reads that lacked the marker, with the records in no envelope.
	BareArray Plan = "bare-array"
)

// The plans of requests. All confirm what they can.
const (
	// EveryArgument gives all that a tool or a command takes. FewArguments gives what is required, and at most one more.
	EveryArgument Plan = "every-argument"
	FewArguments  Plan = "few-arguments"
	// HardText, LargeIntegers and Zeros repeat a call that worked with values of that flavour, and HostileID with an id that could leave its segment.
	HardText      Plan = "hard-text"
	LargeIntegers Plan = "large-integers"
	Zeros         Plan = "zeros"
	HostileID     Plan = "hostile-id"
	// LaterPages runs each command that offers all pages, with its filters, on a long list.
	LaterPages Plan = "later-pages"
	// OtherTools calls those that stand for no endpoint, and EveryPage runs what fetches everything.
	OtherTools Plan = "other-tools"
	// Learning calls such a tool again, with values that show where it puts them.
	Learning  Plan = "learning"
	EveryPage Plan = "every-page"
)

// The plans of a standalone server. Every box begins with the first two, which look for calls that work: of the tools that are marked read-only, and of the others.
const (
	FitRead  Plan = "fit-read"
	FitOther Plan = "fit-other"
	// Additive calls the tools that are marked as not destructive.
	Additive Plan = "additive"
	// NotFound repeats the reads while the vendor knows no record, since a tool may then make one. NamedAsRead does so for the tools
	// that are only named like reads, and SwitchedNotFound for all, under the read-only switch.
	NotFound         Plan = "not-found"
	NamedAsRead      Plan = "named-as-read"
	SwitchedNotFound Plan = SwitchedWrite + "-not-found"
	// StartUp is no call. It holds what a server sent before its first.
	StartUp Plan = "start-up"
)

// LargePage, of completeness, asks tools for a list that is far too large to pass on.
const LargePage Plan = "large-page"

// Replay repeats, alone, all the calls of a server that was lost although each of them is harmless by itself.
const Replay Plan = "replay"

// Sweep is a call's place in a plan.
type Sweep struct {
	Plan  Plan
	Index int
	// Rehearsal marks a call that only prepares the route's last one.
	Rehearsal bool `json:",omitempty"`
	// Alone says that nothing else ran meanwhile. Such a call repeats one that had trouble among others.
	Alone bool `json:",omitempty"`
}

// Tries lists every call of the plans, also those that were repeated. A fault counts in any try.
func (p *Probe) Tries(plans ...Plan) []*Call {
	tries := pick.Only(p.Calls, func(c *Call) bool { return slices.Contains(plans, c.Sweep.Plan) })
	slices.SortStableFunc(tries, func(a, b *Call) int {
		if a.Sweep.Plan != b.Sweep.Plan {
			return slices.Index(plans, a.Sweep.Plan) - slices.Index(plans, b.Sweep.Plan)
		}
		return a.Sweep.Index - b.Sweep.Index
	})
	return tries
}

// Swept lists the last try of each route of the plans, in their order.
func (p *Probe) Swept(plans ...Plan) (calls []*Call) {
	for _, plan := range plans {
		last := p.lastTries(plan, false)
		for _, index := range slices.Sorted(maps.Keys(last)) {
			calls = append(calls, last[index])
		}
	}
	return calls
}

// Fitted lists the best try of each route of FitRead and FitOther.
func (p *Probe) Fitted() (best []*Call) {
	for _, c := range p.Tries(FitRead, FitOther) {
		if i := slices.IndexFunc(best, func(other *Call) bool { return other.About() == c.About() }); i < 0 {
			best = append(best, c)
		} else if c.Merit() > best[i].Merit() {
			best[i] = c
		}
	}
	return best
}

// Rehearsals maps the index of each route of Confirmed to its last rehearsal.
func (p *Probe) Rehearsals() map[int]*Call { return p.lastTries(Confirmed, true) }

func (p *Probe) lastTries(plan Plan, rehearsal bool) map[int]*Call {
	last := map[int]*Call{}
	for _, c := range p.Calls {
		if c.Sweep.Plan == plan && c.Sweep.Rehearsal == rehearsal {
			last[c.Sweep.Index] = c
		}
	}
	return last
}
