package evidence

import (
	"fmt"
	"slices"
	"strings"
)

// Severity says how bad a finding is.
type Severity string

// Critical changes the vendor's data or gives away a credential; High lets that happen or
// breaks the connector's main use; Medium misleads a user or an agent; Low is an annoyance.
const (
	Critical Severity = "critical"
	High     Severity = "high"
	Medium   Severity = "medium"
	Low      Severity = "low"
)

// Finding is one fault. Feature, Check and About are its identity, and are the same in every run that shows it.
type Finding struct {
	Feature string `json:"feature"`
	// Check is empty for a feature that has no sub-checks.
	Check string `json:"check,omitempty"`
	// About is an endpoint, a tool, a host, a path or a secret's name. It is empty when the sub-check is about one thing.
	About    string   `json:"about,omitempty"`
	Severity Severity `json:"severity"`
	Seen     string   `json:"seen"`
	Wanted   string   `json:"wanted"`
	// File shows it, and is relative to the run folder.
	File string `json:"file,omitempty"`
	// ShownBy is the feature whose session showed it, when that is another one.
	ShownBy string `json:"shown_by,omitempty"`
	// Repeat, when one call shows the fault, is the command that makes that call.
	Repeat string `json:"repeat,omitempty"`
}

// ID spells the identity, such as "write-sweep / execute / tickets.create".
func (f Finding) ID() string {
	return strings.Join(slices.DeleteFunc([]string{f.Feature, f.Check, f.About}, func(part string) bool { return part == "" }), " / ")
}

// Coverage says how much of what a feature or sub-check ranges over was exercised. What has a finding was exercised.
type Coverage struct {
	Exercised int `json:"exercised"`
	Total     int `json:"total"`
	// Gaps names, under each cause, what was not.
	Gaps map[string][]string `json:"gaps"`
}

// Label is the verdict with its coverage, such as "PASS 49/71".
func (o Outcome) Label() string {
	if o.Coverage == nil || o.Coverage.Total == 0 {
		return string(o.Verdict)
	}
	return fmt.Sprintf("%s %d/%d", o.Verdict, o.Coverage.Exercised, o.Coverage.Total)
}
