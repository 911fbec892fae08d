package agent

import (
	"errors"
	"os"
	"path/filepath"

	"msp-verify/evidence"
	"msp-verify/internal/digest"
	"msp-verify/internal/term"
	"msp-verify/runner/internal/agent/drive"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/scratch"
	"msp-verify/runner/internal/wire"
)

// maxHomeTree keeps a result within one message.
const maxHomeTree = 2000

// addResults writes the probe's files to the evidence mount, now that the connector is dead.
func addResults(d *drive.Driver, result *wire.Result) {
	err := clearMount(d)
	result.Files = map[string]string{}
	for name, data := range d.Files() {
		err = errors.Join(err, os.WriteFile(filepath.Join(d.Paths.Evidence, name), data, 0o644))
		result.Files[name] = digest.Bytes(data)
	}
	if d.KeepHome {
		if err := copyTree(d.Paths.Home, filepath.Join(d.Paths.Evidence, wire.KeptHome)); err != nil {
			d.Note("a part of the home could not be kept: %v", err)
		}
	}
	if err != nil {
		result.Files, result.Probe.Trials = nil, observation.Trials{}
		result.Probe.Halt = &observation.Halt{Cause: evidence.CauseHarness, Reason: "the harness could not write the evidence: " + err.Error()}
	}
	paths, _ := drive.Walk(d.Paths.Home)
	for _, path := range paths[:min(len(paths), maxHomeTree)] {
		result.HomeTree = append(result.HomeTree, term.Line(d.Head(path[len(d.Paths.Home)+1:], 500)))
	}
	d.Observe(func(p *observation.Probe) { result.Probe.Notes = p.Notes })
}

// clearMount removes what the connector put there, such as a link in the place of an evidence file.
func clearMount(d *drive.Driver) error {
	scratch.Unlock(d.Paths.Evidence)
	entries, err := os.ReadDir(d.Paths.Evidence)
	for _, entry := range entries {
		err = errors.Join(err, os.RemoveAll(filepath.Join(d.Paths.Evidence, entry.Name())))
	}
	if len(entries) > 0 {
		d.Note("in %s the connector wrote to the harness's evidence folder; that was discarded", d.Feature)
	}
	return err
}

// copyTree copies regular files only, and makes none executable.
func copyTree(from, to string) error {
	var errs []error
	paths, _ := drive.Walk(from)
	for _, path := range paths {
		if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
			continue
		}
		target := filepath.Join(to, path[len(from):])
		data, err := os.ReadFile(path)
		errs = append(errs, err, os.MkdirAll(filepath.Dir(target), 0o755), os.WriteFile(target, data, 0o600))
	}
	return errors.Join(errs...)
}
