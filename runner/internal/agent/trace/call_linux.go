package trace

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"

	"msp-verify/runner/internal/observation"
)

// call reads the arguments of a system call from the process that waits in it.
type call struct {
	notification
	tree   *tree
	memory int
	events []observation.Event
	// read is kept to be read again, since another thread may rewrite it.
	read []region
	// closed is why the memory cannot be opened. unreadable says that a part of it could not be read.
	closed     error
	unreadable bool
}

type region struct {
	address uint64
	data    []byte
}

func (c *call) report(e observation.Event) { c.events = append(c.events, e) }

func (c *call) inProc(format string, args ...any) string {
	return fmt.Sprintf("/proc/%d/", c.thread) + fmt.Sprintf(format, args...)
}

func (c *call) close() {
	if c.memory > 0 {
		unix.Close(c.memory)
	}
}

// peek stops where the memory does. Docker's profile forbids process_vm_readv.
func (c *call) peek(address uint64, size int) []byte {
	if c.memory == 0 {
		c.memory, c.closed = unix.Open(c.inProc("mem"), unix.O_RDONLY|unix.O_CLOEXEC, 0)
	}
	data := make([]byte, size)
	n, _ := unix.Pread(c.memory, data, int64(address))
	return data[:max(n, 0)]
}

// bytes is zeros where it cannot be read.
func (c *call) bytes(address uint64, size int) []byte {
	data := c.peek(address, size)
	if c.read = append(c.read, region{address, data}); len(data) < size {
		c.unreadable = true
		return make([]byte, size)
	}
	return data
}

func (c *call) word(address uint64) uint64 { return binary.NativeEndian.Uint64(c.bytes(address, 8)) }

// text is cut at the length of the longest path. A null pointer is empty.
func (c *call) text(address uint64) string {
	if address == 0 {
		return ""
	}
	const usual = 256
	data, _, whole := bytes.Cut(c.peek(address, usual), []byte{0})
	if !whole {
		data, _, whole = bytes.Cut(c.peek(address, unix.PathMax), []byte{0})
	}
	c.unreadable = c.unreadable || !whole && len(data) < unix.PathMax
	if c.read = append(c.read, region{address, data}); whole {
		c.read[len(c.read)-1].data = append(data, 0)
	}
	return string(data)
}

// at names the arguments that make a path. A folder of cwd is the working folder.
type at struct{ folder, name int }

const cwd = -1

// path is absolute, with its links as they are.
func (c *call) path(p at) string {
	folder := int32(unix.AT_FDCWD)
	if p.folder != cwd {
		folder = int32(c.arguments[p.folder])
	}
	return c.absolute(folder, c.text(c.arguments[p.name]))
}

func (c *call) absolute(folder int32, name string) string {
	if !filepath.IsAbs(name) {
		link := c.inProc("fd/%d", folder)
		if folder == unix.AT_FDCWD {
			link = c.inProc("cwd")
		}
		base, _ := os.Readlink(link) // the call fails likewise
		name = strings.TrimSuffix(base+"/"+name, "/")
	}
	// These would lead to our own files.
	for _, self := range [][2]string{{"/proc/self/", ""}, {"/proc/thread-self/", ""}, {"/dev/fd/", "fd/"}, {"/dev/stdin", "fd/0"}, {"/dev/stdout", "fd/1"}, {"/dev/stderr", "fd/2"}} {
		if rest, found := strings.CutPrefix(name, self[0]); found {
			return c.inProc("%s%s", self[1], rest)
		}
	}
	return name
}

// actor has the process and the program of a thread.
func actor(thread int) observation.Event {
	program, _ := os.Readlink(fmt.Sprintf("/proc/%d/exe", thread)) // one that hides still has a name
	e := observation.Event{PID: thread}
	if p, err := procfs.NewProc(thread); err == nil {
		status, _ := p.NewStatus() // it may have been killed
		e.PID, e.Process = cmp.Or(status.TGID, thread), cmp.Or(program, status.Name)
	}
	return e
}
