// Package confine is the part of the native runtime that runs inside the agent's
// binary. The launcher starts that binary with a stage named in its environment.
// A stage that prepares a box ends by running the binary anew, with none named:
// privileges belong to threads, and only the thread that gave them up survives.
package confine

import (
	"fmt"
	"os"
	"runtime"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

const stageVariable = "MSP_VERIFY_CONFINE_STAGE"

// The stages that a launcher starts, each as an entry for the environment.
const (
	// Keeper holds a sandbox's network on Linux. Its stdin is a packet socket, and each
	// packet is a Plan with the three standard streams of the box to start.
	Keeper = stageVariable + "=keeper"
	// Rehearsal does what a keeper does first, and exits. Any program that imports this package can do it.
	Rehearsal = stageVariable + "=rehearsal"
	// Plain is a box with no namespaces.
	Plain = stageVariable + "=plain"
)

// Ready is the byte that a box writes to stdout before the agent takes over.
// A box that fails says why on stderr instead, and exits.
const Ready = 0x06

// Entering this early spares a stage the start-up of the agent's other packages, which is most of its cost.
func init() { Enter() }

// Enter returns at once unless a launcher started this process. Otherwise the
// program starts again confined, or exits.
func Enter() {
	name := os.Getenv(stageVariable)
	if name == "" {
		return
	}
	runtime.LockOSThread()
	os.Unsetenv(stageVariable)
	err := fmt.Errorf("%s is for msp-verify's own use: unset it", stageVariable)
	if stage, ok := stageFor(stageVariable + "=" + name); ok {
		err = stage()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	syscall.Exit(0) // os.Exit would linger for a second in a -race build
}

// becomeAgent returns only on failure.
func becomeAgent(path string, env []string) error {
	if err := unix.Access(path, unix.X_OK); err != nil {
		return fmt.Errorf("user %d may not run %s: %w", os.Getuid(), path, err)
	}
	if err := dropInheritedFiles(); err != nil {
		return err
	}
	if _, err := os.Stdout.Write([]byte{Ready}); err != nil {
		return err
	}
	return step("run the agent", syscall.Exec(path, []string{path}, env))
}

// dropInheritedFiles covers what the caller's shell left open, such as a socket
// or a folder, which would lead out of the box.
func dropInheritedFiles() error {
	dir, err := os.Open("/dev/fd")
	if err != nil {
		return err
	}
	defer dir.Close()
	names, err := dir.Readdirnames(0)
	for _, name := range names {
		if fd, _ := strconv.Atoi(name); fd > unix.Stderr {
			unix.CloseOnExec(fd)
		}
	}
	return err
}

// step names the action of a system call, whose own error is a bare number.
func step(action string, err error) error {
	if err != nil {
		return fmt.Errorf("%s: %w", action, err)
	}
	return nil
}
