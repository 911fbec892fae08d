package compare

import (
	"cmp"

	"msp-verify/evidence"
)

// State is what became of an item.
type State int

const (
	// Unjudged is what this run could not show either way, such as a sub-check that it lacks.
	Unjudged State = iota
	// Same still holds, or is still found.
	Same
	// Faulted held, and now has a finding.
	Faulted
	// Cured was a finding, and is none now.
	Cured
	// Unchecked is still there, and nothing exercises it.
	Unchecked
	// Errored is hidden by an ERROR.
	Errored
	// Gone held, and no longer exists.
	Gone
	// Unknown is what a result of an older version does not record.
	Unknown
)

// Fate is an item's state, with its grounds.
type Fate struct {
	State State
	// At is the item, or the sub-check or feature whose fate it shares.
	At Item
	// Why is set for Unchecked and Errored.
	Why string
}

// Lost reports whether the item was checked and no longer is.
func (f Fate) Lost() bool { return f.State == Unchecked || f.State == Errored }

// OfHeld says what became of something that held.
func (r *Result) OfHeld(item Item) Fate {
	check, present := r.outcome(item.Check)
	_, found := r.Found[item]
	switch {
	case r.Holds[item]:
		return Fate{State: Same, At: item}
	// One that has a finding in another sub-check, such as a write that was sent unconfirmed, has nothing left to preview.
	case found, item.About != "" && r.faulted[item.About], item.About == "" && check.Verdict == evidence.Fail:
		return Fate{State: Faulted, At: item}
	case r.Verdict == evidence.Skip, check.Verdict == evidence.Skip:
		return r.skipped(item)
	case item.About == "" && check.Verdict == evidence.Error && r.Verdict != evidence.Error:
		return Fate{Errored, item, "now ERROR: " + check.Reason}
	case item.About == "":
		return Fate{At: item}
	case r.Bare() && r.Verdict != evidence.Error:
		return Fate{State: Unknown, At: Item{Feature: r.Feature}}
	case !present && (r.Verdict != evidence.Error || len(r.Checks) > 0):
		return Fate{At: item}
	case r.gap(item) != "" || r.surface[item.About]:
		return r.unexercised(item)
	case r.Verdict == evidence.Error, check.Verdict == evidence.Error:
		// A run that broke off may not have seen all that exists.
		return Fate{Errored, item, "now ERROR: " + cmp.Or(check.Reason, r.Reason)}
	}
	return Fate{State: Gone, At: item}
}

// OfFinding says what became of a finding. shownBy is the other feature whose session showed it, if any.
func (r *Result) OfFinding(item Item, shownBy string) Fate {
	check, present := r.outcome(item.Check)
	_, found := r.Found[item]
	switch {
	case found:
		return Fate{State: Same, At: item}
	case r.Verdict == evidence.Skip:
		return r.skipped(item)
	case r.Opaque():
		return Fate{State: Unknown, At: Item{Feature: r.Feature}}
	case !present, r.Verdict == evidence.Error, shownBy != "" && !r.drove(shownBy):
		return Fate{At: item}
	case check.Verdict == evidence.Skip:
		return r.skipped(item)
	case r.Holds[item]:
		return Fate{State: Cured, At: item}
	case check.Verdict == evidence.Error:
		return Fate{Errored, item, "now ERROR: " + check.Reason}
	// Only a feature that records what held can be said to have passed over a name of the surface.
	case r.gaps[item] != "", !r.exercised[item.About] && (r.gap(item) != "" || len(r.Held) > 0 && r.surface[item.About]):
		return r.unexercised(item)
	}
	return Fate{State: Cured, At: item}
}

func (r *Result) outcome(check string) (o evidence.Outcome, present bool) {
	if check == "" {
		return r.Outcome, true
	}
	o, present = r.Checks[check]
	return o, present
}

func (r *Result) gap(item Item) string {
	return cmp.Or(r.gaps[item], r.gaps[Item{r.Feature, "", item.About}])
}

func (r *Result) skipped(item Item) Fate {
	if r.Verdict == evidence.Skip {
		item.Check = ""
	}
	check, _ := r.outcome(item.Check)
	return Fate{Unchecked, Item{Feature: r.Feature, Check: item.Check}, "now SKIP: " + check.Reason}
}

func (r *Result) unexercised(item Item) Fate {
	why := "it still exists and was not exercised"
	if cause := r.gap(item); cause != "" {
		why += ": " + cause
	}
	return Fate{Unchecked, item, why}
}
