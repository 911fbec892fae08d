package drive

import (
	"errors"
	"fmt"
	"io/fs"
	"net/netip"
	"slices"

	"github.com/prometheus/procfs"
)

// stateListen is TCP_LISTEN in the kernel's tables.
const stateListen = 0x0A

// sockets takes the whole table in a network of our own, where no process can hide a socket from it.
func (s *Session) sockets() ([]socket, error) {
	system, err := procfs.NewDefaultFS()
	if err != nil {
		return nil, err
	}
	v4, err := system.NetTCP() //nolint:staticcheck // its successor needs netlink, which sandboxes may forbid
	if err != nil {
		return nil, err
	}
	v6, err := system.NetTCP6() //nolint:staticcheck // as above
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	private := s.Seal.Guard.Private()
	var held []string
	if !private {
		held = descriptors(system, s.living()...)
	}
	var sockets []socket
	for _, line := range append(v4, v6...) {
		addr, _ := netip.AddrFromSlice(line.LocalAddr) // the zero address is not loopback
		if line.St == stateListen && (private || slices.Contains(held, fmt.Sprintf("socket:[%d]", line.Inode))) {
			sockets = append(sockets, socket{line.Inode, netip.AddrPortFrom(addr, uint16(line.LocalPort))})
		}
	}
	return sockets, nil
}

func descriptors(system procfs.FS, members ...member) []string {
	var all []string
	for _, m := range members {
		if process, err := system.Proc(m.PID); err == nil {
			targets, _ := process.FileDescriptorTargets() // it may have exited meanwhile
			all = append(all, targets...)
		}
	}
	return all
}

// holder is the session of the process that has the TCP socket from one local port to another, or nil.
func holder(members []member, from, to int) *Session {
	system, err := procfs.NewDefaultFS()
	if err != nil {
		return nil
	}
	for _, table := range []func() (procfs.NetTCP, error){system.NetTCP, system.NetTCP6} { //nolint:staticcheck // as above
		lines, _ := table() // a socket that cannot be found has no holder
		for _, line := range lines {
			if int(line.LocalPort) != from || int(line.RemPort) != to {
				continue
			}
			for _, m := range members {
				if slices.Contains(descriptors(system, m), fmt.Sprintf("socket:[%d]", line.Inode)) {
					return m.session
				}
			}
		}
	}
	return nil
}
