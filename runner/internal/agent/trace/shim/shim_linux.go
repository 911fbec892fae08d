package shim

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"

	"msp-verify/runner/internal/sandbox/seccomp"
)

// Flag is the first argument of a shim. The program and its arguments follow.
const Flag = "--become-traced"

// Socket is a packet socket that brings the filter. It takes back the listener or why there is none, and then why the program did not start, if it did not.
const Socket = 3

// notStarted is what a shell exits with for a command that it cannot run.
const notStarted = 127

func init() {
	if len(os.Args) < 3 || os.Args[1] != Flag {
		return
	}
	runtime.LockOSThread()
	unix.CloseOnExec(Socket)
	if err := handOver(); err != nil {
		_, _ = unix.Write(Socket, []byte(err.Error())) // an agent that has gone needs no reason
	}
	err := syscall.Exec(os.Args[2], os.Args[2:], os.Environ())
	_, _ = unix.Write(Socket, []byte(err.Error()))
	syscall.Exit(notStarted)
}

func handOver() error {
	filter := make(seccomp.Filter, unix.BPF_MAXINSNS)
	size := int(unsafe.Sizeof(filter[0]))
	n, err := unix.Read(Socket, unsafe.Slice((*byte)(unsafe.Pointer(&filter[0])), size*len(filter)))
	if err != nil {
		return err
	}
	if n < size {
		return errors.New("no filter came; this is for msp-verify's own use")
	}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	// The second flag, of Linux 5.19, keeps a signal from cutting short a call that the tracer is reading.
	listener, err := filter[:n/size].Install(unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV)
	if errors.Is(err, unix.EINVAL) {
		listener, err = filter[:n/size].Install(unix.SECCOMP_FILTER_FLAG_NEW_LISTENER)
	}
	switch {
	case errors.Is(err, unix.EBUSY):
		return errors.New("something else traces this sandbox through seccomp already")
	case err != nil:
		return fmt.Errorf("the kernel refused the tracer's filter: %w", err)
	}
	// This thread's own sendmsg would wait for the tracer, which has no listener yet.
	sent := make(chan error)
	go func() { sent <- unix.Sendmsg(Socket, []byte{0}, unix.UnixRights(listener), nil, 0) }()
	if <-sent != nil {
		syscall.Exit(notStarted)
	}
	return nil
}
