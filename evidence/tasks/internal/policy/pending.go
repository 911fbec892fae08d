package policy

import (
	"fmt"
	"slices"
	"time"

	"msp-verify/evidence/tasks/internal/rank"
	"msp-verify/evidence/tasks/internal/risk"
)

// Loosening is a rule that was relaxed, and whose old value still holds.
type Loosening struct {
	File string `json:"file"`
	Rule string `json:"rule"`
	From string `json:"from"`
	To   string `json:"to"`
	// Commit and EffectiveAt are unset while the edit is not committed.
	Commit      string    `json:"commit,omitempty"`
	EffectiveAt time.Time `json:"effectiveAt,omitzero"`
}

// Pending lists the loosenings that do not apply yet, the newest first.
func (p Policy) Pending() []Loosening {
	working, held := p.present[0], p.waiting
	if len(p.present) > 1 && len(p.present[1].files) > 0 {
		held = slices.Concat([]retired{{edition: p.present[1]}}, held)
	}
	pending := []Loosening{}
	for _, old := range held {
		for _, l := range loosenings(old.edition, working) {
			// The newest edition that had the old value sets the end of the wait.
			if slices.ContainsFunc(pending, func(have Loosening) bool { return have.Rule == l.Rule && have.From == l.From }) {
				continue
			}
			if l.Commit = old.commit; l.Commit != "" {
				l.EffectiveAt = old.at.Add(Wait)
			}
			pending = append(pending, l)
		}
	}
	return pending
}

func loosenings(old, now *edition) (found []Loosening) {
	note := func(loosened bool, file, rule string, from, to any) {
		if loosened {
			found = append(found, Loosening{File: Dir + "/" + file, Rule: rule, From: fmt.Sprint(from), To: fmt.Sprint(to)})
		}
	}
	// Any diff is classed as some pair of its signals would be, so pairs also show a row that was added or moved.
	for _, a := range risk.Default {
		for _, b := range risk.Default {
			for _, content := range []risk.Signal{risk.Source, risk.DocsOnly} {
				signals := []risk.Signal{a.Signal, b.Signal, content}
				possible := !slices.Contains(signals, risk.Source) || !slices.Contains(signals, risk.DocsOnly)
				was, is := old.risk.Match(signals), now.risk.Match(signals)
				decides := was.Signal == a.Signal || was.Signal == "" && is.Signal == a.Signal
				note(possible && decides && is.Class < was.Class, riskFile, string(a.Signal), was.Class, is.Class)
			}
		}
	}
	for class := rank.Low; class <= rank.Critical; class++ {
		note(now.autoMerge[class] && !old.autoMerge[class], autopilotFile, "auto_merge_allowed."+class.String(), false, true)
		note(now.witness[class] < old.witness[class], autopilotFile, "required_witness_level."+class.String(), old.witness[class], now.witness[class])
	}
	note(old.release.RequireProofMapComplete && !now.release.RequireProofMapComplete, releaseFile, "require_proof_map_complete", true, false)
	note(old.release.RequireSignedCommits && !now.release.RequireSignedCommits, releaseFile, "require_signed_commits", true, false)
	note(old.release.RequireCheckChain && !now.release.RequireCheckChain, releaseFile, "require_check_chain", true, false)
	for _, pattern := range old.sensitive {
		note(!now.sensitive.Covers(pattern), sensitiveFile, pattern, "sensitive", "removed")
	}
	return found
}
