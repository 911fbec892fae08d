// Package install probes the installer, beside a sound release and beside spoiled ones.
package install

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"msp-verify/internal/digest"
	"msp-verify/runner/internal/agent/drive"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/probe/use"
	"msp-verify/runner/internal/subject"
	"msp-verify/vendorsim"
)

// installSteps, times the step limit, is the installer's time.
const installSteps = 3

// AndStart runs the installer, if there is one, and then starts each binary.
func AndStart(d *drive.Driver, trials *observation.Trials) {
	t := &observation.Install{}
	trials.Install = t
	installer := d.Subject.Installer
	if installer == nil {
		start(d.Session("install", drive.Setup{}), d.Paths.Bin, t)
		return
	}
	if installer.Script == nil {
		return
	}
	s := d.Session("install", drive.Setup{Release: release(d)})
	t.Installation = runInstaller(s, "install-sh")
	d.Keep("fake-github.log", []byte(strings.Join(append(t.Requests, ""), "\n")))
	if t.Script.OK() && len(t.Wrong) == 0 {
		start(s, s.InstallDir(), t)
	}
}

// Once runs the installer, if there is one, as on a laptop.
func Once(d *drive.Driver) *observation.Command {
	if d.Subject.Installer == nil || d.Subject.Installer.Script == nil {
		return nil
	}
	s := d.Session("install", drive.Setup{Release: release(d), Laptop: true})
	defer s.Finish()
	return new(runInstaller(s, "install-sh").Script)
}

func start(s *drive.Session, dir string, t *observation.Install) {
	cli := filepath.Join(dir, s.Subject.CLI.Name)
	if name := s.Subject.CLI.PathVar; name != "" {
		s.Env[name] = cli
	}
	if t.Version = s.Run("cli-version", cli, "--version"); t.Version.OK() && !strings.Contains(t.Version.Output(), s.Subject.Version) {
		s.Note("--version printed %q, which lacks the manifest's version %s", s.Excerpt(t.Version.Stdout), s.Subject.Version)
	}
	t.Help = s.Run("mcp-help", filepath.Join(dir, s.Subject.Server), "--help")
	t.Doctor, t.Health = use.Doctor(s, "cli-doctor", cli)
}

// release offers the built binaries.
func release(d *drive.Driver) *vendorsim.Release {
	r := &vendorsim.Release{Owner: d.Subject.Installer.Owner, Repo: d.Subject.Installer.Repo, Slug: d.Subject.Slug, Version: d.Subject.Version}
	for _, name := range d.Subject.Binaries() {
		r.Assets = append(r.Assets, vendorsim.Asset{
			Name: fmt.Sprintf("%s-%s-%s", name, runtime.GOOS, runtime.GOARCH), Path: filepath.Join(d.Paths.Bin, name), SHA256: d.Binaries[name],
		})
	}
	return r
}

// runInstaller needs a session that has a release server.
func runInstaller(s *drive.Session, step string) observation.Installation {
	installer := s.Subject.Installer
	script := s.WriteFile(filepath.Join(s.Tmp, "install.sh"), installer.Script, 0o700)
	env := maps.Clone(s.Env)
	delete(s.Env, subject.GitHubToken)
	s.Env[installer.APIVar] = "http://" + drive.Loopback(s.Ports.Release)
	s.Installing = true
	done := observation.Installation{Script: s.RunWithin(installSteps*s.StepLimit, step, "/bin/bash", script)}
	s.Env, s.Installing = env, false
	done.Requests = s.Log(step).Releases
	for _, name := range s.Subject.Binaries() {
		if fault := compareInstalled(filepath.Join(s.InstallDir(), name), s.Binaries[name]); fault != "" {
			done.Wrong = append(done.Wrong, name+" "+fault)
		}
	}
	return done
}

func compareInstalled(path, wantSum string) (fault string) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return "is missing"
	}
	if sum, err := digest.File(path); err != nil || sum != wantSum {
		return "differs from the build"
	}
	if info.Mode()&0o100 == 0 {
		return "is not executable"
	}
	return ""
}
