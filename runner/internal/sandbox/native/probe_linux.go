package native

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"strings"

	"golang.org/x/sys/unix"

	"msp-verify/runner/internal/sandbox/native/confine"
)

// probe has this very program rehearse, since no agent is built yet.
func probe(ctx context.Context) error {
	var system unix.Utsname
	if err := unix.Uname(&system); err != nil {
		return os.NewSyscallError("uname", err)
	}
	if err := checkKernel(unix.ByteSliceToString(system.Release[:])); err != nil {
		return err
	}
	output, err := inNamespaces(exec.CommandContext(ctx, "/proc/self/exe"), confine.Rehearsal).CombinedOutput()
	if err == nil {
		return nil
	}
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = fmt.Errorf("make a user namespace: %w", failed.Err)
	}
	return fmt.Errorf("%s; %s", cmp.Or(string(bytes.TrimSpace(output)), err.Error()), cure(os.DirFS("/proc/sys"), os.Getuid() == 0))
}

// checkKernel wants the first Linux that counts a user's tasks by namespace.
func checkKernel(release string) error {
	var major, minor int
	if _, err := fmt.Sscanf(release, "%d.%d", &major, &minor); err == nil && (major < 5 || major == 5 && minor < 14) {
		return fmt.Errorf("it needs Linux 5.14 or later, and this is %s: upgrade the kernel", release)
	}
	return nil
}

// switches are the settings with which systems forbid user namespaces.
var switches = []struct {
	name, forbidding, allowing string
	bindsRoot                  bool
}{
	{"user.max_user_namespaces", "0", "15000", true},
	{"user.max_net_namespaces", "0", "15000", true},
	{"kernel.unprivileged_userns_clone", "0", "1", false},
	{"kernel.apparmor_restrict_unprivileged_userns", "1", "0", false},
}

func cure(settings fs.FS, root bool) string {
	for _, s := range switches {
		value, _ := fs.ReadFile(settings, strings.ReplaceAll(s.name, ".", "/")) // each system has only some
		if string(bytes.TrimSpace(value)) == s.forbidding && (s.bindsRoot || !root) {
			return fmt.Sprintf("this system forbids it with %s=%s: run `sudo sysctl -w %s=%s`", s.name, s.forbidding, s.name, s.allowing)
		}
	}
	return "a container or a security policy forbids it: run on the host, or start the container with " +
		"`--security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined`"
}
