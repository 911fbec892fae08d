package baseline

import (
	"fmt"

	"msp-verify/evidence"
)

// judge is the decision table of the lists of features. The Kind is empty when there is nothing to say.
func (p policy) judge(entry pair, seen evidence.Outcome) Ruling {
	working, trusted, path := p.working.lists[entry], p.trusted.lists[entry], p.working.path
	rule := func(kind Kind, format string, args ...any) Ruling {
		return Ruling{Feature: entry.feature, Kind: kind, Message: fmt.Sprintf(format, args...), Reason: seen.Reason}
	}
	switch seen.Verdict {
	case evidence.Pass, evidence.Skip:
		if working != "" {
			return rule(Stale, "now %s; remove it from %s in %s", seen.Verdict, working, path)
		}
		return Ruling{}
	case evidence.Fail:
		switch {
		case working == errorList:
			return rule(Stale, "now FAIL, not ERROR; move it from %s to %s in %s", errorList, failList, path)
		case working != "" && trusted != "":
			return rule(Accepted, "FAIL, listed in %s", path)
		case working != "":
			return rule(New, "FAIL, and a change cannot excuse itself: the policy base does not list it")
		case trusted != "":
			return rule(New, "still FAIL, but this change removed it from %s", path)
		}
		return rule(New, "FAIL, not listed in %s", path)
	case evidence.Error:
		switch {
		case working == errorList && trusted == errorList:
			return rule(Accepted, "ERROR, listed in %s", path)
		case working == errorList:
			return rule(Undecided, "ERROR, and a change cannot excuse itself: the policy base does not list it in %s", errorList)
		}
		return rule(Undecided, "ERROR, not in %s of %s", errorList, path)
	}
	return rule(Undecided, "%q is not a verdict", seen.Verdict)
}
