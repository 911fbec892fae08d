package trace

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"

	"msp-verify/runner/internal/observation"
)

const (
	// maxMessages is the most that the kernel sends at once.
	maxMessages = 1024
	// maxBound bounds the sockets that are remembered as the subject's own.
	maxBound = 100_000
)

// address is where a socket is aimed or bound. ip is invalid for another family, and text empty for what stays in the kernel.
type address struct {
	text string
	ip   netip.AddrPort
	// name is a Unix socket's, as it was given.
	name string
}

// address reads a sockaddr. unspecified is the family that AF_UNSPEC stands for.
func (c *call) address(pointer uint64, size uint32, unspecified uint16) (a address) {
	if pointer == 0 || size < 2 || size > unix.SizeofSockaddrAny+16 {
		return a
	}
	raw := append(c.bytes(pointer, int(size)), make([]byte, unix.SizeofSockaddrInet6)...)
	family, port := binary.NativeEndian.Uint16(raw), binary.BigEndian.Uint16(raw[2:])
	if family == unix.AF_UNSPEC {
		family = unspecified
	}
	switch family {
	case unix.AF_UNSPEC, unix.AF_NETLINK:
	case unix.AF_INET:
		a.ip = netip.AddrPortFrom(netip.AddrFrom4([4]byte(raw[4:])), port)
	case unix.AF_INET6:
		a.ip = netip.AddrPortFrom(netip.AddrFrom16([16]byte(raw[8:])).Unmap(), port)
	case unix.AF_UNIX:
		name, _, _ := bytes.Cut(raw[2:], []byte{0})
		if a.name = string(name); a.name != "" {
			a.text = Resolve(c.absolute(unix.AT_FDCWD, a.name))
		} else if size > 2 {
			a.name = strings.ReplaceAll(string(raw[2:size]), "\x00", "@")
			a.text = a.name
		}
	default:
		a.text = fmt.Sprintf("a socket of family %d", family)
	}
	if a.ip.IsValid() {
		a.text = a.ip.String()
	}
	return a
}

// socket describes the first argument. The protocol is empty if that is no socket.
func (c *call) socket() (protocol string, inode uint64) {
	link, name := c.inProc("fd/%d", int32(c.arguments[0])), make([]byte, 32)
	var stat unix.Stat_t
	_, _ = unix.Getxattr(link, "system.sockprotoname", name)
	_ = unix.Stat(link, &stat)
	if protocol = strings.TrimPrefix(strings.TrimSuffix(unix.ByteSliceToString(name), "v6"), "MP"); strings.HasPrefix(protocol, "UNIX") {
		protocol = "Unix"
	}
	return protocol, stat.Ino
}

func (c *call) aimed(kind observation.EventKind, to address) {
	if to.text == "" {
		return
	}
	e := observation.Event{Kind: kind, Target: to.text}
	if e.Protocol, _ = c.socket(); to.ip.IsValid() && c.tree.simulator(to.ip) {
		e.Peer = observation.Simulator
	} else {
		var held bool
		e.Peer, held = c.tree.holder(e.Protocol, to)
		e.Vacant = (local(to.ip) || to.name != "") && !held
	}
	c.report(e)
}

func connects(c *call) {
	c.aimed(observation.Connect, c.address(c.arguments[1], uint32(c.arguments[2]), unix.AF_UNSPEC))
}

func sendsTo(c *call) {
	c.aimed(observation.Datagram, c.address(c.arguments[4], uint32(c.arguments[5]), unix.AF_INET))
}

func sendsMessages(c *call, count uint32) {
	// Each header of sendmmsg is followed by a length.
	const stride = uint64(unsafe.Sizeof(unix.Msghdr{})) + 8
	var targets []address
	for i := range uint64(min(count, maxMessages)) {
		header := c.bytes(c.arguments[1]+i*stride, 12)
		size := min(binary.NativeEndian.Uint32(header[8:]), unix.SizeofSockaddrAny)
		if to := c.address(binary.NativeEndian.Uint64(header), size, unix.AF_INET); !slices.Contains(targets, to) {
			targets = append(targets, to)
			c.aimed(observation.Datagram, to)
		}
	}
}

// binds also reports a UDP socket with a port of its choosing, since that listens from then on.
func binds(c *call) {
	own := c.address(c.arguments[1], uint32(c.arguments[2]), unix.AF_INET)
	protocol, inode := c.socket()
	if own.text != "" && c.tree.sockets.Add(1) <= maxBound {
		c.tree.bound.Store(inode, own.text)
	}
	if protocol == "UDP" && own.ip.Port() != 0 {
		c.report(observation.Event{Kind: observation.Listen, Protocol: protocol, Target: own.text})
	}
}

func listens(c *call) {
	protocol, inode := c.socket()
	// A socket that was never bound gets any port on every address.
	e := observation.Event{Kind: observation.Listen, Protocol: protocol, Target: "0.0.0.0:0"}
	if own, bound := c.tree.bound.Load(inode); bound {
		e.Target = own.(string)
	}
	c.report(e)
}

func local(to netip.AddrPort) bool { return to.Addr().IsLoopback() || to.Addr().IsUnspecified() }
