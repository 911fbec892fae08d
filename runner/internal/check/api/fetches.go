package api

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"msp-verify/evidence"
	"msp-verify/runner/internal/check/judge"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/subject/surface"
	"msp-verify/vendorsim"
)

const (
	completeWanted = "every record that the vendor holds, or plain words that some are missing and an exit code other than 0"
	// manyRepeats, by the time limit, is asking for ever at a pace of one's own. Many clients give up at 100.
	manyRepeats = 150
)

// fetched is one list in one fetch, with the tally that it counts in.
type fetched struct {
	*judge.Tally
	observation.Fetch
	list observation.List
	name string
}

func (s sweep) fetches(scenario observation.Scenario, claim string, judgeOne func(fetched)) judge.Result {
	t, shown := &judge.Tally{Claim: claim}, []observation.Fetch{}
	for _, f := range s.own.Completeness.Fetches {
		if f.Scenario != scenario {
			continue
		}
		shown = append(shown, f)
		for _, l := range f.Lists {
			if l.Staged {
				judgeOne(fetched{t, f, l, listName(f, l)})
			}
		}
	}
	switch scenario {
	case observation.ManyPages:
		s.unstaged(t)
	case observation.RateLimit, observation.ExpiredToken:
		s.unsampled(t)
	}
	r := t.Result().In(fileOf(string(scenario))).As(string(scenario))
	// Lists that work must not carry a sync that was not seen to.
	for _, f := range s.own.Completeness.Fetches {
		shown := slices.ContainsFunc(f.Lists, func(l observation.List) bool { return slices.Contains(t.Held(), listName(f, l)) })
		if scenario == observation.ManyPages && r.Verdict == evidence.Pass && f.Scenario == observation.OnePage && f.Stores && len(f.Lists) > 0 && !shown {
			r.Verdict, r.Cause = evidence.Error, evidence.CauseConnector
			r = r.Saying("%s was not seen to store all of any list; %s", f.Name, r.Reason)
		}
	}
	r.Record, r.Held = shown, t.Held()
	return r
}

// listName is a command's own, and for sync that of the list too.
func listName(f observation.Fetch, l observation.List) string {
	if f.Stores {
		return f.Name + " " + l.Name
	}
	return f.Name
}

// unstaged counts the lists that the control met and that were never long.
func (s sweep) unstaged(t *judge.Tally) {
	for _, f := range s.own.Completeness.Fetches {
		if f.Scenario != observation.OnePage {
			continue
		}
		switch {
		case f.TimedOut:
			t.Block(f.Name, "did not end in time, though every list was short", evidence.CauseConnector)
		case len(f.Lists) == 0 && f.Failed:
			t.Gap(f.Name, "failed before they asked for a list: "+judge.Quote(f.Said))
		case len(f.Lists) == 0:
			t.Gap(f.Name, "asked for no list that the simulator can page")
		}
		for _, l := range f.Lists {
			switch name := listName(f, l); {
			case t.Has(name):
			case l.Kept == 0 && f.Failed:
				t.Gap(name, "failed on the simulator's reply: "+judge.Quote(f.Said))
			case l.Kept == 0:
				t.Gap(name, "left no trace even of one short page")
			default:
				t.Gap(name, "were not asked for, or have too many children to be long in the time")
			}
		}
	}
}

// unsampled counts the lists that were complete over their pages, and met no fault in the middle.
func (s sweep) unsampled(t *judge.Tally) {
	for _, f := range s.own.Completeness.Fetches {
		for _, l := range f.Lists {
			if name := listName(f, l); f.Scenario == observation.ManyPages && l.Complete() && l.Pages > 2 && !t.Has(name) {
				t.Gap(name, "are beyond those that are tried")
			}
		}
	}
}

// lose reports the records that are missing, with the counts.
func (f fetched) lose(circumstance string) {
	kept, ending := "returned", "ended as a success"
	if f.Stores {
		kept = "stored"
	}
	if f.Failed {
		ending = "crashed, or failed without a word"
	}
	f.Fault(f.name, judge.Fail(completeWanted, "%s %s %d of the %d records of %s%s, of which %d were served in %d requests, and %s",
		f.Name, kept, f.list.Kept, f.list.Held, f.list.Name, circumstance, f.list.Served, f.list.Requests, ending).In(f.File))
}

