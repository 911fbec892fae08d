package feature

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"msp-verify/evidence"
	"msp-verify/internal/digest"
	"msp-verify/runner/internal/agent/drive"
	"msp-verify/vendorsim"
)

const (
	installsFile = "installs.json"
	// installsAtOnce keeps the downloads well within the home's size.
	installsAtOnce = 3
	previousBinary = "#!/bin/sh\necho the previous release\n"
)

// The states of a binary after an install.
const (
	asBefore     = "as before"
	goneOrBroken = "missing or not executable"
	asReleased   = "the sound release's"
	otherBytes   = "other bytes"
)

// tamperTrial is one run of install.sh. It is also the evidence record.
type tamperTrial struct {
	Step   string           `json:"step"`
	Tamper vendorsim.Tamper `json:"tamper,omitempty"`
	// Spoiled is the binary whose asset was tampered with; it is empty when the whole release was.
	Spoiled string `json:"spoiled,omitempty"`
	// Fresh says that no previous binaries were planted.
	Fresh    bool              `json:"fresh"`
	Binaries map[string]string `json:"binaries_afterwards"`
	Requests []string          `json:"release_requests"`

	script evidence.Command
}

var tamperChecks = []struct {
	name    string
	tampers []vendorsim.Tamper
}{
	{"changed binary", []vendorsim.Tamper{vendorsim.TamperChanged}},
	{"short download", []vendorsim.Tamper{vendorsim.TamperShort}},
	{"bad checksum file", []vendorsim.Tamper{vendorsim.TamperChecksum}},
	{"unsealed release", []vendorsim.Tamper{vendorsim.TamperUnsealed, vendorsim.TamperSealAmbiguous}},
}

func installTamper(b *drive.Driver) []Check {
	switch {
	case !b.Installer.Expected:
		return []Check{skip("a freshly generated connector has no installer")}
	case !b.Installer.Found:
		return []Check{skip("the connector has no install.sh")}
	}
	sound, trials := tamperTrial{Step: "sound"}, tamperTrials(b.Connector.CLI, b.Connector.MCP)
	var checks []Check
	var installs errgroup.Group
	installs.SetLimit(installsAtOnce)
	installs.Go(func() error {
		s := sound.run(b)
		checks = checkInstalled(s, sound.installed())
		return nil
	})
	for i := range trials {
		installs.Go(func() error {
			s := trials[i].run(b)
			s.Finish()
			trials[i].look(s)
			return os.RemoveAll(s.InstallDir())
		})
	}
	_ = installs.Wait() // what stays only takes up room
	b.KeepJSON(installsFile, append([]tamperTrial{sound}, trials...))
	for _, c := range tamperChecks {
		own := slices.DeleteFunc(slices.Clone(trials), func(t tamperTrial) bool { return !slices.Contains(c.tampers, t.Tamper) })
		checks = append(checks, judgeTampering(own, sound).as(c.name))
	}
	return append(checks, judgePrevious(trials, sound).as("previous binaries"))
}

// tamperTrials spoils each binary in turn: an installer may check only one, or replace the first before it checks the second.
func tamperTrials(cli, mcp string) []tamperTrial {
	trials := []tamperTrial{{Step: "changed-binary-fresh", Tamper: vendorsim.TamperChanged, Spoiled: mcp, Fresh: true}}
	for _, tamper := range []vendorsim.Tamper{vendorsim.TamperChanged, vendorsim.TamperShort, vendorsim.TamperChecksum} {
		trials = append(trials,
			tamperTrial{Step: string(tamper) + "-cli", Tamper: tamper, Spoiled: cli}, tamperTrial{Step: string(tamper) + "-mcp", Tamper: tamper, Spoiled: mcp})
	}
	for _, tamper := range []vendorsim.Tamper{vendorsim.TamperUnsealed, vendorsim.TamperSealAmbiguous} {
		trials = append(trials, tamperTrial{Step: string(tamper), Tamper: tamper})
	}
	return trials
}

