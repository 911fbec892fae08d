//go:build linux

package e2e

import (
	"encoding/json"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	"msp-verify/evidence"
	"msp-verify/internal/testtime"
	"msp-verify/runner/internal/demo"
)

func TestAnInterruptLeavesAPartialVerdictAndNothingElse(t *testing.T) {
	eachSandbox(t, func(t *testing.T, w *workspace) {
		for _, sig := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
			p := w.startPaused()
			p.signal(sig)
			p.finish().exits(2, "interrupted").verdicts("read-only=PASS local-data=ERROR")
			run, err := evidence.Open(p.runDir())
			must(t, err)
			equal(t, "verdicts on disk", verdictsOf(run), "read-only=PASS local-data=ERROR")
			equal(t, "problems", run.HarnessProblems, []string{"the run was interrupted"})
			intact(t, run.RunDir)
		}
	})
}

// kill returns once nothing of the run is running, which may take ten seconds.
func (p *process) kill() {
	p.t.Helper()
	_ = p.cmd.Process.Kill() // it may have finished
	p.wait()
	p.stopsRunning()
}

func (p *process) stopsRunning() {
	p.t.Helper()
	runs := func(s stray) bool { return s.running }
	if !within(10*time.Second, func() bool { return !slices.ContainsFunc(p.processes(), runs) }) {
		p.t.Errorf("ten seconds later, these still run: %v", p.processes())
	}
	// Those include the containers' processes. A busy engine lists a container as running for a while after its last has gone.
	if !within(patience, func() bool { return len(p.running()) == 0 }) {
		p.t.Errorf("the engine still runs %v", p.running())
	}
}

// The tests that use `cleanup --stale` are not parallel: it would clear away what the others must notice.
func TestCleanupRemovesWhatAKilledRunLeftAndSparesTheRest(t *testing.T) {
	for _, s := range sandboxes {
		t.Run(s.String(), func(t *testing.T) {
			w := newWorkspace(t).in(s)
			live, first, second := w.startPaused(), w.startPaused(), w.startPaused()
			if s.runtime == "docker" && count(live.running(), "container") < 2 {
				t.Fatalf("the test does not see a live run's containers: %v", live.strays())
			}
			first.kill()
			second.kill()
			evidenceBefore := filesIn(t, first.runDir())
			mentions(t, w.run(w.sandboxed("doctor")...).output(), "cleanup --stale")

			w.run("cleanup", "--run", live.runDir()).exits(1, "still going")
			firstScratch, secondScratch := first.scratch(), second.scratch()
			w.run("cleanup", "--run", first.runDir()).exits(0, "removed scratch "+firstScratch)
			first.leftNothing()
			// From another TMPDIR, only the run's state.json leads to its scratch.
			w.with("TMPDIR="+t.TempDir()).run("cleanup", "--stale").exits(0, "removed scratch "+secondScratch)
			second.leftNothing()

			equal(t, "the killed run's evidence", filesIn(t, first.runDir()), evidenceBefore)
			live.resume().finish().exits(0).verdicts("read-only=PASS local-data=PASS")
			finished, err := evidence.Folders(w.evidenceRoot())
			must(t, err)
			equal(t, "runs with a verdict", finished, []string{live.runDir()})
		})
	}
}

func TestKillsAtRandomMomentsLeaveNothingAndNoHalfResult(t *testing.T) {
	testtime.Long(t)
	const kills = 50
	random := rand.New(rand.NewPCG(1, 2))
	args := []string{"--slug", demo.Sound, "--features", "2,5"}
	for i, s := range sandboxes {
		t.Run(s.String(), func(t *testing.T) {
			w := newWorkspace(t).in(s)
			w.verify(args...).exits(0)
			// Only this second run is surely warm, and so gives the span to kill in.
			started := time.Now()
			w.startVerify(args...).wait().exits(0)
			span := time.Since(started)

			var killed []*process
			for n := i; n < kills; n += len(sandboxes) {
				p := w.startVerify(args...)
				time.Sleep(time.Duration(random.Float64() * float64(span)))
				p.kill()
				killed = append(killed, p)
			}
			// The engine may still be making what the last run asked for.
			within(10*time.Second, func() bool {
				w.run("cleanup", "--stale").exits(0)
				return len(killed[len(killed)-1].strays()) == 0
			})
			for _, p := range killed {
				p.leftNothing()
			}
			checkEveryResultIsWhole(t, w)
		})
	}
}

func checkEveryResultIsWhole(t *testing.T, w *workspace) {
	finished, err := evidence.Folders(w.evidenceRoot())
	must(t, err)
	for _, dir := range finished {
		run, err := evidence.Open(dir)
		must(t, err)
		equal(t, dir, verdictsOf(run), "mcp-stdio=PASS read-only=PASS")
		intact(t, dir)
	}
	states, err := filepath.Glob(filepath.Join(w.evidenceRoot(), "*", "*", evidence.StateFile))
	must(t, err)
	for _, path := range states {
		if !json.Valid([]byte(read(t, path))) {
			t.Errorf("%s is half written", path)
		}
	}
	w.run("report").exits(0, "PASS")
	w.verify("--failed").exits(0, "Nothing to verify")
}

func TestCleanupAfterARunThatWasKilledBeforeItsSandbox(t *testing.T) {
	w := quickWorkspace(t)
	write(t, filepath.Join(w.repo, gatesScript), "exec sleep 600\n")
	p := w.startVerify("--slug", demo.Sound, "--gates")
	p.awaitOutput("verify_all.sh")
	p.kill()
	w.run("cleanup", "--run", p.runDir()).exits(0, "Nothing was left behind")
	w.run("cleanup", "--run", w.repo).exits(64, "takes a run's evidence folder")
}
