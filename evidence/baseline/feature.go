package baseline

import (
	"fmt"
	"strings"

	"msp-verify/evidence"
	"msp-verify/evidence/internal/compare"
	"msp-verify/internal/standing"
	"msp-verify/internal/term"
)

// judgeFeature starts from what the lists of features say, and tightens that by the detail file.
func (g *Gate) judgeFeature(lists policy, slug string, now *compare.Result) []Ruling {
	entry, feature := pair{slug, now.Feature}, compare.Item{Feature: now.Feature}
	listed := lists.judge(entry, now.Outcome)
	review := g.detail.Review(slug, now)
	var rulings []Ruling
	switch {
	case listed.Kind == Undecided:
		// An ERROR for want of coverage does decide something: what held is no longer exercised.
		for _, fate := range review.Fates {
			if fate.State == compare.Unchecked && now.Cause == evidence.CauseConnector && standing.Thin(now.Coverage) {
				rulings = append(rulings, lost(fate))
			}
		}
		if len(rulings) == 0 {
			return []Ruling{listed}
		}
		return rulings
	case now.Verdict == evidence.Skip:
		failed := lists.working.lists[entry] == failList || lists.trusted.lists[entry] == failList && g.detail.Removal(slug, feature) == ""
		if failed || len(review.Fates) > 0 {
			return []Ruling{lost(now.OfHeld(feature))}
		}
		return []Ruling{listed}
	case review.Unknown && listed.Kind != New:
		return []Ruling{{Feature: now.Feature, Kind: Undecided, Message: tooOld(g.detail.Working.Path)}}
	case now.Verdict == evidence.Pass && review.Open && lists.working.lists[entry] == failList:
		// The entry is not stale while one of its findings is not shown to be cured.
		listed = Ruling{}
	case len(now.Found) > 0 && (listed.Kind == New || listed.Kind == Accepted):
		rulings = g.judgeFindings(slug, listed, now)
	default:
		rulings = []Ruling{listed}
	}

	var gone []string
	for _, fate := range review.Fates {
		switch {
		case fate.Lost():
			rulings = append(rulings, lost(fate))
		case fate.State == compare.Gone:
			gone = append(gone, fate.At.InFeature())
		case listed.Kind != Stale: // that of the feature speaks for its findings
			rulings = append(rulings, rulingOn(fate.At, Stale, "cured; remove it from accepted in "+g.detail.Working.Path))
		}
	}
	if len(gone) > 0 {
		message := fmt.Sprintf("held and no longer exists: %s; `msp-verify baseline write` takes the stale lines out of %s", term.Some(gone, 5), g.detail.Working.Path)
		rulings = append(rulings, rulingOn(feature, Gone, message))
	}
	return rulings
}

// judgeFindings gives a ruling for each new finding, and listed once for all that are accepted.
func (g *Gate) judgeFindings(slug string, listed Ruling, now *compare.Result) []Ruling {
	var rulings []Ruling
	for _, finding := range compare.GravestFirst(now.Findings) {
		refusal := listed.Message
		if listed.Kind == Accepted {
			refusal = g.detail.Refusal(slug, compare.ItemOf(now.Feature, finding))
		}
		if refusal != "" {
			rulings = append(rulings, Ruling{
				Feature: now.Feature, Check: finding.Check, About: finding.About, Severity: finding.Severity,
				Kind: New, Message: compare.Title(finding) + ": " + refusal, Reason: finding.Seen,
			})
		}
	}
	if len(rulings) < len(now.Findings) {
		rulings = append(rulings, listed)
	}
	return rulings
}

func rulingOn(item compare.Item, kind Kind, message string) Ruling {
	return Ruling{Feature: item.Feature, Check: item.Check, About: item.About, Kind: kind, Message: strings.TrimPrefix(item.InFeature()+": "+message, ": ")}
}

func lost(fate compare.Fate) Ruling {
	ruling := rulingOn(fate.At, Unchecked, "no longer checked")
	ruling.Reason = fate.Why
	if fate.State == compare.Errored {
		ruling.Kind = Undecided
	}
	return ruling
}

func tooOld(path string) string {
	return fmt.Sprintf("this result does not name its findings or what it exercised, so it cannot be held against %s; run it again", path)
}
