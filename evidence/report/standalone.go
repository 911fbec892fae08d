package report

import (
	"slices"
	"strings"

	"msp-verify/evidence"
)

// standalone reports whether the row is of a server that no generator made.
func (r *row) standalone() bool { return r.newest().Source != nil }

// onlyStandalone reports whether there are results, and none is a connector's.
func onlyStandalone(rows []*row) bool {
	return slices.ContainsFunc(rows, (*row).standalone) && !slices.ContainsFunc(rows, func(r *row) bool { return !r.empty() && !r.standalone() })
}

func nounFor(rows []*row) string {
	if onlyStandalone(rows) {
		return "server"
	}
	return "connector"
}

// originHeading is that of the column which holds each row's origin.
func originHeading(rows []*row) string {
	if onlyStandalone(rows) {
		return "source"
	}
	return "press"
}

// origin is a connector's press, or the way in which a server was given.
func (r *row) origin() string {
	if source := r.newest().Source; source != nil {
		return strings.TrimSpace(source.Kind + " " + source.Version)
	}
	return r.press()
}

// inapplicable reports whether the server makes no such claim, and the gate has nothing to say of that.
func (r *row) inapplicable(id string) bool {
	c := r.cells[id]
	return c != nil && c.Verdict == evidence.Skip && strings.HasPrefix(c.Reason, evidence.DoesNotApply) && len(r.rulings[id]) == 0
}

// inapplicableLine names all such features at once, or is empty.
func (r *row) inapplicableLine() string {
	var ids []string
	for _, feature := range evidence.Features() {
		if r.inapplicable(feature.ID) {
			ids = append(ids, feature.ID)
		}
	}
	return strings.Join(ids, ", ")
}
