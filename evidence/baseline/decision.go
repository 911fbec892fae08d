package baseline

import (
	"fmt"

	"msp-verify/evidence"
)

// Kind is what the gate makes of a result.
type Kind string

// Accepted and Gone let the gate pass; New, Stale and Unchecked are exit 1; Undecided is exit 2.
const (
	Accepted  Kind = "accepted"
	New       Kind = "new"
	Stale     Kind = "stale"
	Undecided Kind = "undecided"
	// Unchecked is what held or was accepted, and is no longer checked.
	Unchecked Kind = "unchecked"
	// Gone is what held and no longer exists. Its entry is stale, which is no failure.
	Gone Kind = "gone"
)

// ExitCode is the least that the gate exits with, given a ruling of this kind.
func (k Kind) ExitCode() int {
	switch k {
	case New, Stale, Unchecked:
		return 1
	case Undecided:
		return 2
	}
	return 0
}

// Ruling is what the gate says of a result that is not a plain PASS or SKIP, of one
// of its findings, or of an entry that no longer fits.
type Ruling = Finding

// Finding is the released name of Ruling. It is not an [evidence.Finding].
type Finding struct {
	// Feature is empty for a problem of the whole run.
	Feature string `json:"feature,omitempty"`
	Kind    Kind   `json:"kind"`
	Message string `json:"message"`
	// Reason is the verdict's own, or what a finding saw.
	Reason string `json:"reason,omitempty"`
	// Check and About are set for a ruling on less than a feature, and Severity for one on a finding.
	Check    string            `json:"check,omitempty"`
	About    string            `json:"about,omitempty"`
	Severity evidence.Severity `json:"severity,omitempty"`
}

// Decision is the gate's answer for one connector.
type Decision struct {
	Slug     string   `json:"slug"`
	ExitCode int      `json:"exit_code"`
	Findings []Ruling `json:"findings"`
	// Removals are the gate's notes on what this change stops checking of the connector.
	Removals []string `json:"removals,omitempty"`
}

func (d *Decision) add(rulings ...Ruling) {
	for _, ruling := range rulings {
		if ruling.Kind != "" {
			d.ExitCode, d.Findings = max(d.ExitCode, ruling.Kind.ExitCode()), append(d.Findings, ruling)
		}
	}
}

// ExitCode is the highest code of the decisions.
func ExitCode(decisions []Decision) int {
	code := 0
	for _, d := range decisions {
		code = max(code, d.ExitCode)
	}
	return code
}

// Summary is the gate's result in one line.
func Summary(decisions []Decision) string {
	count := map[Kind]int{}
	for _, d := range decisions {
		for _, ruling := range d.Findings {
			count[ruling.Kind]++
		}
	}
	word := [...]string{"passed", "failed", "cannot decide"}[ExitCode(decisions)]
	text := fmt.Sprintf("Gate %s: %d new, %d stale, %d undecided, %d accepted", word, count[New], count[Stale], count[Undecided], count[Accepted])
	if count[Unchecked] > 0 {
		text += fmt.Sprintf(", %d no longer checked", count[Unchecked])
	}
	return text + "."
}
