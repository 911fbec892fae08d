// Package bench measures the real program against B: the time of a connector's
// two warm `go build` calls to a new path. docs/performance.md gives the method.
package bench

import (
	"cmp"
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

	"msp-verify/runner/internal/build"
	"msp-verify/runner/internal/demo"
	"msp-verify/runner/internal/subject/checkout"
)

// rounds is how many times each short thing is timed. The median counts.
const rounds = 5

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

func median(seconds []float64) float64 { return slices.Sorted(slices.Values(seconds))[len(seconds)/2] }

func goBuild(b *testing.B, dir string, args ...string) {
	cmd := exec.Command("go", append([]string{"build", "-trimpath", "-buildvcs=false"}, args...)...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "CGO_ENABLED=0")
	if out, err := cmd.CombinedOutput(); err != nil {
		b.Fatalf("go build: %v\n%s", err, out)
	}
}

// program is the built msp-verify.
type program struct{ path, evidenceRoot string }

func newProgram(b *testing.B) program {
	p := program{filepath.Join(b.TempDir(), "msp-verify"), b.TempDir()}
	goBuild(b, "../../..", "-ldflags", "-s -w", "-o", p.path, "./cmd/msp-verify")
	return p
}

// outcome is one call of `msp-verify run`.
type outcome struct {
	seconds, megabytes float64
	stdout             []byte
}

// run accepts a FAIL, but no ERROR: a run that breaks early would look fast.
func (p program) run(b *testing.B, repo string, args ...string) outcome {
	cmd := exec.Command(p.path, append([]string{"run", "--json", "--repo", repo, "--evidence-root", p.evidenceRoot}, args...)...)
	var o outcome
	var err error
	o.seconds = timed(func() { o.stdout, err = cmd.Output() })
	if exit, ok := errors.AsType[*exec.ExitError](err); err != nil && (!ok || exit.ExitCode() != 1) {
		b.Fatalf("run %s: %v\n%.4000s", strings.Join(args, " "), err, o.stdout)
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

// givenCheckout is the one to take B from.
func givenCheckout(b *testing.B) *checkout.Checkout {
	given := os.Getenv("MSP_VERIFY_BENCH_CHECKOUT")
	dir := cmp.Or(given, b.TempDir())
	if given == "" {
		b.Log("no CHECKOUT given: B comes from the demo, which links faster than a generated connector, so the targets do not apply")
		if err := demo.Lay(dir); err != nil {
			b.Fatal(err)
		}
	}
	return must(checkout.Find(dir))
}
