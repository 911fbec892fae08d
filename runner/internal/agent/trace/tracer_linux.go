package trace

import (
	"errors"
	"fmt"
	"net/netip"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"msp-verify/internal/proc"
	"msp-verify/runner/internal/agent/trace/shim"
	"msp-verify/runner/internal/sandbox/seccomp"
)

// Tracer serves one box. It is safe for concurrent use.
type Tracer struct {
	self string
	// simulator tells the simulator's addresses from all others.
	simulator func(netip.AddrPort) bool
	// bound has the address that each of the subject's sockets asked for, by inode.
	bound   sync.Map
	sockets atomic.Int64
	leases  leases
}

// New fails where this machine cannot trace.
func New(simulator func(netip.AddrPort) bool) (*Tracer, error) {
	var system unix.Utsname
	var major, minor int
	_ = unix.Uname(&system) // without it, the version is 0.0
	_, _ = fmt.Sscanf(unix.ByteSliceToString(system.Release[:]), "%d.%d", &major, &minor)
	switch {
	case seccomp.Native == 0:
		return nil, fmt.Errorf("the tracer is for amd64 and arm64, not %s", runtime.GOARCH)
	// Only then does a listener say that its last process has gone.
	case major < 5 || major == 5 && minor < 9:
		return nil, fmt.Errorf("the tracer needs Linux 5.9, and this is %d.%d", major, minor)
	}
	self, err := os.Executable()
	return &Tracer{self: self, simulator: simulator}, err
}

// lastCalls bounds the wait for a tree whose processes have been killed. A stray may live on, and is still traced.
const lastCalls = 100 * time.Millisecond

// Follow makes spec start under the tracer, and adds a file to it that the caller closes once it has started.
// wait returns when the watcher has heard all of a tree that is dead.
func (t *Tracer) Follow(spec *proc.Spec, w Watcher) (wait func(), err error) {
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_SEQPACKET|unix.SOCK_CLOEXEC|unix.SOCK_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	ours, theirs := os.NewFile(uintptr(ends[0]), "shim"), os.NewFile(uintptr(ends[1]), "shim")
	filter := filterFor(w.Seek != nil)
	if _, err := ours.Write(unsafe.Slice((*byte)(unsafe.Pointer(&filter[0])), len(filter)*int(unsafe.Sizeof(filter[0])))); err != nil {
		return nil, errors.Join(err, ours.Close(), theirs.Close())
	}
	spec.Argv, spec.Files = append([]string{t.self, shim.Flag}, spec.Argv...), []*os.File{theirs}
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer ours.Close()
		if listener, err := receiveListener(ours); err != nil {
			w.Unavailable(err)
		} else if listener != nil {
			(&tree{Tracer: t, Watcher: w}).serve(listener)
		}
		reason := make([]byte, unix.PathMax)
		if n, _ := ours.Read(reason); n > 0 {
			w.NotStarted(errors.New(string(reason[:n])))
		}
	}()
	return func() {
		select {
		case <-done:
		case <-time.After(lastCalls):
		}
	}, nil
}

// receiveListener returns neither for a shim that was killed.
func receiveListener(socket *os.File) (*os.File, error) {
	conn, err := socket.SyscallConn()
	if err != nil {
		return nil, err
	}
	var n, controlSize int
	text, control := make([]byte, unix.PathMax), make([]byte, unix.CmsgSpace(4))
	_ = conn.Read(func(fd uintptr) bool { // the socket is ours, and has no deadline
		n, controlSize, _, _, err = unix.Recvmsg(int(fd), text, control, unix.MSG_CMSG_CLOEXEC)
		return !errors.Is(err, unix.EAGAIN)
	})
	if n <= 0 {
		return nil, nil
	}
	messages, _ := unix.ParseSocketControlMessage(control[:controlSize]) // with none, the text says why
	if len(messages) == 0 {
		return nil, errors.New(string(text[:n]))
	}
	fds, err := unix.ParseUnixRights(&messages[0])
	if err != nil {
		return nil, err
	}
	// The runtime's poller then waits for it, so a tree takes no thread.
	if err := unix.SetNonblock(fds[0], true); err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fds[0]), "seccomp"), nil
}
