package report

import (
	"fmt"
	"slices"

	"msp-verify/evidence"
)

// change is one difference from older evidence.
type change struct {
	slug string
	// Subject is connector, feature, finding, held, coverage or tool. Name is the tool's name,
	// or the feature's id with any sub-check and name that narrow it.
	Subject string `json:"subject"`
	Name    string `json:"name,omitempty"`
	// Change is added, removed, changed, flipped, new, cured, "no longer checked" or "not compared".
	Change string `json:"change"`
	From   string `json:"from,omitempty"`
	To     string `json:"to,omitempty"`
	// Detail names a changed tool's fields, says what a finding saw, or says why something was not checked or compared.
	Detail   string            `json:"detail,omitempty"`
	Severity evidence.Severity `json:"severity,omitempty"`
}

func (c change) String() string {
	switch {
	case c.Subject == "finding" && c.Change == "not compared":
		return fmt.Sprintf("findings of %s not compared: %s", c.Name, c.Detail)
	case c.Subject == "finding":
		return fmt.Sprintf("finding %s: %s [%s]: %s", c.Change, c.Name, c.Severity, c.Detail)
	case c.Subject == "held":
		return fmt.Sprintf("%s: %s: %s", c.Change, c.Name, c.Detail)
	case c.Subject == "coverage":
		return fmt.Sprintf("coverage of %s %s -> %s", c.Name, c.From, c.To)
	case c.Change == "flipped":
		return fmt.Sprintf("%s %s -> %s", c.Name, c.From, c.To)
	case c.Subject == "connector" && c.Change == "added":
		return "has results now and had none"
	case c.Subject == "connector" && c.Change == "removed":
		return "had results and has none now"
	case c.Subject == "connector":
		return "not compared: " + c.Detail
	case c.Subject == "feature" && c.Change == "added":
		return fmt.Sprintf("%s not run -> %s", c.Name, c.To)
	case c.Subject == "feature":
		return fmt.Sprintf("%s %s -> not run", c.Name, c.From)
	case c.Change == "not compared":
		return "tools not compared: " + c.Detail
	case c.Detail != "":
		return fmt.Sprintf("tool %s %s: %s", c.Name, c.Change, c.Detail)
	}
	return fmt.Sprintf("tool %s %s", c.Name, c.Change)
}

// Compare adds to the report what changed since the evidence in oldRoot:
// verdicts that flipped, findings, coverage, and tools that were added, removed or changed.
func (r *Report) Compare(oldRoot string, o Options) error {
	old, err := Load([]string{oldRoot}, o)
	if err != nil {
		return err
	}
	if old.Empty() && !o.Only {
		return fmt.Errorf("%s holds no results to compare with", oldRoot)
	}
	r.comparedWith = oldRoot
	for _, was := range old.rows {
		r.row(was.slug)
	}
	for _, now := range r.rows {
		was := old.row(now.slug)
		switch {
		case was.empty() && now.empty():
		case was.empty():
			now.changes = []change{{Subject: "connector", Change: "added"}}
		case now.empty():
			now.changes = []change{{Subject: "connector", Change: "removed"}}
		case was.doubt() != "":
			now.changes = []change{{Subject: "connector", Change: "not compared", Detail: was.doubt()}}
		default:
			now.before = was
			now.changes = append(featureChanges(was, now, slices.Concat(r.columnIDs(), old.columnIDs())), toolChanges(was, now)...)
		}
		for i := range now.changes {
			now.changes[i].slug = now.slug
		}
	}
	return nil
}

// doubt is the first reason not to believe the row's files.
func (r *row) doubt() string {
	if len(r.unreadable) > 0 {
		return r.unreadable[0]
	}
	for _, from := range r.sources {
		if from.damage != "" {
			return from.damage
		}
	}
	return ""
}

func (r *Report) columnIDs() []string {
	var ids []string
	for _, feature := range r.columns() {
		ids = append(ids, feature.ID)
	}
	return ids
}

func (r *Report) changes() []change {
	var all []change
	for _, row := range r.rows {
		all = append(all, row.changes...)
	}
	return all
}

func featureChanges(was, now *row, ids []string) []change {
	var changes []change
	for i, id := range ids {
		switch before, after := was.cells[id], now.cells[id]; {
		case slices.Contains(ids[:i], id), before == nil && after == nil:
		case before == nil:
			changes = append(changes, change{Subject: "feature", Name: id, Change: "added", To: string(after.verdict())})
		case after == nil:
			changes = append(changes, change{Subject: "feature", Name: id, Change: "removed", From: string(before.verdict())})
		default:
			if before.verdict() != after.verdict() {
				changes = append(changes, change{Subject: "feature", Name: id, Change: "flipped", From: string(before.verdict()), To: string(after.verdict())})
			}
			changes = append(changes, resultChanges(before.index(id), after.index(id))...)
		}
	}
	return changes
}
