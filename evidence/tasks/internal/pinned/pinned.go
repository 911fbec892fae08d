// Package pinned judges evidence that is kept outside a task's rows: run folders and receipts.
package pinned

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"msp-verify/evidence"
	"msp-verify/evidence/receipts"
	"msp-verify/evidence/tasks/internal/row"
	"msp-verify/internal/digest"
	"msp-verify/internal/worktree"
)

// AddRun pins a connector's run folder to a command. What the folder shows outranks the exit code.
func AddRun(c *row.Command, dir string) {
	if skipped := addRun(c, dir); skipped != "" {
		doubt(c, "%s was skipped; to cover a criterion, run only the features that it needs", skipped)
	}
}

func addRun(c *row.Command, dir string) (skipped string) {
	run, err := evidence.Open(dir)
	if err != nil {
		doubt(c, "%v", err)
		return ""
	}
	c.Exit = cmp.Or(c.Exit, run.ExitCode())
	pin, err := pinOf(dir, filepath.Join(dir, evidence.ManifestFile))
	if err != nil {
		doubt(c, "%s: %v", dir, evidence.ErrUnsealed)
		return ""
	}
	c.Runs = append(c.Runs, pin)
	if damage := runDamage(pin); damage != "" {
		doubt(c, "%s", damage)
	}
	if !run.EgressGuard.Proved {
		doubt(c, "the sandbox of %s was not proved to be sealed", run.Slug)
	}
	passed := false
	for _, name := range slices.Sorted(maps.Keys(run.Features)) {
		switch run.Features[name].Verdict {
		case evidence.Pass:
			passed = true
		case evidence.Skip:
			skipped = cmp.Or(skipped, "feature "+name+" of "+run.Slug)
		}
	}
	if !passed && c.Exit == 0 {
		doubt(c, "no feature of %s passed", run.Slug)
	}
	return skipped
}

// AddReceipt pins the receipt of a chain that began on tree, and returns it.
func AddReceipt(c *row.Command, path string, tree worktree.Snapshot) (*receipts.Receipt, error) {
	receipt, err := receipts.Read(path)
	if err != nil {
		return nil, err
	}
	pin, err := pinOf(path, path)
	if err != nil {
		return nil, err
	}
	c.Receipt = &pin
	switch receipts.Judge(receipt.Checks) {
	case receipts.Fail:
		c.Exit = cmp.Or(c.Exit, 1)
	case receipts.NothingDetected:
		c.NothingRan = true
		doubt(c, "the chain had no check to run")
	}
	if receipt.Kind != receipts.KindRun || receipt.Fingerprint == nil || *receipt.Fingerprint != tree.Fingerprint && *receipt.Fingerprint != tree.Tracked {
		doubt(c, "the receipt is not for this tree")
	}
	for _, check := range receipt.Checks {
		if check.Status == receipts.Skip {
			doubt(c, "the check %q was skipped", check.Name)
		}
		// The chain picks a connector's features itself, so one that the connector lacks is no gap.
		if check.Evidence != "" {
			exit := c.Exit
			if addRun(c, check.Evidence); c.Exit != exit {
				// What the baseline accepts is no new failure, and no proof either.
				c.Exit = exit
				doubt(c, "the check %q passed only by the baseline; to cover a criterion, run only the features that it needs", check.Name)
			}
		}
	}
	return receipt, nil
}

// Auditor finds pinned evidence that has changed. It reads each run folder once, since many rows may share one.
type Auditor struct {
	Root  string
	known map[row.Pin]string
}

// Damage says how the receipt or a run folder of a command differs from when it was recorded, or is empty.
func (a *Auditor) Damage(c row.Command) string {
	if c.Receipt != nil && !receipts.Intact(a.Root, c.Receipt.Path, c.Receipt.SHA256) {
		return fmt.Sprintf("the receipt %s is gone, or has changed", c.Receipt.Path)
	}
	if a.known == nil {
		a.known = map[row.Pin]string{}
	}
	for _, pin := range c.Runs {
		if _, known := a.known[pin]; !known {
			a.known[pin] = runDamage(pin)
		}
		if a.known[pin] != "" {
			return a.known[pin]
		}
	}
	return ""
}

func runDamage(pin row.Pin) string {
	sum, err := digest.File(filepath.Join(pin.Path, evidence.ManifestFile))
	if err != nil || sum != pin.SHA256 {
		return fmt.Sprintf("the run folder %s is gone, or has another manifest", pin.Path)
	}
	switch damage, err := evidence.VerifySeal(pin.Path); {
	case err != nil:
		return err.Error()
	case len(damage) > 0:
		return fmt.Sprintf("%s differs from its manifest: %s is %s", pin.Path, damage[0].File, damage[0].Change)
	}
	return ""
}

func pinOf(path, file string) (pin row.Pin, err error) {
	if pin.Path, err = filepath.Abs(path); err == nil {
		pin.SHA256, err = digest.File(file)
	}
	return pin, err
}

// doubt keeps the first reason for which a command proves nothing.
func doubt(c *row.Command, format string, args ...any) {
	c.Unproven = cmp.Or(c.Unproven, fmt.Sprintf(format, args...))
}
