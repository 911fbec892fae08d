package observation

import (
	"maps"
	"slices"

	"msp-verify/runner/internal/subject/surface"
	"msp-verify/vendorsim"
)

// Install is one run of the installer, if there is one, and the first use of the binaries.
type Install struct {
	Installation
	// These ran only if there were sound binaries to run.
	Version, Help, Doctor Command
	Health                surface.Health
}

// Installation is what one run of the installer did.
type Installation struct {
	Script Command
	// Requests are the release server's log lines.
	Requests []string
	// Wrong says how the installed files differ from the build.
	Wrong []string
}

// Tamper is the installer beside a sound release and beside spoiled ones, and what the installed CLI says.
type Tamper struct {
	Sound           Release
	Spoiled         []Release
	Version, Doctor Command
	Health          surface.Health
	// DoctorAsked are the other hosts that doctor asked for. Read is what a read sent, if doctor called the vendor unreachable.
	DoctorAsked []vendorsim.Attempt
	Read        []vendorsim.Request
}

// The states of a binary after an install.
const (
	AsBefore     = "as before"
	GoneOrBroken = "missing or not executable"
	AsReleased   = "the sound release's"
	OtherBytes   = "other bytes"
)

// Release is the installer beside one release.
type Release struct {
	ReleaseRecord
	Script Command
}

// ReleaseRecord is the part of a Release that installs.json holds.
type ReleaseRecord struct {
	Step   string           `json:"step"`
	Tamper vendorsim.Tamper `json:"tamper,omitempty"`
	// Spoiled is the binary whose asset was tampered with; it is empty when the whole release was.
	Spoiled string `json:"spoiled,omitempty"`
	// Fresh says that no previous binaries were planted.
	Fresh    bool              `json:"fresh"`
	Binaries map[string]string `json:"binaries_afterwards"`
	Requests []string          `json:"release_requests"`
}

// Where lists the binaries in any of the states.
func (r Release) Where(states ...string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(r.Binaries)), func(name string) bool { return !slices.Contains(states, r.Binaries[name]) })
}

// Installed reports whether the installer succeeded and left the release's binaries.
func (r Release) Installed() bool {
	return r.Script.OK() && len(r.Where(AsReleased)) == len(r.Binaries)
}
