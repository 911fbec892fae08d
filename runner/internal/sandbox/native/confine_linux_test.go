package native

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"msp-verify/internal/testtime"
	"msp-verify/runner/internal/limit"
	"msp-verify/runner/internal/sandbox"
	"msp-verify/runner/internal/sandbox/seal"
	"msp-verify/runner/internal/wire"
)

func oneBox(t *testing.T) *sandbox.Box {
	t.Helper()
	return boxOf(t, open(t, confinedRuntime(t), newLayout(t, 1)), 0)
}

// TestAllOfItAsAnotherUser covers the caller who is not root, when the tests are run by root.
func TestAllOfItAsAnotherUser(t *testing.T) {
	testtime.Long(t)
	if os.Getuid() != 0 {
		t.Skip("the other tests run as such a user")
	}
	self, err := os.ReadFile("/proc/self/exe")
	must(t, err)
	program := filepath.Join(agentDir, "tests")
	must(t, errors.Join(os.WriteFile(program, self, 0o755), os.Chmod(program, 0o755)))
	cmd := again(program, "-test.v")
	cmd.Dir, cmd.Env = "/", append(cmd.Env, "TMPDIR=/tmp", "GOCOVERDIR=")
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 54321, Gid: 54322}}
	output, err := cmd.CombinedOutput()
	switch {
	case err != nil:
		t.Errorf("%v: %s", err, output)
	case !strings.Contains(string(output), "--- PASS: TestTheSealIsProved"):
		t.Skipf("that user has no native sandbox here: %s", output)
	}
}

func TestTheSealIsProved(t *testing.T) {
	c := open(t, confinedRuntime(t), newLayout(t, 1))
	canary, err := seal.OpenCanary("native-test-"+rand.Text(), c.Wiring().Seal.Guard)
	must(t, err)
	defer canary.Close()
	job := wire.Job{Seal: canary.Guarding(c.Wiring().Seal)}
	for _, box := range []*sandbox.Box{c.Sidecar(), boxOf(t, c, 0)} {
		if proof := ask(t, box, job).Result.Seal; !proof.Proved || proof.Broken {
			t.Errorf("got %+v", proof)
		}
	}
	if proof := ask(t, open(t, Unguarded(), newLayout(t, 0)).Sidecar(), job).Result.Seal; proof.Proved || !proof.Broken {
		t.Errorf("a plain process got %+v", proof)
	}
}

func TestListenersOutsideAreUnreachable(t *testing.T) {
	box, plain := oneBox(t), open(t, Unguarded(), newLayout(t, 0)).Sidecar()
	for _, c := range []struct{ network, addr, reason string }{
		{"tcp", "127.0.0.1:0", "connection refused"},
		{"unix", seal.CanaryPath("native-test-" + rand.Text()), "no such file"},
		{"unix", "@native-test-" + rand.Text(), "connection refused"},
	} {
		listener, err := net.Listen(c.network, c.addr)
		must(t, err)
		go func() {
			for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
				conn.Close()
			}
		}()
		succeeds(t, plain, "dial", c.network, listener.Addr().String())
		fails(t, box, c.reason, "dial", c.network, listener.Addr().String())
		listener.Close()
	}
}

func TestEachSandboxHasItsOwnPorts(t *testing.T) {
	var sandboxes []sandbox.Sandbox
	for i := range 2 {
		sandboxes = append(sandboxes, open(t, confinedRuntime(t), newLayout(t, 1)))
		succeeds(t, sandboxes[i].Sidecar(), "listen", "127.0.0.1:53", fmt.Sprint(i))
	}
	for i, c := range sandboxes {
		if got := succeeds(t, boxOf(t, c, 0), "dial", "tcp", "localhost:53"); got != fmt.Sprint(i) {
			t.Errorf("sandbox %d heard %q", i, got)
		}
	}
}

func TestTheHostsFilesAreAbsent(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	must(t, os.WriteFile(filepath.Join(home, "token"), []byte("secret"), 0o644))
	layout := newLayout(t, 2)
	c := open(t, confinedRuntime(t), layout)
	succeeds(t, c.Sidecar(), "touch", sandbox.PrivatePaths.Evidence+"/simulator.log")
	box := boxOf(t, c, 0)
	for _, path := range []string{home + "/token", "/proc/1/root/.." + home, layout.SidecarDir, layout.BoxDirs[1], "/home", "/root", "/run", "/var", "/sys", "/usr/local", "/etc/shadow"} {
		fails(t, box, "no such file", "ls", path)
	}
	if found := succeeds(t, box, "find", "/sandbox", "/tmp", "-name", "simulator.log"); found != "" {
		t.Errorf("the box sees %s", found)
	}
}

