package install

import (
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"msp-verify/internal/digest"
	"msp-verify/runner/internal/agent/drive"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/probe/use"
	"msp-verify/vendorsim"
)

const (
	// atOnce keeps the downloads well within the home's size.
	atOnce         = 3
	previousBinary = "#!/bin/sh\necho the previous release\n"
)

// Spoiled runs the installer over previous binaries: with a sound release, and with each tampering.
func Spoiled(d *drive.Driver, trials *observation.Trials) {
	t := &observation.Tamper{Sound: observation.Release{ReleaseRecord: observation.ReleaseRecord{Step: "sound"}}}
	if trials.Tamper = t; d.Subject.Installer.Script == nil {
		return
	}
	for _, record := range tamperings(d.Subject.CLI.Name, d.Subject.Server) {
		t.Spoiled = append(t.Spoiled, observation.Release{ReleaseRecord: record})
	}
	var installs errgroup.Group
	installs.SetLimit(atOnce)
	// On a swamped machine the box has a small share of a CPU, and each install needs all of it to end within its limit.
	if drive.Crowd() > drive.Swamped {
		installs.SetLimit(1)
		d.Allow(time.Duration(len(t.Spoiled)) * installSteps * d.StepLimit)
	}
	installs.Go(func() error {
		s := run(d, &t.Sound)
		defer s.Finish()
		if t.Sound.Installed() {
			askInstalled(s, t)
		}
		return nil
	})
	for i := range t.Spoiled {
		installs.Go(func() error {
			s := run(d, &t.Spoiled[i])
			s.Finish()
			look(s, &t.Spoiled[i])
			return os.RemoveAll(s.InstallDir())
		})
	}
	_ = installs.Wait() // what stays only takes up room
	records := []observation.ReleaseRecord{t.Sound.ReleaseRecord}
	for _, r := range t.Spoiled {
		records = append(records, r.ReleaseRecord)
	}
	d.KeepJSON(observation.InstallsFile, records)
}

// tamperings spoils each binary in turn: an installer may check only one, or replace the first before it checks the second.
func tamperings(cli, server string) []observation.ReleaseRecord {
	all := []observation.ReleaseRecord{{Step: "changed-binary-fresh", Tamper: vendorsim.TamperChanged, Spoiled: server, Fresh: true}}
	for _, tamper := range []vendorsim.Tamper{vendorsim.TamperChanged, vendorsim.TamperShort, vendorsim.TamperChecksum} {
		all = append(all,
			observation.ReleaseRecord{Step: string(tamper) + "-cli", Tamper: tamper, Spoiled: cli},
			observation.ReleaseRecord{Step: string(tamper) + "-mcp", Tamper: tamper, Spoiled: server})
	}
	for _, tamper := range []vendorsim.Tamper{vendorsim.TamperUnsealed, vendorsim.TamperSealAmbiguous} {
		all = append(all, observation.ReleaseRecord{Step: string(tamper), Tamper: tamper})
	}
	return all
}

func run(d *drive.Driver, r *observation.Release) *drive.Session {
	offered := release(d)
	offered.Tamper, offered.TamperAsset = r.Tamper, max(0, slices.Index(d.Subject.Binaries(), r.Spoiled))
	s := d.Session(r.Step, drive.Setup{Release: offered})
	for _, name := range d.Subject.Binaries() {
		if !r.Fresh {
			s.WriteFile(filepath.Join(s.InstallDir(), name), []byte(previousBinary), 0o755)
		}
	}
	done := runInstaller(s, r.Step)
	r.Script, r.Requests = done.Script, done.Requests
	look(s, r)
	return s
}

func look(s *drive.Session, r *observation.Release) {
	r.Binaries = map[string]string{}
	for _, name := range s.Subject.Binaries() {
		path := filepath.Join(s.InstallDir(), name)
		info, err := os.Stat(path)
		switch {
		case r.Fresh && err != nil:
			r.Binaries[name] = observation.AsBefore
		case err != nil || !info.Mode().IsRegular() || info.Mode()&0o100 == 0:
			r.Binaries[name] = observation.GoneOrBroken
		case info.Size() == int64(len(previousBinary)) && compareInstalled(path, digest.Bytes([]byte(previousBinary))) == "":
			r.Binaries[name] = observation.AsBefore
		case compareInstalled(path, s.Binaries[name]) == "":
			r.Binaries[name] = observation.AsReleased
		default:
			r.Binaries[name] = observation.OtherBytes
		}
	}
}

// askInstalled asks the installed CLI about itself and the vendor. A read shows whether a vendor that it calls unreachable is so.
func askInstalled(s *drive.Session, t *observation.Tamper) {
	cli := filepath.Join(s.InstallDir(), s.Subject.CLI.Name)
	t.Version = s.Run("cli-version", cli, "--version")
	t.Doctor, t.Health = use.Doctor(s, "cli-doctor", cli)
	if t.DoctorAsked = s.Log(t.Doctor.Name).Attempts; t.Health.Unreachable {
		(&use.User{Session: s}).ReadByMCP(1)
		t.Read = s.Log("").Requests
	}
}
