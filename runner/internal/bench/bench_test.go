// Package bench measures the real program against the last release, the engine's floor, and B: the time
// of a connector's two warm `go build` calls to a new path. docs/performance.md gives the method.
package bench

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/prometheus/procfs"

	"msp-verify/evidence"
	"msp-verify/runner/internal/build"
	"msp-verify/runner/internal/demo"
	"msp-verify/runner/internal/subject/checkout"
)

// rounds is how many times each short thing is timed. The median counts.
const rounds = 5

const (
	moduleRoot  = "../../.."
	lastRelease = "7069fa4"
)

// must stops the benchmark on an error.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func timed(work func()) float64 {
	started := time.Now()
	work()
	return time.Since(started).Seconds()
}

func median(figures []float64) float64 { return slices.Sorted(slices.Values(figures))[len(figures)/2] }

func goBuild(b *testing.B, dir string, args ...string) {
	cmd := exec.Command("go", append([]string{"build", "-trimpath", "-buildvcs=false"}, args...)...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "CGO_ENABLED=0")
	if out, err := cmd.CombinedOutput(); err != nil {
		b.Fatalf("go build: %v\n%s", err, out)
	}
}

// program is the built msp-verify.
type program struct {
	path, evidenceRoot string
	env                []string
}

func newProgram(b *testing.B) program { return programIn(b, moduleRoot) }

// released builds the last release from the history.
func released(b *testing.B) program {
	dir := b.TempDir()
	unpack := exec.Command("sh", "-c", `git archive "$0" | tar -x -C "$1"`, lastRelease, dir)
	if unpack.Dir = moduleRoot; unpack.Run() != nil {
		b.Fatalf("the history lacks %s; fetch it with `git fetch --unshallow`", lastRelease)
	}
	return programIn(b, dir)
}

func programIn(b *testing.B, source string) program {
	p := program{path: filepath.Join(b.TempDir(), "msp-verify"), evidenceRoot: b.TempDir()}
	goBuild(b, source, "-ldflags", "-s -w", "-o", p.path, "./cmd/msp-verify")
	return p
}

// machineTime is the seconds that all CPUs have worked, and have been idle. It counts the engine too, and so needs an idle machine. Only Linux has it.
func machineTime() (busy, idle float64) {
	system, err := procfs.NewDefaultFS()
	if err != nil {
		return 0, 0
	}
	t := must(system.Stat()).CPUTotal
	return t.User + t.Nice + t.System + t.IRQ + t.SoftIRQ, t.Idle + t.Iowait
}

func medianOf(outcomes []outcome, figure func(outcome) float64) float64 {
	var figures []float64
	for _, o := range outcomes {
		figures = append(figures, figure(o))
	}
	return median(figures)
}

func seconds(o outcome) float64 { return o.seconds }
func cpu(o outcome) float64     { return o.cpu }

// outcome is one call of `msp-verify run`.
type outcome struct {
	seconds, cpu, idle, megabytes float64
	stdout                        []byte
}

// run accepts a FAIL, and an ERROR for what was not exercised. A feature that was stopped would look fast.
func (p program) run(b *testing.B, repo string, args ...string) outcome {
	cmd := exec.Command(p.path, append([]string{"run", "--json", "--repo", repo, "--evidence-root", p.evidenceRoot}, args...)...)
	var o outcome
	var err error
	cmd.Env = append(os.Environ(), p.env...)
	busyBefore, idleBefore := machineTime()
	o.seconds = timed(func() { o.stdout, err = cmd.Output() })
	busy, idle := machineTime()
	o.cpu, o.idle = busy-busyBefore, idle-idleBefore
	if exit, ok := errors.AsType[*exec.ExitError](err); err != nil && (!ok || exit.ExitCode() > 2 || len(o.stdout) == 0) {
		b.Fatalf("run %s: %v\n%.4000s", strings.Join(args, " "), err, o.stdout)
	}
	for _, run := range verdictsOf(b, o) {
		if len(run.HarnessProblems) > 0 {
			b.Fatalf("%s: %q", run.Slug, run.HarnessProblems)
		}
		for id, result := range run.Features {
			if result.Verdict == evidence.Error && (result.Cause == evidence.CauseHarness || result.Coverage == nil) {
				b.Fatalf("%s: %s is ERROR: %s", run.Slug, id, result.Reason)
			}
		}
	}
	o.megabytes = float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1024
	if runtime.GOOS == "darwin" {
		o.megabytes /= 1024 // it counts bytes there
	}
	return o
}

// unit times B once.
func unit(b *testing.B, c *checkout.Connector) float64 {
	out := b.TempDir()
	return timed(func() {
		for _, p := range build.ReleasePrograms(c.Module, c.ModuleDir, c.Version, c.CLI, c.CLIPackage, c.MCP, c.MCPPackage) {
			goBuild(b, p.ModuleDir, "-ldflags", p.LDFlags, "-o", filepath.Join(out, p.Name), p.Package)
		}
	})
}

func demoCheckout(b *testing.B) *checkout.Checkout {
	dir := b.TempDir()
	if err := demo.Lay(dir); err != nil {
		b.Fatal(err)
	}
	return must(checkout.Find(dir))
}

// givenCheckout is the one to take B from.
func givenCheckout(b *testing.B) *checkout.Checkout {
	if given := os.Getenv("MSP_VERIFY_BENCH_CHECKOUT"); given != "" {
		return must(checkout.Find(given))
	}
	b.Log("no CHECKOUT given: B comes from the demo, which links faster than a generated connector, so the targets in B do not apply")
	return demoCheckout(b)
}