func TestAHomeInASystemFolderIsHidden(t *testing.T) {
	const home = "/usr/share/doc"
	if succeeds(t, oneBox(t), bash(`ls "$1" 2>/dev/null; true`, home)...) == "" {
		t.Skip("this system has nothing in " + home)
	}
	t.Setenv("HOME", home)
	if got := succeeds(t, oneBox(t), "ls", "-A", home); got != "" {
		t.Errorf("the home holds %q", got)
	}
}

func TestOnlyThreeFoldersAreWritable(t *testing.T) {
	box := oneBox(t)
	writable := succeeds(t, box, bash(`awk '$6 !~ /^ro/ {print $5}' /proc/self/mountinfo | sort`)...)
	if diff := cmp.Diff(strings.Fields(writable), []string{"/dev/pts", box.Paths.Evidence, box.Paths.Home, box.Paths.Tmp}); diff != "" {
		t.Error(diff)
	}
	for _, dir := range []string{"/", "/tmp", "/etc", "/dev", "/usr/bin", "/sandbox", filepath.Dir(sandbox.AgentPath), box.Paths.Bin} {
		fails(t, box, "read-only file system", "mkdir", dir+"/native-test")
	}
	fails(t, box, "permission denied", "touch", "/dev/pts/native-test")
}

func TestABoxSeesOnlyItsOwnProcesses(t *testing.T) {
	c := open(t, confinedRuntime(t), newLayout(t, 2))
	succeeds(t, c.Sidecar(), bash("sleep 600 &>/dev/null &")...)
	box := boxOf(t, c, 0)
	if got := strings.Fields(succeeds(t, box, bash(`echo $PPID; cd /proc; echo [0-9]*`)...)); len(got) != 3 || got[0] != "1" {
		t.Errorf("got the parent and processes %q; want the agent as 1, and the shell", got)
	}
	const namespaces = `cd /proc/self/ns; readlink user mnt pid ipc uts`
	ours := succeeds(t, box, bash(namespaces)...)
	for _, other := range []*sandbox.Box{c.Sidecar(), boxOf(t, c, 1)} {
		for _, namespace := range strings.Fields(succeeds(t, other, bash(namespaces)...)) {
			if strings.Contains(ours, namespace) {
				t.Errorf("%s is shared", namespace)
			}
		}
	}
}

func TestNoPrivilegeIsLeftOrCanBeHad(t *testing.T) {
	box := oneBox(t)
	uid, gid := sandbox.User()
	got := succeeds(t, box, bash(`awk '/^(Cap|NoNewPrivs|Uid|Gid)/ {$1=$1; print}' /proc/1/task/*/status /proc/self/status | sort -u`)...)
	want := []string{
		"CapAmb: 0000000000000000", "CapBnd: 0000000000000000", "CapEff: 0000000000000000", "CapInh: 0000000000000000", "CapPrm: 0000000000000000",
		fmt.Sprint("Gid: ", gid, gid, gid, gid), "NoNewPrivs: 1", fmt.Sprint("Uid: ", uid, uid, uid, uid),
	}
	if diff := cmp.Diff(strings.Split(got, "\n"), want); diff != "" {
		t.Error(diff)
	}
	if groups := succeeds(t, box, "id", "-G"); os.Getuid() == 0 && groups != fmt.Sprint(gid) {
		t.Errorf("root's groups remain: %s", groups)
	}
	fails(t, box, "not permitted", "remount", box.Paths.Bin)
	fails(t, box, "not permitted", "unmount", box.Paths.Home)
	fails(t, box, "not permitted", "raw-socket")
	fails(t, box, "no space left", "user-namespace")
	fails(t, box, "address family not supported", "vsock-socket")
	fails(t, box, "not implemented", "keyring")
	if ask(t, box, command("become-root")).Result.ShellExit == 0 {
		t.Error("the agent became root")
	}
}

