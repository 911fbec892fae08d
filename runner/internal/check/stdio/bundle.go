package stdio

import (
	"msp-verify/runner/internal/check/judge"
	"msp-verify/runner/internal/observation"
)

// BundleIsWhole has a finding for each file that a bundle's manifest launches, on any platform, and the bundle lacks.
func BundleIsWhole(run *observation.Run, _ *observation.Probe) []judge.Result {
	var faults []judge.Result
	for _, m := range run.Subject.Launch.Missing {
		faults = append(faults, judge.Fail("every file that the manifest launches in the bundle", "%s", m).About(m.File))
	}
	if len(faults) == 0 {
		return nil
	}
	return []judge.Result{judge.Gravest(faults...).As("bundle")}
}
