package explaincmd

import (
	"regexp"
	"slices"

	"msp-verify/evidence"
	"msp-verify/internal/cause"
	"msp-verify/internal/features"
)

// document is what --json prints, for one feature as for all.
type document struct {
	FormatVersion int           `json:"format_version"`
	Features      []explanation `json:"features"`
}

// explanation is a feature's guide with no links in it, and the causes of its findings.
type explanation struct {
	Number int    `json:"number"`
	ID     string `json:"id"`
	RunBy  string `json:"run_by"`
	features.Guide
	Causes []shownCause `json:"causes"`
}

type shownCause struct {
	cause.Cause
	// Checks are the sub-checks that show it. The feature as a whole is none.
	Checks []string `json:"checks,omitempty"`
}

func explain(f evidence.Feature) explanation {
	guide := features.About(f.ID)
	return explanation{f.Number, f.ID, features.RunBy(f), withoutLinks(guide), causesOf(f.ID, guide)}
}

// causesOf has each cause once, however many sub-checks show it.
func causesOf(id string, guide features.Guide) (causes []shownCause) {
	if guide.Fails != "" {
		causes = append(causes, shownCause{Cause: cause.Of(id, "")})
	}
	for _, check := range guide.Checks {
		c := cause.Of(id, check.Name)
		switch i := slices.IndexFunc(causes, func(known shownCause) bool { return known.Cause == c }); {
		case i >= 0:
			causes[i].Checks = append(causes[i].Checks, check.Name)
		case c.Why != "": // a sub-check that gives only ERROR has no findings
			causes = append(causes, shownCause{c, []string{check.Name}})
		}
	}
	return causes
}

var link = regexp.MustCompile(`\[([^]]+)\]\([^)]+\)`)

// withoutLinks copies the lists, which every reader of the guide shares.
func withoutLinks(g features.Guide) features.Guide {
	g.Tried, g.Limits, g.Checks = slices.Clone(g.Tried), slices.Clone(g.Limits), slices.Clone(g.Checks)
	texts := []*string{&g.Fails, &g.Standalone, &g.Evidence}
	for i := range g.Tried {
		texts = append(texts, &g.Tried[i])
	}
	for i := range g.Limits {
		texts = append(texts, &g.Limits[i])
	}
	for i := range g.Checks {
		texts = append(texts, &g.Checks[i].Fails)
	}
	for _, text := range texts {
		*text = link.ReplaceAllString(*text, "$1")
	}
	return g
}