func TestAnInstallersProgramsWork(t *testing.T) {
	got := succeeds(t, oneBox(t), bash(`set -eo pipefail
		f=$(mktemp); cat <<<"a b" | awk '{print $2}' | sed -E s/b/c/ | tr c d >"$f"; sha256sum "$f" >/dev/null
		cat "$f" <(id -un) /etc/resolv.conf; uname -n >/dev/stderr; head -c1 /dev/urandom | wc -c`)...)
	if want := "d\nsandbox\n" + string(sandbox.ResolvConf("127.0.0.1")) + "sandbox\n1"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestHomeAndTmpFillAtTheirLimits(t *testing.T) {
	box := oneBox(t)
	for dir, size := range map[string]int{box.Paths.Home: limit.Home, box.Paths.Tmp: limit.Tmp} {
		succeeds(t, box, "fallocate", "-l", fmt.Sprint(size), dir+"/full")
		fails(t, box, "no space left", bash(`echo more >"$1/more"`, dir)...)
		if got := succeeds(t, box, "stat", "-f", "-c", "%c", dir); got != fmt.Sprint(limit.Files) {
			t.Errorf("%s takes %s files", dir, got)
		}
	}
}

func TestMemoryIsLimited(t *testing.T) {
	eachRuntime(t, func(t *testing.T, r sandbox.Runtime) {
		box := boxOf(t, open(t, r, newLayout(t, 1)), 0)
		fails(t, box, "cannot allocate memory", "allocate", fmt.Sprint(limit.HardMemory))
		succeeds(t, box, "allocate", fmt.Sprint(limit.Memory))
	})
}

func TestABoxAtItsTaskLimitStarvesNoOther(t *testing.T) {
	testtime.Slow(t)
	c := open(t, confinedRuntime(t), newLayout(t, 3))
	box := boxOf(t, c, 0)
	succeeds(t, box, "fork", fmt.Sprint(limit.HardTasks-100))
	must(t, box.Send(wire.Message{Job: new(command("fork", "100"))}))
	// The agent itself may be the one that is refused a thread.
	answer, _ := box.Receive()
	if heard := said(answer) + string(box.Stderr()); !strings.Contains(heard, "temporarily unavailable") && !strings.Contains(heard, "errno=11") {
		t.Errorf("forking past the limit gave %q", heard)
	}
	succeeds(t, c.Sidecar(), "fork", "100")
	succeeds(t, boxOf(t, c, 2), "fork", "100")
}

func TestClosingStdinEndsTheBoxAlone(t *testing.T) {
	c := open(t, confinedRuntime(t), newLayout(t, 1))
	box := boxOf(t, c, 0)
	succeeds(t, box, "listen", "127.0.0.1:7777", "")
	succeeds(t, box, bash("setsid sleep 600 &>/dev/null &")...)
	before := descendants(box.PID)
	must(t, box.Stdin.Close())
	if _, err := box.Receive(); !errors.Is(err, io.EOF) {
		t.Fatal(err)
	}
	if left := living(before); len(before) != 3 || len(left) != 1 {
		t.Errorf("%d of %d processes are left; want the sidecar of 3", len(left), len(before))
	}
	succeeds(t, c.Sidecar(), "listen", "127.0.0.1:7777", "")
}

func TestKillingTheRecordedProcessEndsTheSandbox(t *testing.T) {
	c := open(t, confinedRuntime(t), newLayout(t, 2))
	box := boxOf(t, c, 0)
	ask(t, box, command("hang"))
	started := descendants(box.PID)
	must(t, syscall.Kill(box.PID, syscall.SIGKILL))
	awaitGone(t, started)
	if _, err := c.Box(t.Context(), 1); err == nil {
		t.Error("a dead sandbox gave a box")
	}
}

func TestAFolderNameNeedNotBeUTF8(t *testing.T) {
	layout := newLayout(t, 0)
	layout.SidecarDir = filepath.Join(layout.Scratch, "caf\xe9")
	must(t, os.Mkdir(layout.SidecarDir, 0o700))
	succeeds(t, open(t, confinedRuntime(t), layout).Sidecar(), "touch", sandbox.PrivatePaths.Evidence+"/out")
	_, err := os.Stat(filepath.Join(layout.SidecarDir, "out"))
	must(t, err)
}
