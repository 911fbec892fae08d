package trace

import (
	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"

	"msp-verify/runner/internal/observation"
)

// holder asks the kernel who is at an address. That a process asked to bind it does not show that it got it.
//
//nolint:staticcheck // the successors of these tables need netlink, which sandboxes may forbid
func (t *Tracer) holder(protocol string, to address) (peer observation.Peer, held bool) {
	system, _ := procfs.NewDefaultFS() // a table that cannot be read has no socket of the subject's
	found := func(inode uint64) {
		if _, own := t.bound.Load(inode); own {
			peer = observation.Own
		}
		held = true
	}
	switch {
	case to.name != "":
		if table, err := system.NetUNIX(); err == nil {
			for _, line := range table.Rows {
				if own, _ := t.bound.Load(line.Inode); line.Path != "" && (line.Path == to.name || own == to.text) {
					found(line.Inode)
				}
			}
		}
	case local(to.ip) && protocol == "UDP":
		v4, _ := system.NetUDP()
		v6, _ := system.NetUDP6()
		for _, line := range append(v4, v6...) {
			if line.LocalPort == uint64(to.ip.Port()) {
				found(line.Inode)
			}
		}
	case local(to.ip):
		v4, _ := system.NetTCP()
		v6, _ := system.NetTCP6()
		for _, line := range append(v4, v6...) {
			if line.LocalPort == uint64(to.ip.Port()) && line.St == unix.BPF_TCP_LISTEN {
				found(line.Inode)
			}
		}
	}
	return peer, held
}

// UnheardDatagrams counts those that went to a local port at which nothing listens. A write to a connected socket is not traced, and shows only here.
func UnheardDatagrams() (count float64) {
	self, _ := procfs.Self() // where the counts cannot be read, they do not grow
	v4, _ := self.Snmp()
	v6, _ := self.Snmp6()
	for _, part := range []*float64{v4.Udp.NoPorts, v6.Udp6.NoPorts} {
		if part != nil {
			count += *part
		}
	}
	return count
}
