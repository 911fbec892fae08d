package report

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"msp-verify/evidence"
	"msp-verify/evidence/baseline"
	"msp-verify/evidence/internal/compare"
	"msp-verify/internal/cause"
	"msp-verify/internal/features"
	"msp-verify/internal/term"
)

// attention is what every format for people begins with.
type attention struct {
	// fresh are the findings that the gate does not accept, or that the older evidence lacks, or with neither all.
	// others are those that the older evidence has too, or that the gate calls neither new nor accepted. othersTitle says which.
	fresh, others []cause.Group
	othersTitle   string
	issues        []issue
	// headline says how much there is of each.
	headline string
}

func (r *Report) attention() attention {
	var fresh, others []cause.Finding
	accepted, fails, columns := 0, map[[2]string]bool{}, r.columns()
	for _, row := range r.rows {
		for _, feature := range columns {
			refusals := row.refusals(feature.ID)
			for _, f := range row.findings(feature.ID) {
				f.Gate = cmp.Or(refusals[compare.Item{Check: f.Check, About: f.About}], refusals[wholeFeature])
				switch {
				case r.gate == nil && row.hadBefore(f):
					others = append(others, f)
				case r.gate == nil, f.Gate != "":
					fresh = append(fresh, f)
				case slices.ContainsFunc(row.rulings[feature.ID], func(ruling baseline.Ruling) bool { return ruling.Kind == baseline.Accepted }):
					accepted, fails[[2]string{row.slug, feature.ID}] = accepted+1, true
				default:
					others = append(others, f)
				}
			}
		}
	}
	a := attention{fresh: cause.Groups(fresh), others: cause.Groups(others), othersTitle: "Found before too", issues: r.issues()}
	noun := "finding"
	if r.gate != nil || r.comparedWith != "" {
		noun = "new finding"
	}
	sentences := []string{cause.Count(a.fresh, noun)}
	if noun = "older finding"; r.gate != nil {
		noun, a.othersTitle = "unaccepted finding", "Not accepted by the baseline"
	}
	if len(others) > 0 {
		sentences = append(sentences, cause.Count(a.others, noun))
	}
	if accepted > len(fails) { // the gate's own line counts FAILs
		sentences = append(sentences, fmt.Sprintf("the baseline accepts %s, in %s", term.Plural(accepted, "finding"), term.Plural(len(fails), "FAIL")))
	} else if accepted > 0 {
		sentences = append(sentences, "the baseline accepts "+term.Plural(accepted, "finding"))
	}
	if matters := len(a.issues) + len(r.uncovered()); matters > 0 {
		sentences = append(sentences, fmt.Sprintf("%s to look into", term.Plural(matters, "other matter")))
	}
	for _, sentence := range sentences {
		a.headline += capital(sentence) + ". "
	}
	a.headline = strings.TrimSpace(a.headline)
	return a
}

// wholeFeature stands for every finding of a result that names none.
var wholeFeature = compare.Item{Feature: "*"}

// refusals has the gate's reason for each finding of the feature that it calls new.
func (r *row) refusals(id string) map[compare.Item]string {
	refusals := map[compare.Item]string{}
	for _, ruling := range r.rulings[id] {
		title := compare.Title(evidence.Finding{Check: ruling.Check, About: ruling.About, Severity: ruling.Severity})
		switch {
		case !r.isFinding(ruling):
		case len(r.cells[id].Findings) == 0:
			refusals[wholeFeature] = ruling.Message
		default:
			refusals[compare.Item{Check: ruling.Check, About: ruling.About}] = strings.TrimPrefix(ruling.Message, title+": ")
		}
	}
	return refusals
}

// isFinding reports whether a ruling is told among the findings.
func (r *row) isFinding(ruling baseline.Ruling) bool {
	c := r.cells[ruling.Feature]
	return ruling.Kind == baseline.New && c != nil && c.Verdict == evidence.Fail
}

// hadBefore holds for a finding that the older evidence names too.
func (r *row) hadBefore(f cause.Finding) bool {
	if r.before == nil {
		return false
	}
	if r.before.found == nil {
		r.before.found = map[compare.Item]bool{}
		for id := range r.before.cells {
			for _, old := range r.before.findings(id) {
				r.before.found[compare.Item{Feature: id, Check: old.Check, About: old.About}] = true
			}
		}
	}
	return r.before.found[compare.Item{Feature: f.Feature, Check: f.Check, About: f.About}]
}

// findings are those of one result.
func (r *row) findings(id string) (told []cause.Finding) {
	c := r.cells[id]
	if c == nil || c.Verdict != evidence.Fail {
		return nil
	}
	for _, f := range c.found(id) {
		file := ""
		if f.File != "" && c.from.details != "" {
			file = filepath.Join(c.from.details, f.File)
		}
		told = append(told, cause.Finding{
			Subject: r.slug, Feature: id, Check: f.Check, About: f.About, Severity: string(f.Severity), Seen: f.Seen, Wanted: f.Wanted,
			File: file, Call: f.Repeat, Repeat: c.Repeat, Vague: len(c.Findings) == 0 && f.Wanted == "", Shortcut: cause.Reprint(c.from.PressVersion, id),
		})
	}
	return told
}

// found gives a FAIL from before there were findings one for each sub-check that failed.
func (c *cell) found(id string) (found []evidence.Finding) {
	if len(c.Findings) > 0 {
		return c.Findings
	}
	add := func(check string, o evidence.Outcome) {
		found = append(found, evidence.Finding{Feature: id, Check: check, Severity: features.About(id).SeverityOf(check), Seen: o.Reason, Wanted: o.Wanted, File: o.File})
	}
	for _, name := range slices.Sorted(maps.Keys(c.Checks)) {
		if c.Checks[name].Verdict == evidence.Fail {
			add(name, c.Checks[name])
		}
	}
	if found == nil {
		add("", c.Outcome)
	}
	return found
}
