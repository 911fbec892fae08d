package verify

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"time"

	"msp-verify/evidence"
	"msp-verify/internal/proc"
	"msp-verify/internal/textfile"
)

const scriptLimit = 2 * time.Hour

// runScript runs the checkout's own verify_all.sh, on the host and unconfined. Its result changes no exit code.
func runScript(ctx context.Context, s Settings, run *evidence.Run) *evidence.Gates {
	verdictFile := filepath.Join(run.RunDir, "gates-verify_all.json")
	gates := &evidence.Gates{
		Argv: []string{"bash", "tools/maintainer/verify_all.sh", "--slug", run.Slug, "--verdict", verdictFile},
		RC:   -1, Verdict: string(evidence.Error),
	}
	if s.ScriptTurn.Acquire(ctx, 1) != nil {
		gates.Detail = errInterrupted.Error()
		return gates
	}
	defer s.ScriptTurn.Release(1)
	s.Say(run.Slug, "running verify_all.sh")
	output := proc.NewTail(0)
	result, err := proc.Run(ctx, proc.Spec{Argv: gates.Argv, Dir: s.Root, Stdout: output, Stderr: output, Timeout: scriptLimit})
	if err = cmp.Or(err, os.WriteFile(filepath.Join(run.RunDir, "gates-verify_all.log"), output.Bytes(), 0o644)); err != nil {
		gates.Detail = err.Error()
		return gates
	}
	gates.RC, gates.Detail = result.ExitCode, "see gates-verify_all.log"
	var own struct{ Verdict string }
	switch unread := textfile.ReadJSON(verdictFile, &own); {
	case result.TimedOut:
		gates.Detail = "it was still running after " + scriptLimit.String()
	case unread != nil:
		gates.Detail = "it wrote no verdict; " + gates.Detail
	case result.ExitCode == 0:
		gates.Verdict = cmp.Or(own.Verdict, string(evidence.Pass))
	default:
		gates.Verdict = string(evidence.Fail)
	}
	return gates
}
