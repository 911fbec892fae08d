package detail

import "msp-verify/evidence/internal/compare"

// Policy is the file in the working tree and the one at a trusted commit. A finding
// must be accepted by both, and what either holds must still be checked.
type Policy struct{ Working, Trusted *File }

// Refusal says why a finding is not accepted. It is empty if it is.
func (p Policy) Refusal(slug string, item compare.Item) string {
	switch {
	case !p.Working.accepts(slug, item):
		return "not accepted in " + p.Working.Path
	case !p.Trusted.accepts(slug, item):
		return "a change cannot excuse itself: the policy base does not accept it"
	}
	return ""
}

// Review is what a result makes of its feature's entries.
type Review struct {
	// Fates has what is cured, lost or gone, each once.
	Fates []compare.Fate
	// Unknown is set when the result is too old to show what the entries ask about.
	Unknown bool
	// Open is set while an accepted finding is not shown to be cured.
	Open bool
}

// Review holds a result against the entries of both files.
func (p Policy) Review(slug string, now *compare.Result) Review {
	review := Review{Unknown: now.Opaque() && (!p.Working.acceptsWhole(slug, now.Feature) || !p.Trusted.acceptsWhole(slug, now.Feature))}
	told := map[compare.Fate]bool{}
	tell := func(fate compare.Fate) {
		// A sub-check that held and fails with no finding has nothing that could be accepted.
		review.Unknown = review.Unknown || fate.State == compare.Unknown || fate.State == compare.Faulted && now.Opaque() && fate.At.Check != ""
		if (fate.Lost() || fate.State == compare.Cured || fate.State == compare.Gone) && !told[fate] {
			review.Fates, told[fate] = append(review.Fates, fate), true
		}
	}
	working, trusted := p.Working.of(slug), p.Trusted.of(slug)
	for _, item := range itemsOf(now.Feature, working.Accepted) {
		fate := working.Accepted[item].fate(item, now)
		review.Open = review.Open || fate.State != compare.Cured
		tell(fate)
	}
	for _, item := range itemsOf(now.Feature, working.Held) {
		tell(now.OfHeld(item))
	}

	demand := func(item compare.Item, fate compare.Fate) {
		reason := p.Removal(slug, item)
		if reason == "" && (fate.Lost() || fate.State == compare.Unknown) || reason == goneReason && fate.State == compare.Unchecked {
			tell(fate)
		}
	}
	for _, item := range itemsOf(now.Feature, trusted.Accepted) {
		demand(item, trusted.Accepted[item].fate(item, now))
	}
	for _, item := range itemsOf(now.Feature, trusted.Held) {
		demand(item, now.OfHeld(item))
	}
	return review
}

// Removal is the reason that this change gives for no longer checking the item, or its
// sub-check or feature. One that the trusted file has was for an earlier change, and is spent.
func (p Policy) Removal(slug string, item compare.Item) string {
	for _, scope := range item.Scopes() {
		if reason := p.Working.of(slug).Removed[scope]; reason != "" && reason != p.Trusted.of(slug).Removed[scope] {
			return reason
		}
	}
	return ""
}
