// Package selftest holds the seeded defects that prove each check can fail, and
// the sound variants that prove it does not cry wolf. Each is the demo's sound
// connector with a few edits, so that the demo itself stays readable.
package selftest

import (
	"slices"

	"msp-verify/evidence"
	"msp-verify/runner/internal/demo"
)

// Case is one connector, and the verdict that one feature must give it.
type Case struct {
	// Name is the connector's slug, and says what is wrong or odd about it.
	Name    string
	Feature string
	// Check is the sub-check that must give the verdict; empty means the feature as a whole.
	Check string
	Want  evidence.Verdict
	// Reason is a part of the expected reason, so that failing for another cause does not count.
	Reason string
	Edits  []demo.Edit
	// Beside lists other features to drive, for a fault that shows only in their sessions.
	Beside []string
	// Standalone drives the server alone, as if no generator had made it.
	Standalone bool
}

// Cases lists all cases.
func Cases() []Case {
	return slices.Concat(basicCases(), vendorCases(), surfaceCases(), requestCases(), completenessCases(), hostileCases(), conductCases(), integrityCases(), standaloneCases())
}
