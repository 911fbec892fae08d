package report

import (
	"fmt"
	"maps"
	"slices"

	"msp-verify/evidence"
	"msp-verify/evidence/internal/compare"
)

const noLongerChecked = "no longer checked"

func (c *cell) index(id string) *compare.Result {
	return compare.Index(c.from.Run, id, c.FeatureResult)
}

// resultChanges compares two results of one feature below their verdicts.
func resultChanges(was, now *compare.Result) []change {
	return slices.Concat(findingChanges(was, now), lostChanges(was, now), coverageChanges(was, now))
}

func findingChanges(was, now *compare.Result) []change {
	notCompared := func(why string) []change {
		return []change{{Subject: "finding", Name: now.Feature, Change: "not compared", Detail: why}}
	}
	switch {
	case was.Opaque() && len(now.Found) > 0:
		return notCompared("the old result names none")
	case len(was.Found) > 0 && (now.Opaque() || now.Verdict == evidence.Pass && now.Bare() && was.Coverage != nil):
		return notCompared("the new result names none, and does not say what it exercised")
	}
	var changes []change
	add := func(f evidence.Finding, word, detail string) {
		changes = append(changes, change{Subject: "finding", Name: compare.ItemOf(now.Feature, f).String(), Change: word, Detail: detail, Severity: f.Severity})
	}
	for _, finding := range compare.GravestFirst(now.Findings) {
		if _, known := was.Found[compare.ItemOf(now.Feature, finding)]; !known {
			add(finding, "new", finding.Seen)
		}
	}
	for _, finding := range compare.GravestFirst(was.Findings) {
		switch fate := now.OfFinding(compare.ItemOf(now.Feature, finding), finding.ShownBy); {
		case fate.State == compare.Cured:
			add(finding, "cured", finding.Seen)
		case fate.Lost():
			add(finding, noLongerChecked, fate.Why)
		}
	}
	return changes
}

func lostChanges(was, now *compare.Result) []change {
	if now.Verdict == evidence.Skip || now.Verdict == evidence.Error && was.Verdict != evidence.Error {
		return nil // the flip speaks for all that held
	}
	var changes []change
	told := map[compare.Item]bool{}
	for _, item := range compare.Sorted(was.Holds) {
		if fate := now.OfHeld(item); fate.Lost() && !told[fate.At] {
			told[fate.At] = true
			changes = append(changes, change{Subject: "held", Name: fate.At.String(), Change: noLongerChecked, Detail: fate.Why})
		}
	}
	return changes
}

// coverageChanges gives the feature's, or if that is the same its sub-checks'. A side with none is not compared.
func coverageChanges(was, now *compare.Result) []change {
	var changes []change
	add := func(check string, before, after *evidence.Coverage) {
		if before == nil || after == nil {
			return
		}
		from, to := fmt.Sprintf("%d/%d", before.Exercised, before.Total), fmt.Sprintf("%d/%d", after.Exercised, after.Total)
		if from != to {
			changes = append(changes, change{Subject: "coverage", Name: compare.Item{Feature: now.Feature, Check: check}.String(), Change: "changed", From: from, To: to})
		}
	}
	if add("", was.Coverage, now.Coverage); len(changes) == 0 {
		for _, check := range slices.Sorted(maps.Keys(now.Checks)) {
			add(check, was.Checks[check].Coverage, now.Checks[check].Coverage)
		}
	}
	return changes
}
