package seal

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"math/bits"
	"net"
	"net/netip"
	"os"
	"strings"

	"github.com/prometheus/procfs"
)

// network is what a Linux sandbox has besides loopback.
type network struct {
	links  []link
	routes []route
	// ipv6Devices have an IPv6 route.
	ipv6Devices []string
}

type link struct {
	name  string
	addrs []netip.Addr
}

type route struct {
	to      netip.Prefix
	gateway netip.Addr
}

func (n network) judge(want Expectation) (string, error) {
	if want.Guard != Internal {
		switch {
		case len(n.links) > 0:
			return "", fmt.Errorf("the sandbox has the interface %s; wanted loopback only", n.links[0].name)
		case len(n.routes) > 0 || len(n.ipv6Devices) > 0:
			return "", errors.New("the sandbox has a route; wanted none")
		}
		return "loopback is the only interface and there is no route", nil
	}
	if len(n.links) != 1 {
		return "", fmt.Errorf("the sandbox has %d interfaces besides loopback; wanted one", len(n.links))
	}
	only := n.links[0]
	if len(only.addrs) != 1 || !want.Subnet.Contains(only.addrs[0]) || len(n.ipv6Devices) > 0 {
		return "", fmt.Errorf("%s has the addresses %v; wanted one in %s and no IPv6", only.name, only.addrs, want.Subnet)
	}
	for _, r := range n.routes {
		// Older engines add a default route through the gateway address, which nobody holds.
		direct := r.to == want.Subnet && r.gateway.IsUnspecified()
		if !direct && r.gateway != want.Subnet.Addr().Next() {
			return "", fmt.Errorf("the sandbox has a route to %s; wanted only %s", r.to, want.Subnet)
		}
	}
	return fmt.Sprintf("the interfaces are loopback and %s in %s, with no other route", only.name, want.Subnet), nil
}

func readNetwork() (network, error) {
	var n network
	interfaces, err := net.Interfaces()
	if err != nil {
		return n, err
	}
	for _, iface := range interfaces {
		// Kernels with tunnel modules put idle devices, such as sit0, in every namespace.
		if iface.Flags&net.FlagLoopback != 0 || iface.Flags&net.FlagUp == 0 {
			continue
		}
		addrs, err := iface.Addrs()
		if err != nil {
			return n, err
		}
		l := link{name: iface.Name}
		for _, addr := range addrs {
			prefix, _ := netip.ParsePrefix(addr.String()) // the zero address is in no subnet
			l.addrs = append(l.addrs, prefix.Addr())
		}
		n.links = append(n.links, l)
	}
	if n.routes, err = readRoutes(); err != nil {
		return n, err
	}
	n.ipv6Devices, err = readIPv6Devices()
	return n, err
}

func readRoutes() ([]route, error) {
	proc, err := procfs.NewDefaultFS()
	if err != nil {
		return nil, err
	}
	lines, err := proc.NetRoute()
	var routes []route
	for _, line := range lines {
		routes = append(routes, route{netip.PrefixFrom(ipv4(line.Destination), bits.OnesCount32(line.Mask)), ipv4(line.Gateway)})
	}
	return routes, err
}

func ipv4(raw uint32) netip.Addr {
	return netip.AddrFrom4([4]byte(binary.NativeEndian.AppendUint32(nil, raw)))
}

func readIPv6Devices() ([]string, error) {
	table, err := os.ReadFile("/proc/net/ipv6_route")
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil // a kernel without IPv6
	}
	var devices []string
	for line := range strings.Lines(string(table)) {
		if fields := strings.Fields(line); len(fields) > 0 && fields[len(fields)-1] != "lo" {
			devices = append(devices, fields[len(fields)-1])
		}
	}
	return devices, err
}
