// Package cause says in plain words what lies behind findings, and groups those that have the same cause.
package cause

import (
	"slices"
	"strings"
)

// Cause is a kind of fault. Many sub-checks may show the same one.
type Cause struct {
	Title string `json:"title"`
	// Why says what can come of it, and Cure what usually ends it.
	Why  string `json:"why"`
	Cure string `json:"cure"`
}

// What a check wants, where that tells apart the faults of one sub-check. Stored findings hold these words.
const (
	WantsAnswer    = "a server that answers over stdio"
	WantsTool      = "at least one tool"
	WantsPreviewed = "the previewed request at the vendor once confirm is true"
	WantsRefusal   = ", or a refusal that names "
	WantsStore     = "credentials in no file but a credential store of mode 0600"
)

// RightToken is what a finding is about when the HTTP transport turns its owner away.
const RightToken = "the right token"

// Of is the usual cause of a sub-check's findings. One that this version does not know gets only a title.
func Of(feature, check string) Cause {
	if i := slices.IndexFunc(causes, func(e entry) bool { return slices.Contains(e.shownBy, feature+"/"+check) }); i >= 0 {
		return causes[i].Cause
	}
	return Cause{Title: "It fails " + strings.TrimSpace(feature+" "+check)}
}

// Cause is the finding's own.
func (f Finding) Cause() Cause {
	switch {
	case f.Vague:
		return Cause{Title: "It fails " + f.Feature, Cure: "Run it again: this result does not name its findings."}
	case f.Wanted == WantsAnswer, f.Wanted == WantsTool:
		return Of("mcp-stdio", "")
	case f.Wanted == WantsPreviewed:
		return Of("write-sweep", "confirmed")
	case f.Wanted == WantsStore:
		return Of("secrets", "files")
	case f.Feature == "mcp-http" && f.About == RightToken:
		return Of(f.Feature, RightToken)
	case f.Feature == "mcp-http" && strings.Contains(f.Wanted, WantsRefusal):
		return Of("http-hardening", "launch without a token")
	}
	return Of(f.Feature, f.Check)
}
