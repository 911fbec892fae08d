package native

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sys/unix"

	"msp-verify/internal/testtime"
	"msp-verify/runner/internal/sandbox"
	"msp-verify/runner/internal/wire"
)

func TestEachBoxHasItsOwnFolders(t *testing.T) {
	eachRuntime(t, func(t *testing.T, r sandbox.Runtime) {
		layout := newLayout(t, 3)
		tool := filepath.Join(layout.BinDir, "tool")
		must(t, errors.Join(os.WriteFile(tool, []byte("#!/bin/sh\necho ran\n"), 0o755), os.Chmod(tool, 0o755)))
		c := open(t, r, layout)
		for i, dir := range layout.BoxDirs {
			box := boxOf(t, c, i)
			p := box.Paths
			if left := succeeds(t, box, "find", p.Home, p.Tmp, p.Evidence, "-mindepth", "1"); left != "" {
				t.Errorf("box %d starts with %q", i, left)
			}
			succeeds(t, box, bash(`for d in "$2" "$3"; do cp "$1/tool" "$d" && "$d/tool" >>"$4/out" || exit; done`, p.Bin, p.Home, p.Tmp, p.Evidence)...)
			if got, err := os.ReadFile(filepath.Join(dir, "out")); string(got) != "ran\nran\n" {
				t.Errorf("box %d left %q, %v on the host", i, got, err)
			}
		}
	})
}

func TestBoxesShareTheSidecarsLoopback(t *testing.T) {
	eachRuntime(t, func(t *testing.T, r sandbox.Runtime) {
		c := open(t, r, newLayout(t, 2))
		addr := succeeds(t, c.Sidecar(), "listen", "127.0.0.1:0", "simulator")
		for i := range 2 {
			if got := succeeds(t, boxOf(t, c, i), "dial", "tcp", addr); got != "simulator" {
				t.Errorf("box %d heard %q", i, got)
			}
		}
	})
}

func TestNoVariableOfTheCallersGetsIn(t *testing.T) {
	t.Setenv("CALLERS_TOKEN", "secret")
	eachRuntime(t, func(t *testing.T, r sandbox.Runtime) {
		box := boxOf(t, open(t, r, newLayout(t, 1)), 0)
		want := []string{"PATH=/usr/bin:/bin:/usr/sbin:/sbin", "HOME=" + box.Paths.Home, "TMPDIR=" + box.Paths.Tmp}
		if diff := cmp.Diff(strings.Split(succeeds(t, box, "env"), "\n"), want); diff != "" {
			t.Error(diff)
		}
	})
}

func TestNoOpenFileOfTheCallersGetsIn(t *testing.T) {
	eachRuntime(t, func(t *testing.T, r sandbox.Runtime) {
		file, err := os.Create(filepath.Join(t.TempDir(), "left open"))
		must(t, err)
		defer file.Close()
		inheritable, err := unix.FcntlInt(file.Fd(), unix.F_DUPFD, 100)
		must(t, err)
		defer unix.Close(inheritable)
		fails(t, boxOf(t, open(t, r, newLayout(t, 1)), 0), "bad file descriptor", bash(fmt.Sprint("echo >&", inheritable))...)
	})
}

func TestABoxHasTerminals(t *testing.T) {
	eachRuntime(t, func(t *testing.T, r sandbox.Runtime) {
		if name := succeeds(t, boxOf(t, open(t, r, newLayout(t, 1)), 0), "terminal"); !strings.HasPrefix(name, "/dev/") {
			t.Errorf("tty printed %q", name)
		}
	})
}

func TestLayoutMayBeRelativeAndLinked(t *testing.T) {
	eachRuntime(t, func(t *testing.T, r sandbox.Runtime) {
		layout := newLayout(t, 1)
		evidence := layout.BoxDirs[0]
		t.Chdir(layout.Scratch)
		must(t, os.Symlink(evidence, "link"))
		layout.Scratch, layout.BoxDirs[0] = ".", "link"
		box := boxOf(t, open(t, r, layout), 0)
		succeeds(t, box, "touch", box.Paths.Evidence+"/out")
		_, err := os.Stat(filepath.Join(evidence, "out"))
		must(t, err)
	})
}

func TestAnAgentsLastWordsAreKept(t *testing.T) {
	eachRuntime(t, func(t *testing.T, r sandbox.Runtime) {
		c := open(t, r, newLayout(t, 2))
		box := boxOf(t, c, 0)
		must(t, box.Send(wire.Message{Job: new(command("crash", "last words"))}))
		if _, err := box.Receive(); !errors.Is(err, io.EOF) || string(box.Stderr()) != "last words" {
			t.Errorf("got %v with the stderr %q", err, box.Stderr())
		}
		succeeds(t, boxOf(t, c, 1), "true")
	})
}

