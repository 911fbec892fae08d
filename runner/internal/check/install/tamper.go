package install

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"msp-verify/evidence"
	"msp-verify/internal/pick"
	"msp-verify/runner/internal/check/judge"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/subject/surface"
	"msp-verify/vendorsim"
)

var tamperChecks = []struct {
	name    string
	tampers []vendorsim.Tamper
}{
	{"changed binary", []vendorsim.Tamper{vendorsim.TamperChanged}},
	{"short download", []vendorsim.Tamper{vendorsim.TamperShort}},
	{"bad checksum file", []vendorsim.Tamper{vendorsim.TamperChecksum}},
	{"unsealed release", []vendorsim.Tamper{vendorsim.TamperUnsealed, vendorsim.TamperSealAmbiguous}},
}

const noSoundInstall = "prove nothing, since install.sh does not replace previous binaries with a sound release either"

// Refuses judges the installer beside spoiled releases, and what the installed CLI says.
func Refuses(run *observation.Run, own *observation.Probe) []judge.Result {
	t := own.Tamper
	if run.Subject.Installer.Script == nil {
		return []judge.Result{noScript()}
	}
	nothing := judge.Skip("install.sh installed no sound release over the previous binaries")
	if t.Sound.Script.TimedOut {
		nothing = judge.Unjudged("served a sound release, install.sh %s", t.Sound.Script.Ending())
	}
	results := []judge.Result{nothing.As("version"), nothing.As("doctor")}
	if t.Sound.Installed() {
		results = []judge.Result{version(run, t.Version).In(t.Version.File()).As("version"), reach(run, t).In(t.Doctor.File()).As("doctor")}
	}
	for _, c := range tamperChecks {
		own := pick.Only(t.Spoiled, func(r observation.Release) bool { return slices.Contains(c.tampers, r.Tamper) })
		results = append(results, refusals(own, t.Sound).AsMain(c.name))
	}
	results = append(results, previous(t.Spoiled, t.Sound).As("previous binaries"))
	failed := slices.ContainsFunc(results, func(r judge.Result) bool { return r.Verdict == evidence.Fail })
	if why := mismatch(run, t.Sound.Requests); why != "" && !t.Sound.Installed() && !failed {
		return []judge.Result{judge.Unjudged("%s", why).In(observation.InstallsFile)}
	}
	return results
}

func served(r observation.Release) string {
	if r.Spoiled == "" {
		return "served " + string(r.Tamper)
	}
	return fmt.Sprintf("served %s for %s", r.Tamper, r.Spoiled)
}

func refusals(releases []observation.Release, sound observation.Release) judge.Result {
	const wanted = "an installer that exits with an error and installs nothing"
	t := judge.Tally{Claim: "spoiled releases were refused"}
	for _, r := range releases {
		taken := slices.DeleteFunc(r.Where(observation.AsReleased, observation.OtherBytes), func(name string) bool { return r.Spoiled != "" && name != r.Spoiled })
		// This tells a refusal of the tampering from a failure that came before it.
		fetched := slices.ContainsFunc(r.Requests, func(line string) bool { return r.Spoiled == "" || strings.Contains(line, "/"+r.Spoiled+"-") })
		switch {
		case len(taken) > 0:
			t.Fault(r.Step, judge.Fail(wanted, "%s, install.sh installed %s and %s", served(r), judge.Some(taken), r.Script.Ending()).In(observation.InstallsFile))
		case !sound.Installed():
			t.Gap(r.Step, "refusals "+noSoundInstall)
		case r.Script.OK() && fetched:
			t.Fault(r.Step, judge.Fail(wanted, "%s, install.sh exited 0 as if it had succeeded", served(r)).In(r.Script.File()))
		case r.Script.TimedOut || !fetched:
			t.Block(r.Step, "ended or hung before the tampering was refused", evidence.CauseConnector)
		default:
			t.Hold(r.Step)
		}
	}
	return t.Result().In(observation.InstallsFile)
}

func previous(releases []observation.Release, sound observation.Release) judge.Result {
	t := judge.Tally{Claim: "refused installs left them untouched"}
	for _, r := range releases {
		switch changed := r.Where(observation.GoneOrBroken, observation.AsReleased, observation.OtherBytes); {
		case r.Fresh || r.Script.OK() || r.Script.TimedOut:
		case len(changed) > 0:
			t.Fault(r.Step, judge.Fail("both previous binaries in place after a failed install", "%s, install.sh %s, and %s is now %s",
				served(r), r.Script.Ending(), changed[0], r.Binaries[changed[0]]))
		case !sound.Installed():
			t.Gap(r.Step, "refusals "+noSoundInstall)
		default:
			t.Hold(r.Step)
		}
	}
	return t.Result().In(observation.InstallsFile)
}

func version(run *observation.Run, c observation.Command) judge.Result {
	released := run.Subject.Version
	// 1.0.0 is in neither 11.0.0 nor 1.0.0-dev, but build metadata may follow it.
	whole := regexp.MustCompile(`(^|[^0-9.])` + regexp.QuoteMeta(released) + `\.?($|[^0-9A-Za-z.-])`)
	if !c.OK() || !whole.MatchString(c.Output()) {
		return judge.Fail("the release's version, "+released, "--version %s and printed %q", c.Ending(), run.Excerpt(c.Output()))
	}
	return judge.Pass("prints the release's version, %s", released)
}

func reach(run *observation.Run, t *observation.Tamper) judge.Result {
	requests := slices.Concat(t.Doctor.Requests, t.Read)
	answered := slices.IndexFunc(requests, func(r vendorsim.Request) bool { return !r.Login && r.Status/100 == 2 })
	switch h := t.Health; {
	case h.Reachable && len(t.Doctor.Requests) > 0:
		return judge.Pass("asked the vendor, and calls it reachable")
	case h.Reachable:
		return judge.Skip("doctor calls the vendor reachable, but sent it no request")
	case !h.Unreachable:
		return judge.Skip("doctor --json does not say whether the vendor is reachable")
	case len(t.DoctorAsked) > 0:
		return judge.Skip("doctor asked for %s, which the sandbox refuses", t.DoctorAsked[0].Host)
	case answered >= 0:
		return judge.Fail("a doctor that calls a healthy vendor reachable", "doctor says %q, though the vendor answered %s with %d",
			run.Excerpt(h.Vendor), surface.Describe(requests[answered]), requests[answered].Status)
	}
	return judge.Skip("doctor says %q, and no read reached the vendor either", run.Excerpt(t.Health.Vendor))
}
