package proof

import (
	"msp-verify/evidence/tasks/internal/contract"
	"msp-verify/evidence/tasks/internal/rank"
	"msp-verify/evidence/tasks/internal/row"
)

// How far a criterion is proved.
const (
	Covered        = "covered"
	UnderWitnessed = "under-witnessed"
	Uncovered      = "uncovered"
)

// Entry is one criterion with the rows that speak for it.
type Entry struct {
	contract.Criterion
	Status      string   `json:"status"`
	EvidenceIDs []string `json:"evidenceIds,omitempty"`
	// OnlyClaimed marks a covered criterion for which no row was witnessed.
	OnlyClaimed bool `json:"onlyClaimed,omitempty"`
	// Note says why the newest linked run or review proves nothing.
	Note string `json:"note,omitempty"`
}

// Map has an entry for each criterion.
type Map []Entry

// Map holds the criteria against the evidence.
func (s Standing) Map(criteria []contract.Criterion, required rank.Level) Map {
	entries := make(Map, len(criteria))
	byID := map[string]*Entry{}
	for i, criterion := range criteria {
		entries[i] = Entry{Criterion: criterion, Status: Uncovered}
		byID[criterion.ID] = &entries[i]
	}
	for _, r := range s.Current {
		entry := byID[r.Criterion()]
		if entry == nil {
			continue
		}
		if !s.supports(r) {
			if entry.Status != Covered {
				entry.Note = whyNoProof(r)
			}
			continue
		}
		entry.EvidenceIDs = append(entry.EvidenceIDs, r.ID)
		if r.Level >= required {
			entry.OnlyClaimed = r.Level < rank.ByCI && (entry.Status != Covered || entry.OnlyClaimed)
			entry.Status, entry.Note = Covered, ""
		} else if entry.Status == Uncovered {
			entry.Status = UnderWitnessed
		}
	}
	return entries
}

func whyNoProof(r row.Row) string {
	if run, ok := r.Payload.(row.Command); ok {
		return run.Unproven
	}
	return "a review can only veto"
}

// OnlyClaimed lists the ids of the criteria that are covered by claims alone.
func (m Map) OnlyClaimed() (ids []string) {
	for _, entry := range m {
		if entry.OnlyClaimed {
			ids = append(ids, entry.ID)
		}
	}
	return ids
}

// Gaps lists the criteria that are not covered.
func (m Map) Gaps() (gaps Map) {
	for _, entry := range m {
		if entry.Status != Covered {
			gaps = append(gaps, entry)
		}
	}
	return gaps
}

// Complete reports whether there is something to prove, and all of it is proved.
func (m Map) Complete() bool { return len(m) > 0 && len(m.Gaps()) == 0 }
