package native

import (
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/sys/unix"

	"msp-verify/runner/internal/sandbox/native/confine"
)

// inOwnNamespaces runs the test again where it may change settings and mounts, and reports whether this is that run.
func inOwnNamespaces(t *testing.T) bool {
	t.Helper()
	const variable = "NATIVE_TEST_NAMESPACES"
	if os.Getenv(variable) != "" && os.Getpid() == 1 {
		must(t, unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""))
		must(t, unix.Mount("proc", "/proc", "proc", unix.MS_NOSUID|unix.MS_NODEV|unix.MS_NOEXEC, ""))
		_, err := New(t.Context())
		must(t, err)
		return true
	}
	confinedRuntime(t)
	cmd := again(os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
	cmd.Env, cmd.SysProcAttr = append(cmd.Env, variable+"=1"), confine.KeeperAttributes()
	if output, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(output), "--- PASS") {
		t.Errorf("%v: %s", err, output)
	}
	return false
}

func TestRefusalWhenUserNamespacesAreForbidden(t *testing.T) {
	if inOwnNamespaces(t) {
		must(t, os.WriteFile("/proc/sys/user/max_user_namespaces", []byte("0"), 0))
		_, err := New(t.Context())
		wantError(t, err, "make a user namespace", "sudo sysctl -w user.max_user_namespaces=", "--runtime docker", "--egress-guard proxy-env")
	}
}

func TestRefusalWhenProcIsMaskedAsInAContainer(t *testing.T) {
	if inOwnNamespaces(t) {
		must(t, unix.Mount("/dev/null", "/proc/uptime", "", unix.MS_BIND, ""))
		_, err := New(t.Context())
		wantError(t, err, "mount /proc", "systempaths=unconfined", "--egress-guard proxy-env")
	}
}

func TestRefusalWhenScratchIsNoexec(t *testing.T) {
	if inOwnNamespaces(t) {
		must(t, unix.Mount(agentDir, agentDir, "", unix.MS_BIND, ""))
		must(t, unix.MountSetattr(unix.AT_FDCWD, agentDir, 0, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_NOEXEC}))
		_, err := confined.Open(t.Context(), newLayout(t, 0))
		wantError(t, err, "set TMPDIR")
	}
}

func TestAMountInsideASharedFolderIsReadOnlyToo(t *testing.T) {
	if inOwnNamespaces(t) {
		layout := newLayout(t, 0)
		below := layout.BinDir + "/below"
		must(t, os.Mkdir(below, 0o755))
		must(t, unix.Mount("tmpfs", below, "tmpfs", 0, "mode=0777"))
		defer func() { must(t, unix.Unmount(below, unix.MNT_DETACH)) }()
		sidecar := open(t, confined, layout).Sidecar()
		fails(t, sidecar, "read-only file system", "touch", sidecar.Paths.Bin+"/below/file")
	}
}

func TestAStageRefusesToRunWithNoNamespacesOfItsOwn(t *testing.T) {
	if inOwnNamespaces(t) {
		cmd := again(os.Args[0])
		cmd.Env = []string{confine.Rehearsal}
		if output, err := cmd.CombinedOutput(); err == nil || !strings.Contains(string(output), "unset it") {
			t.Errorf("got %v: %s", err, output)
		}
	}
}

func TestCure(t *testing.T) {
	const apparmor = "kernel/apparmor_restrict_unprivileged_userns"
	for _, c := range []struct {
		setting, value string
		root           bool
		want           string
	}{
		{apparmor, "1\n", false, "sysctl -w kernel.apparmor_restrict_unprivileged_userns=0"},
		{apparmor, "1\n", true, "a container"},
		{apparmor, "0\n", false, "a container"},
		{"kernel/unprivileged_userns_clone", "0\n", false, "sysctl -w kernel.unprivileged_userns_clone=1"},
		{"user/max_net_namespaces", "0\n", true, "sysctl -w user.max_net_namespaces="},
	} {
		if got := cure(fstest.MapFS{c.setting: {Data: []byte(c.value)}}, c.root); !strings.Contains(got, c.want) {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestCheckKernel(t *testing.T) {
	for release, fit := range map[string]bool{
		"4.18.0-553.el8_10.x86_64": false, "5.13.19": false, "5.14.0-427.el9": true, "6.1.0-18-amd64": true, "10.0": true,
	} {
		if err := checkKernel(release); (err == nil) != fit {
			t.Errorf("%s: got %v", release, err)
		}
	}
}