// crash is how Go's runtime starts its last words, which tell a user nothing of what is missing.
var crash = regexp.MustCompile(`^(panic|fatal error):`)

// settled judges what needs no knowledge of the scenario, and reports whether that was all.
func (f fetched) settled(circumstance string) bool {
	switch {
	case f.list.Repeats >= vendorsim.MaxRepeats || f.TimedOut && f.list.Repeats-f.list.Refused >= manyRepeats:
		f.Fault(f.name, judge.Fail("an end to the asking when a page comes again", "%s kept asking for one page of %s%s; %d of %d records were served",
			f.Name, f.list.Name, circumstance, f.list.Served, f.list.Held).In(f.File))
	case f.TimedOut && f.list.Refused > 0:
		f.Gap(f.name, "were still waiting for the vendor at the time limit")
	case f.TimedOut:
		f.Block(f.name, "did not end in time", evidence.CauseConnector)
	case f.list.Complete() || f.Failed && f.Said != "" && !crash.MatchString(f.Said):
		f.Hold(f.name)
	case f.Failed || f.list.Kept < f.list.Served:
		f.lose(circumstance)
	default:
		return false
	}
	return true
}

func (s sweep) judgePages(f fetched) {
	switch l := f.list; {
	// With a healthy vendor, a failure is more likely the simulator's doing than an honest end.
	case f.Failed && !f.TimedOut && !l.Complete() && l.Repeats < vendorsim.MaxRepeats:
		f.Gap(f.name, "failed on the simulator's reply: "+judge.Quote(f.Said))
	case f.settled(""):
	case !l.Paged && !s.toolPages(l.Name):
		f.Gap(f.name, "asked for no second page, and nothing shows how the vendor would give one")
	case !l.SaysMore && !l.Full:
		f.Gap(f.name, "stopped at a page of which nothing says that it is full")
	default:
		f.lose("")
	}
}

// toolPages reports whether the schema of some tool shows how a list is paged.
func (s sweep) toolPages(list string) bool {
	return slices.ContainsFunc(s.own.Completeness.Paged, func(e surface.Endpoint) bool {
		method, path, _ := strings.Cut(list, " ")
		return e.Matches(vendorsim.Request{Method: method, Target: path})
	})
}

func (sweep) judgeCap(f fetched) {
	switch circumstance := fmt.Sprintf(" when the vendor gave %d a page for the %d asked", f.list.Size, f.list.Asked); {
	case f.settled(circumstance):
	case !f.list.SaysMore:
		f.Gap(f.name, "stopped at a short page, and the described reply has no way to say that more follow")
	default:
		f.lose(circumstance)
	}
}

func (sweep) judgeRepeat(f fetched) {
	const circumstance = " when the vendor repeated a cursor"
	// One that counts pages by itself never meets the cursor, and a vendor whose described reply names none cannot repeat one.
	if f.list.SaysMore && (!f.list.Complete() || f.list.Repeats > 0) && !f.settled(circumstance) {
		f.lose(circumstance)
	}
}

func (s sweep) judgeShared(f fetched) {
	control := slices.IndexFunc(s.own.Completeness.Fetches, func(other observation.Fetch) bool {
		return other.Name == f.Name && other.Scenario == observation.OnePage
	})
	if alone := s.own.Completeness.Fetches[control].List(f.list.Name); alone.Kept == 0 || !alone.Complete() {
		f.Gap(f.name, "were not complete with ids of their own either")
	} else if circumstance := " when the children of each parent had the same ids"; !f.settled(circumstance) {
		f.lose(circumstance)
	}
}

func (sweep) judgeRefusal(f fetched) {
	circumstance := map[observation.Scenario]string{observation.RateLimit: " after a 429 on its second page", observation.ExpiredToken: " after a 401 on its second page"}[f.Scenario]
	if f.list.Refused == 0 {
		f.Gap(f.name, "did not get as far as the second page")
	} else if !f.settled(circumstance) {
		f.lose(circumstance)
	}
}
