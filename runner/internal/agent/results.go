package agent

import (
	"errors"
	"os"
	"path/filepath"

	"msp-verify/evidence"
	"msp-verify/internal/digest"
	"msp-verify/internal/term"
	"msp-verify/runner/internal/agent/drive"
	"msp-verify/runner/internal/scratch"
	"msp-verify/runner/internal/wire"
)

// These keep a result within one message, whatever a connector names its files and tools.
const (
	maxHomeTree = 2000
	maxText     = 4000
)

// addResults writes the feature's files to the evidence mount, now that the connector is dead.
func addResults(b *drive.Driver, result *wire.Result) {
	err := clearMount(b)
	result.Files = map[string]string{}
	for name, data := range b.Files() {
		err = errors.Join(err, os.WriteFile(filepath.Join(b.Paths.Evidence, name), data, 0o644))
		result.Files[name] = digest.Bytes(data)
	}
	if b.KeepHome {
		if err := copyTree(b.Paths.Home, filepath.Join(b.Paths.Evidence, wire.KeptHome)); err != nil {
			b.Note("a part of the home could not be kept: %v", err)
		}
	}
	if err != nil {
		result.Files = nil
		result.Feature = evidence.FeatureResult{Outcome: evidence.Outcome{
			Verdict: evidence.Error, Cause: evidence.CauseHarness, Reason: "the harness could not write the evidence: " + err.Error(),
		}}
	}
	paths := drive.Walk(b.Paths.Home)
	for _, path := range paths[:min(len(paths), maxHomeTree)] {
		result.HomeTree = append(result.HomeTree, term.Line(b.Head(path[len(b.Paths.Home)+1:], 500)))
	}
	result.Notes, result.Leaks = b.Notes(), b.Leaks()
	result.Feature.Reason = b.Head(result.Feature.Reason, maxText)
	for name, check := range result.Feature.Checks {
		check.Reason = b.Head(check.Reason, maxText)
		result.Feature.Checks[name] = check
	}
}

// clearMount removes what the connector put there, such as a link in the place of an evidence file.
func clearMount(b *drive.Driver) error {
	scratch.Unlock(b.Paths.Evidence)
	entries, err := os.ReadDir(b.Paths.Evidence)
	for _, entry := range entries {
		err = errors.Join(err, os.RemoveAll(filepath.Join(b.Paths.Evidence, entry.Name())))
	}
	if len(entries) > 0 {
		b.Note("in %s the connector wrote to the harness's evidence folder; that was discarded", b.Feature)
	}
	return err
}

// copyTree copies regular files only, and makes none executable.
func copyTree(from, to string) error {
	var errs []error
	for _, path := range drive.Walk(from) {
		if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
			continue
		}
		target := filepath.Join(to, path[len(from):])
		data, err := os.ReadFile(path)
		errs = append(errs, err, os.MkdirAll(filepath.Dir(target), 0o755), os.WriteFile(target, data, 0o600))
	}
	return errors.Join(errs...)
}
