package install

import (
	"testing"

	"msp-verify/evidence"
	"msp-verify/runner/internal/check/judge"
	jt "msp-verify/runner/internal/check/judge/judgetest"
	"msp-verify/runner/internal/observation"
	"msp-verify/vendorsim"
)

func TestAnInstallerThatAsksForOtherNames(t *testing.T) {
	run := jt.Run()
	installer := run.Subject.Installer
	installer.Owner, installer.Repo, installer.NamedIn = "acme", "skills", "skills.json"
	failed := jt.Altered(jt.Exited(1, ""), func(c *observation.Command) { c.Stderr = "curl: 404" })
	works := func(requests ...string) judge.Result {
		seen := &observation.Install{Installation: observation.Installation{Script: failed, Requests: requests}}
		return Works(run, &observation.Probe{Trials: observation.Trials{Install: seen}})[0]
	}
	refuses := func(check, request, afterwards string) judge.Result {
		release := observation.Release{Script: failed, ReleaseRecord: observation.ReleaseRecord{
			Tamper: vendorsim.TamperChanged, Requests: []string{request}, Binaries: map[string]string{"x-cli": afterwards},
		}}
		seen := &observation.Tamper{Sound: release, Spoiled: []observation.Release{release}}
		return jt.Named(Refuses(run, &observation.Probe{Trials: observation.Trials{Tamper: seen}}), check)
	}
	const (
		listing  = "GET /repos/other/skills/releases?per_page=100&page=1 404 auth=0"
		download = "GET /ACME/skills/releases/download/x-v1/"
		both     = `repository other/skills, and the release is in acme/skills; correct "owner" and "repo" in skills.json`
	)
	jt.Hold(t, map[string]jt.Row{
		"another owner":         jt.Is(works(listing), evidence.Fail, both),
		"only for the download": jt.Is(works("GET /other/skills/releases/download/x-v1/x 404 auth=0"), evidence.Fail, both),
		"another binary":        jt.Is(works(download+"y-linux-amd64 404 auth=0"), evidence.Fail, "the file y-linux-amd64, and the release has "+run.Subject.CLI.Name),
		"another platform":      jt.Is(works(download+run.Subject.Server+"-plan9 404 auth=0"), evidence.Fail, "curl: 404"),
		"a 404 that it bore":    jt.Is(works(listing, "GET /repos/acme/skills/releases 200 auth=0"), evidence.Fail, "curl: 404"),
		"tampering":             jt.Is(refuses("", listing, observation.AsBefore), evidence.Error, both),
		"harm all the same":     jt.Is(refuses("previous binaries", listing, observation.GoneOrBroken), evidence.Fail, "x-cli is now missing"),
	})
}