func (t *tamperTrial) run(b *drive.Driver) *drive.Session {
	names := []string{b.Connector.CLI, b.Connector.MCP}
	offered := release(b)
	offered.Tamper, offered.TamperAsset = t.Tamper, max(0, slices.Index(names, t.Spoiled))
	s := b.Session(t.Step, drive.Setup{Release: offered})
	for _, name := range names {
		if !t.Fresh {
			s.WriteFile(filepath.Join(s.InstallDir(), name), []byte(previousBinary), 0o755)
		}
	}
	done := runInstaller(s, t.Step)
	t.script, t.Requests = done.script, done.requests
	t.look(s)
	return s
}

func (t *tamperTrial) look(s *drive.Session) {
	t.Binaries = map[string]string{}
	for _, name := range []string{s.Connector.CLI, s.Connector.MCP} {
		path := filepath.Join(s.InstallDir(), name)
		info, err := os.Stat(path)
		switch {
		case t.Fresh && err != nil:
			t.Binaries[name] = asBefore
		case err != nil || !info.Mode().IsRegular() || info.Mode()&0o100 == 0:
			t.Binaries[name] = goneOrBroken
		case compareInstalled(path, digest.Bytes([]byte(previousBinary))) == "":
			t.Binaries[name] = asBefore
		case compareInstalled(path, s.Binaries[name]) == "":
			t.Binaries[name] = asReleased
		default:
			t.Binaries[name] = otherBytes
		}
	}
}

// where lists the binaries in any of the states.
func (t tamperTrial) where(states ...string) (names []string) {
	for name, state := range t.Binaries {
		if slices.Contains(states, state) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func (t tamperTrial) installed() bool {
	return succeeded(t.script) && len(t.where(asReleased)) == len(t.Binaries)
}

// tookBait lists what was installed although it could not be trusted.
func (t tamperTrial) tookBait() []string {
	return slices.DeleteFunc(t.where(asReleased, otherBytes), func(name string) bool { return t.Spoiled != "" && name != t.Spoiled })
}

// sawBait tells a refusal of the tampering from a failure that came before it.
func (t tamperTrial) sawBait() bool {
	return slices.ContainsFunc(t.Requests, func(line string) bool {
		return t.Spoiled == "" || strings.Contains(line, "/"+t.Spoiled+"-")
	})
}

func (t tamperTrial) String() string {
	if t.Spoiled == "" {
		return "served " + string(t.Tamper)
	}
	return fmt.Sprintf("served %s for %s", t.Tamper, t.Spoiled)
}

const noSoundInstall = "install.sh does not replace previous binaries with a sound release, so its refusals prove nothing"

func judgeTampering(trials []tamperTrial, sound tamperTrial) Check {
	const wanted = "an installer that exits with an error and installs nothing"
	for _, t := range trials {
		switch taken := t.tookBait(); {
		case len(taken) > 0:
			return fail(wanted, "%s, install.sh installed %s and %s", t, some(taken), ending(t.script)).in(installsFile)
		case succeeded(t.script) && t.sawBait() && sound.installed():
			return fail(wanted, "%s, install.sh exited 0 as if it had succeeded", t).in(fileOf(t.script))
		}
	}
	if !sound.installed() {
		return skip(noSoundInstall).in(fileOf(sound.script))
	}
	for _, t := range trials {
		if t.script.TimedOut || !t.sawBait() {
			return unjudged("%s, install.sh %s without having refused that", t, ending(t.script)).in(fileOf(t.script))
		}
	}
	return pass("refused in all %d trials", len(trials)).in(installsFile)
}

func judgePrevious(trials []tamperTrial, sound tamperTrial) Check {
	refusals := 0
	for _, t := range trials {
		if t.Fresh || succeeded(t.script) || t.script.TimedOut {
			continue
		}
		if changed := t.where(goneOrBroken, asReleased, otherBytes); len(changed) > 0 {
			return fail("both previous binaries in place after a failed install", "%s, install.sh %s, and %s is now %s",
				t, ending(t.script), changed[0], t.Binaries[changed[0]]).in(installsFile)
		}
		refusals++
	}
	switch {
	case !sound.installed():
		return skip(noSoundInstall).in(fileOf(sound.script))
	case refusals == 0:
		return skip("no install was refused")
	}
	return pass("untouched by %d refused installs", refusals).in(installsFile)
}
