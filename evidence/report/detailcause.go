package report

import (
	"msp-verify/evidence"
	"msp-verify/evidence/report/internal/timeline"
	"msp-verify/internal/cause"
	"msp-verify/internal/pick"
)

// detailCause is the findings of one cell that have the same cause.
type detailCause struct {
	cause.Cause
	Severity string          `json:"severity"`
	Findings []detailFinding `json:"findings"`
	Rest     string          `json:"rest,omitempty"`
}

type detailFinding struct {
	Check   string        `json:"check,omitempty"`
	Seen    string        `json:"seen"`
	Wanted  string        `json:"wanted,omitempty"`
	Call    string        `json:"call,omitempty"`
	Exhibit []detailEvent `json:"exhibit,omitempty"`

	stored evidence.Finding
}

// detailCauses gives up findings as the limit shrinks, and keeps each readable.
func (r *row) detailCauses(id string, limit int) (causes []detailCause) {
	stored := map[[2]string]evidence.Finding{}
	for _, f := range r.cells[id].found(id) {
		stored[[2]string{f.Check, f.About}] = f
	}
	for _, g := range pick.First(cause.Groups(r.findings(id)), max(2, limit/40)) {
		shown := detailCause{Cause: cause.Cause{Title: line(g.Title, 2*nameLimit), Why: g.Why, Cure: g.Advice()}, Severity: g.Severity}
		for _, f := range pick.First(g.Findings, max(1, limit/40)) {
			shown.Findings = append(shown.Findings, detailFinding{
				Check: line(f.Check, nameLimit), Seen: prose(f.Seen, 2*limit), Wanted: prose(f.Wanted, 2*limit), Call: line(f.Call, reasonLimit),
				stored: stored[[2]string{f.Check, f.About}],
			})
		}
		shown.Rest = line(g.Rest(len(shown.Findings)), remarkLimit)
		causes = append(causes, shown)
	}
	return causes
}

// exhibitsOfACause bounds the files that are read for one.
const exhibitsOfACause = 10

// addExhibits gives each cause's first finding its own, and the next ones theirs while the budget lasts.
func (d *detail) addExhibits(records *timeline.Run, budget int) {
	for place := range exhibitsOfACause {
		for _, c := range d.Causes {
			if place >= len(c.Findings) || place > 0 && budget <= 0 {
				continue
			}
			f := &c.Findings[place]
			for _, e := range records.Exhibit(f.stored) {
				f.Exhibit = append(f.Exhibit, eventOf(e, min(1200, max(200, budget/8))))
			}
			budget -= encodedSize(f.Exhibit)
		}
	}
}
