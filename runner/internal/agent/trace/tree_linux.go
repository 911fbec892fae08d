package trace

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"

	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/sandbox/seccomp"
)

// tree answers the calls of one process and its descendants.
type tree struct {
	*Tracer
	Watcher
	// proved says that the shim's own exec has been read. blind says that it could not be, so that the fault is this machine's.
	proved, blind bool
}

// notification and response are the kernel's seccomp_notif and seccomp_notif_resp.
type notification struct {
	id           uint64
	thread, _    uint32
	number, arch uint32
	_            uint64
	arguments    [6]uint64
}

type response struct {
	id    uint64
	_     int64
	errno int32
	flags uint32
}

func ioctl[T any](fd, request uintptr, argument *T) error {
	for {
		if _, _, errno := unix.Syscall(unix.SYS_IOCTL, fd, request, uintptr(unsafe.Pointer(argument))); errno == 0 {
			return nil
		} else if errno != unix.EINTR {
			return errno
		}
	}
}

// serve returns when the last process has gone.
func (t *tree) serve(listener *os.File) {
	defer listener.Close()
	conn, err := listener.SyscallConn()
	if err == nil {
		err = conn.Read(func(fd uintptr) (gone bool) {
			for {
				// Receiving would block, whatever the descriptor's flags say.
				state := []unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}
				if _, err := unix.Poll(state, 0); errors.Is(err, unix.EINTR) {
					continue
				}
				if state[0].Revents&unix.POLLIN == 0 {
					return state[0].Revents&unix.POLLHUP != 0
				}
				t.answer(fd)
			}
		})
	}
	if err != nil {
		t.Unavailable(err)
	}
}

func (t *tree) answer(listener uintptr) {
	var n notification
	if ioctl(listener, unix.SECCOMP_IOCTL_NOTIF_RECV, &n) != nil {
		return // its process was interrupted or killed, and the call did not happen
	}
	c := &call{notification: n, tree: t}
	defer c.close()
	reply := response{id: n.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE}
	refuse := func(errno unix.Errno, how string) {
		c.events, reply = []observation.Event{{Kind: observation.Hide, Target: how}}, response{id: n.id, errno: -int32(errno)}
	}
	if rule, known := rules[n.number]; n.arch != seccomp.Native || !known {
		refuse(unix.ENOSYS, "a system call of another architecture")
	} else if !t.blind {
		rule.describe(c)
	}
	switch {
	case c.closed != nil:
		c.events = []observation.Event{{Kind: observation.Hide, Target: "memory that is closed to the tracer"}}
	// The kernel may yet read what we could not, so the call must not go on.
	case c.unreadable:
		refuse(unix.EFAULT, "an argument that cannot be read")
	case slices.ContainsFunc(c.read, func(r region) bool { return !bytes.Equal(c.peek(r.address, len(r.data)), r.data) }):
		refuse(unix.EFAULT, "an argument that it rewrote during the call")
	}
	c.events = slices.DeleteFunc(c.events, func(e observation.Event) bool { return e.Kind == observation.Write && t.Own(e.Target) })
	var who observation.Event
	if len(c.events) > 0 {
		who = actor(int(n.thread))
	}
	// What was read is of no use if the process has gone meanwhile.
	if ioctl(listener, unix.SECCOMP_IOCTL_NOTIF_ID_VALID, &n.id) != nil {
		return
	}
	if !t.proved && c.closed != nil {
		t.blind, c.events = true, nil
		t.Unavailable(fmt.Errorf("this machine lets no process read another's memory (see kernel.yama.ptrace_scope): %w", c.closed))
	}
	for _, e := range c.events {
		if e.PID, e.Process = who.PID, who.Process; who.Process == t.self && !t.proved {
			e.Process, e.Peer = observation.Harness, observation.Own
		}
		t.Event(e)
	}
	t.proved = t.proved || len(c.events) > 0 || t.blind
	_ = ioctl(listener, unix.SECCOMP_IOCTL_NOTIF_SEND, &reply) // as above
}
