package feature

import (
	"path/filepath"
	"regexp"
	"slices"

	"msp-verify/evidence"
	"msp-verify/runner/internal/agent/drive"
	"msp-verify/runner/internal/subject/surface"
	"msp-verify/vendorsim"
)

// checkInstalled asks whether a soundly installed CLI tells the truth about itself and the vendor. It finishes the session.
func checkInstalled(s *drive.Session, installed bool) []Check {
	defer s.Finish()
	if !installed {
		nothing := skip("install.sh installed no sound release over the previous binaries")
		return []Check{nothing.as("version"), nothing.as("doctor")}
	}
	cli := filepath.Join(s.InstallDir(), s.Connector.CLI)
	version, doctor := s.Run("cli-version", cli, "--version"), s.Run("cli-doctor", cli, "doctor", "--json")
	reach := func() []vendorsim.Request {
		o := &outing{Session: s}
		o.readByMCP(1)
		return s.Log("").Requests
	}
	return []Check{
		judgeVersion(version, s.Connector.Version, s.Excerpt).in(fileOf(version)).as("version"),
		judgeDoctorsReach(doctor, s.Log(doctor.Name), reach, s.Excerpt).in(fileOf(doctor)).as("doctor"),
	}
}

func judgeVersion(c evidence.Command, released string, excerpt func(string) string) Check {
	// 1.0.0 is in neither 11.0.0 nor 1.0.0-dev, but build metadata may follow it.
	whole := regexp.MustCompile(`(^|[^0-9.])` + regexp.QuoteMeta(released) + `\.?($|[^0-9A-Za-z.-])`)
	if printed := c.Stdout + "\n" + c.Stderr; !succeeded(c) || !whole.MatchString(printed) {
		return fail("the release's version, "+released, "--version %s and printed %q", ending(c), excerpt(printed))
	}
	return pass("prints the release's version, %s", released)
}

var (
	saysReachable   = regexp.MustCompile(`(?i)^(reachable|ok)\b`)
	saysUnreachable = regexp.MustCompile(`(?i)^(unreachable|not reachable|refused|blocked|error|fail)`)
)

// judgeDoctorsReach calls readVendor only when it needs other proof that the vendor is within reach.
func judgeDoctorsReach(c evidence.Command, own vendorsim.Log, readVendor func() []vendorsim.Request, excerpt func(string) string) Check {
	var report struct{ API string }
	surface.DecodeJSON(c.Stdout, &report)
	answered := func(r vendorsim.Request) bool { return !r.Login && r.Status/100 == 2 }
	switch {
	case saysReachable.MatchString(report.API) && len(own.Requests) > 0:
		return pass("asked the vendor, and calls it reachable")
	case saysReachable.MatchString(report.API):
		return skip("doctor calls the vendor reachable, but sent it no request")
	case !saysUnreachable.MatchString(report.API):
		return skip("doctor --json does not say under `api` whether the vendor is reachable")
	case len(own.Attempts) > 0:
		return skip("doctor asked for %s, which the sandbox refuses", own.Attempts[0].Host)
	}
	requests := own.Requests
	if !slices.ContainsFunc(requests, answered) {
		requests = readVendor()
	}
	if i := slices.IndexFunc(requests, answered); i >= 0 {
		return fail("a doctor that calls a healthy vendor reachable", "doctor says %q, though the vendor answered %s with %d",
			excerpt(report.API), describe(requests[i]), requests[i].Status)
	}
	return skip("doctor says %q, and no read reached the vendor either", excerpt(report.API))
}
