package chain

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"msp-verify/evidence/receipts"
	"msp-verify/internal/git"
	"msp-verify/internal/proc"
	"msp-verify/internal/term"
)

const (
	defaultTimeout = 900 * time.Second
	probeTimeout   = time.Minute
	tailLength     = 2000
)

// needs is what a detected check needs besides its program.
type needs int

const (
	needsNodeModules needs = iota + 1
	needsPytest
)

type check struct {
	name, step string
	argv       []string
	// dir is relative to the root.
	dir        string
	definition string
	required   bool
	timeout    time.Duration
	needs      needs
	// skip is why the check cannot run here.
	skip string
	// inProcess, when set, does the work that argv would repeat.
	inProcess func(context.Context, *receipts.Check)
}

// probe finds out whether this machine can run the check.
func (c *check) probe(ctx context.Context, root string) {
	if c.skip != "" {
		return
	}
	if c.needs == needsPytest && !onPath(c.argv[0]) && onPath("python3") {
		c.argv = slices.Concat([]string{"python3"}, c.argv[1:]) // macOS and Debian have no `python`
	}
	program := c.argv[0]
	switch {
	case strings.Contains(program, "/"): // the project's own script: its absence is a failure
	case !onPath(program):
		c.skip = program + " is not on PATH"
	case c.needs == needsNodeModules:
		if info, err := os.Stat(filepath.Join(root, "node_modules")); err != nil || !info.IsDir() {
			c.skip = "node_modules/ is missing; run npm install, or mkdir node_modules if there is nothing to install"
		}
	case c.needs == needsPytest:
		result, err := proc.Run(ctx, proc.Spec{Argv: []string{program, "-c", "import pytest"}, Dir: root, Timeout: probeTimeout})
		if err == nil && !result.TimedOut && result.ExitCode != 0 {
			c.skip = program + " cannot import pytest"
		}
	}
}

func onPath(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}

// record describes the check before it has a result.
func (c *check) record() receipts.Check {
	cmd := term.Command(c.argv...)
	if c.dir != "" {
		cmd = term.Command("cd", c.dir) + " && " + cmd
	}
	return receipts.Check{Name: c.name, Cmd: cmd, Definition: c.definition, Step: c.step, Required: c.required}
}

func (c *check) run(ctx context.Context, root string) receipts.Check {
	result := c.record()
	if c.skip != "" {
		result.Status, result.SkipReason = receipts.Skip, &c.skip
		return result
	}
	started := time.Now()
	if c.inProcess != nil {
		c.inProcess(ctx, &result)
	} else {
		result.Exit, result.OutputTail = c.execute(ctx, root)
	}
	result.Seconds, result.OutputTail = cmp.Or(result.Seconds, seconds(time.Since(started))), tail(result.OutputTail)
	result.Status = receipts.Fail
	if result.Exit != nil && *result.Exit == 0 {
		result.Status = receipts.Pass
	}
	return result
}

func (c *check) execute(ctx context.Context, root string) (exit *int, output string) {
	dir, timeout := filepath.Join(root, c.dir), cmp.Or(c.timeout, defaultTimeout)
	tag := "MSP_VERIFY_CHECK_" + rand.Text() + "=1"
	env := append(git.Environ(), "PWD="+dir, runningIn+"="+root, tag)
	if c.needs == needsPytest {
		env = append(env, "PYTHONDONTWRITEBYTECODE=1") // unlike pytest's own cache, __pycache__ does not hide from git
	}
	ended, err := proc.Run(ctx, proc.Spec{Argv: c.argv, Dir: dir, Env: env, Timeout: timeout, OutputLimit: 8 * tailLength})
	if ended.TimedOut || ctx.Err() != nil {
		killTagged(tag)
	}
	output = string(ended.Stdout) + string(ended.Stderr)
	switch {
	case err != nil:
		return nil, fmt.Sprintf("[could not start: %v]", err)
	case ended.TimedOut:
		return nil, fmt.Sprintf("%s\n[timed out after %g s]", output, timeout.Seconds())
	}
	return &ended.ExitCode, output
}

func seconds(d time.Duration) float64 { return float64(d.Milliseconds()) / 1000 }

func tail(output string) string {
	runes := []rune(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(output))
	return string(runes[max(0, len(runes)-tailLength):])
}