func TestOpenNamesWhatIsWrongWithScratch(t *testing.T) {
	eachRuntime(t, func(t *testing.T, r sandbox.Runtime) {
		layout := newLayout(t, 1)
		layout.AgentDir = layout.BinDir
		_, err := r.Open(t.Context(), layout)
		wantError(t, err, sandbox.AgentName)

		must(t, os.Remove(layout.BoxDirs[0]))
		_, err = r.Open(t.Context(), layout)
		wantError(t, err, "box 0", "no such file")
	})
}

func TestCloseEndsAnAgentThatHangs(t *testing.T) {
	testtime.Slow(t)
	eachRuntime(t, func(t *testing.T, r sandbox.Runtime) {
		ctx, cancel := context.WithCancel(t.Context())
		c, err := r.Open(ctx, newLayout(t, 3))
		must(t, err)
		box := boxOf(t, c, 0)
		succeeds(t, box, bash("sleep 600 &>/dev/null &")...)
		ask(t, box, command("hang"))
		started := descendants(os.Getpid())

		cancel()
		if _, err := box.Receive(); err == nil {
			t.Error("Receive outlived the context")
		}
		must(t, c.Close())
		awaitGone(t, started)
		if _, err := c.Box(t.Context(), 2); !errors.Is(err, context.Canceled) {
			t.Errorf("a closed sandbox gave a box: %v", err)
		}
		must(t, c.Close())
	})
}

func TestSandboxsOpenAtOnceAndLeaveNoFileOpen(t *testing.T) {
	eachRuntime(t, func(t *testing.T, r sandbox.Runtime) {
		openFiles := func() int {
			names, _ := filepath.Glob("/dev/fd/*")
			return len(names)
		}
		before := openFiles()
		var sandboxes sync.WaitGroup
		for i := range 12 {
			sandboxes.Go(func() {
				t.Run(fmt.Sprint(i), func(t *testing.T) { succeeds(t, boxOf(t, open(t, r, newLayout(t, 4)), 1), "true") })
			})
		}
		sandboxes.Wait()
		// Go itself keeps a few, from the first time that it polls.
		if after := openFiles(); after > before+4 {
			t.Errorf("%d files are open, and %d were", after, before)
		}
	})
}

// TestKilledOwnerLeavesNothing runs a second time as the owner.
func TestKilledOwnerLeavesNothing(t *testing.T) {
	const ownerVariable = "NATIVE_TEST_OWNER"
	eachRuntime(t, func(t *testing.T, r sandbox.Runtime) {
		if os.Getenv(ownerVariable) != "" {
			layout := newLayout(t, 2)
			layout.First = []int{1}
			box := boxOf(t, open(t, r, layout), 0)
			succeeds(t, box, bash("sleep 600 &>/dev/null &")...)
			if r.Info().Guard.Private() {
				succeeds(t, box, bash("setsid sleep 600 &>/dev/null &")...)
				ask(t, box, command("hang"))
			}
			fmt.Println("working")
			_, _ = io.ReadAll(os.Stdin)
			return
		}
		owner := again(os.Args[0], "-test.run="+t.Name())
		owner.Env = append(owner.Env, ownerVariable+"=1", "TMPDIR="+t.TempDir())
		_, err := owner.StdinPipe()
		must(t, err)
		stdout, err := owner.StdoutPipe()
		must(t, err)
		must(t, owner.Start())
		line, _ := bufio.NewReader(stdout).ReadString('\n')
		started := descendants(owner.Process.Pid)
		must(t, owner.Process.Kill())
		_ = owner.Wait() // it was killed
		if line != "working\n" || len(started) < 3 {
			t.Fatalf("the owner said %q and had %d processes", line, len(started))
		}
		awaitGone(t, started)
	})
}

// BenchmarkSandbox shows what confinement costs: a sidecar and six boxes that each answer once.
func BenchmarkSandbox(b *testing.B) {
	for name, newRuntime := range runtimes {
		b.Run(name, func(b *testing.B) {
			r, layout := newRuntime(b), newLayout(b, 6)
			for b.Loop() {
				c, err := r.Open(b.Context(), layout)
				must(b, err)
				for i := range layout.BoxDirs {
					box := boxOf(b, c, i)
					succeeds(b, box, "allocate", "1")
					box.Stdin.Close()
				}
				must(b, c.Close())
			}
		})
	}
}

func BenchmarkProbe(b *testing.B) {
	for b.Loop() {
		confinedRuntime(b)
	}
}
