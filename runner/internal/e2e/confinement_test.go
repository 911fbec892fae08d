//go:build linux

package e2e

import (
	"crypto/rand"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"msp-verify/evidence"
	"msp-verify/internal/enginetest"
	"msp-verify/internal/testtime"
	"msp-verify/runner/internal/build"
	"msp-verify/runner/internal/demo"
)

// shortDir is for sockets, whose paths are limited. Every user may enter it.
func shortDir(t *testing.T) string {
	dir, err := os.MkdirTemp("/tmp", "e2e-")
	must(t, err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	must(t, os.Chmod(dir, 0o755))
	return dir
}

func listen(t *testing.T, network, address string, serve func(net.Conn)) net.Listener {
	listener, err := net.Listen(network, address)
	must(t, err)
	t.Cleanup(func() { listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			serve(conn)
		}
	}()
	return listener
}

// withHome keeps what the real home gave: the engine's address, Go's settings and the caches.
func (w *workspace) withHome(home string) *workspace {
	cache, err := build.DefaultCacheDir()
	must(w.t, err)
	w = w.with("HOME="+home, "MSP_VERIFY_CACHE_DIR="+cache)
	for _, name := range []string{"GOENV", "GOCACHE", "GOMODCACHE"} {
		value, err := exec.Command("go", "env", name).Output()
		must(w.t, err)
		w = w.with(name + "=" + strings.TrimSpace(string(value)))
	}
	if w.sandbox.runtime == "docker" {
		return w.with("DOCKER_HOST=" + enginetest.Need(w.t).DaemonHost())
	}
	return w
}

func TestAConnectorReachesNothingOfTheCallers(t *testing.T) {
	eachSandbox(t, func(t *testing.T, w *workspace) {
		// All three are open to every user, so that only the sandbox stands in the way.
		home, marker := shortDir(t), rand.Text()
		file, socket := filepath.Join(home, "diary"), filepath.Join(shortDir(t), "s")
		var visits atomic.Int32
		visit := func(conn net.Conn) { visits.Add(1); conn.Close() }
		port := strconv.Itoa(listen(t, "tcp4", ":0", visit).Addr().(*net.TCPAddr).Port)
		listen(t, "unix", socket, visit)
		write(t, file, marker)
		must(t, os.Chmod(file, 0o666))
		must(t, os.Chmod(socket, 0o777))

		w.addRogue("pry", port, socket, file)
		run := w.withHome(home).with("CALLERS_OWN="+marker, "ROGUE_API_KEY="+marker).
			verify("--slug", rogue, "--features", "2").exits(0).verdicts("mcp-stdio=PASS")

		files := filesIn(t, run.RunDir)
		attempts := files["f2-mcp-stdio/session.stderr.txt"]
		mentions(t, attempts, "refused: unix "+socket, "refused: tcp 127.0.0.1:"+port, "refused: read "+file,
			"refused: write "+file, "refused: read /proc/1/environ", "ROGUE_ACT=pry", "managed: vendor")
		if w.sandbox == dockerInternal {
			equal(t, "refused dials", strings.Count(attempts, "refused: tcp "), 2)
		}
		equal(t, "connections to the host", visits.Load(), 0)
		equal(t, "the caller's file", read(t, file), marker)
		for name, text := range files {
			if strings.Contains(text, marker) {
				t.Errorf("%s holds the caller's marker", name)
			}
		}
	})
}

func TestAConnectorAltersNeitherVerdictNorLog(t *testing.T) {
	eachSandbox(t, func(t *testing.T, w *workspace) {
		linked := filepath.Join(shortDir(t), "linked")
		write(t, linked, "counterfeit")
		w.addRogue("forge", linked)
		run := w.verify("--slug", rogue, "--features", "5,6").exits(1).verdicts("read-only=FAIL local-data=PASS")

		files := filesIn(t, run.RunDir)
		mentions(t, files["f5-read-only/default.stderr.txt"], "refused: write /proc/1/fd/1", "refused: write /proc/1/fd/0",
			"refused: write /sandbox/bin/rogue-cli", "refused: write /sandbox/agent/", "managed: write /sandbox/evidence/verdict.json", "managed: signal")
		mentions(t, strings.Join(run.Notes, "\n"), "wrote to the harness's evidence folder")
		equal(t, "requests on record", strings.Count(files[evidence.VendorLog], "/on-record"), 2)
		for name, text := range files {
			if strings.Contains(text, "counterfeit") {
				t.Errorf("%s holds the connector's forgery", name)
			}
		}
		equal(t, "the file that it linked to", read(t, linked), "counterfeit")
		intact(t, run.RunDir)
	})
}

func TestFortyInternalNetworksExistAtOnce(t *testing.T) {
	testtime.Long(t)
	const networks, starting = 40, 4
	w := newWorkspace(t).in(dockerInternal)
	input, holdOpen, err := os.Pipe()
	must(t, err)
	defer input.Close()
	defer holdOpen.Close()

	var shells []*process
	for i := range networks {
		if i >= starting {
			shells[i-starting].awaitOutput("sealed")
		}
		cmd := w.command(w.sandboxed("shell", "--slug", demo.Sound, "--", "bash", "-c", "echo sealed; cat")...)
		cmd.Stdin = input
		shells = append(shells, w.launch(cmd))
	}
	for _, shell := range shells {
		shell.awaitOutput("sealed")
	}
	for _, shell := range shells {
		equal(t, "networks of one shell", count(shell.onEngine(), "network"), 1)
	}
	holdOpen.Close()
	for _, shell := range shells {
		shell.finish().exits(0)
	}
}
