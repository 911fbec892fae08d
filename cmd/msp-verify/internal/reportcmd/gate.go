// Package reportcmd holds the report and baseline commands, and the gate that run shares with report.
package reportcmd

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"msp-verify/cmd/msp-verify/internal/cli"
	"msp-verify/evidence"
	"msp-verify/evidence/baseline"
	"msp-verify/evidence/report"
)

// The gate's exit codes. Undecided is also for a baseline or evidence that cannot be read.
const (
	exitFailed    = 1
	exitUndecided = 2
)

// GateFlags is --baseline and --policy-base. The zero value asks for no gate.
type GateFlags struct{ baseline, policyBase filled }

// Add gives cmd the flags.
func (f *GateFlags) Add(cmd *cobra.Command) {
	cmd.Flags().Var(&f.baseline, "baseline", "gate on this `file` of accepted failures: a new finding, a stale entry or what is no longer checked exits 1")
	cmd.Flags().Var(&f.policyBase, "policy-base", "accept an entry only if the baseline at this git `ref` has it too")
}

// Gate turns runs into an exit code.
type Gate struct {
	// rules is nil when there is no baseline.
	rules *baseline.Gate
}

// Open reads the baselines, so call it before anything slow. Its errors carry their exit code.
func (f *GateFlags) Open(ctx context.Context, repoDir string) (*Gate, error) {
	if f.baseline == "" {
		if f.policyBase != "" {
			return nil, cli.Usagef("--policy-base needs --baseline")
		}
		return &Gate{}, nil
	}
	rules, err := baseline.Open(ctx, locate(string(f.baseline), repoDir), string(f.policyBase))
	if err != nil {
		return nil, cli.Exit(exitUndecided, err)
	}
	return &Gate{rules}, nil
}

// locate lets a relative path that the working folder lacks name a file in the checkout.
func locate(path, repoDir string) string {
	if _, err := os.Lstat(path); err == nil || filepath.IsAbs(path) {
		return path
	}
	inRepo := filepath.Join(repoDir, path)
	if _, err := os.Lstat(inRepo); err == nil {
		return inRepo
	}
	return path
}

// Applies reports whether there is a baseline.
func (g *Gate) Applies() bool { return g.rules != nil }

// Decide returns the report on the runs, and the gate's exit code or with no baseline the highest of theirs.
// A nil run is a connector that gave no verdict, which is exit 2 with no gate applied.
func (g *Gate) Decide(runs []*evidence.Run) (results *report.Report, exitCode int) {
	results = report.FromRuns(runs)
	switch {
	case slices.Contains(runs, nil):
		return results, exitUndecided
	case g.Applies():
		return results, results.Judge(g.rules, report.Requested)
	}
	for _, run := range runs {
		exitCode = max(exitCode, run.ExitCode())
	}
	return results, exitCode
}
