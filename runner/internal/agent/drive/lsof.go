package drive

import (
	"net/netip"
	"strings"
)

// parseLsof reads the output of lsof -Fn. It is built on every system, so that it is tested on Linux.
func parseLsof(output string) ([]socket, error) {
	var sockets []socket
	for line := range strings.Lines(output) {
		name, isName := strings.CutPrefix(strings.TrimSpace(line), "n")
		if !isName {
			continue
		}
		addr, err := netip.ParseAddrPort(strings.Replace(name, "*", "0.0.0.0", 1))
		if err != nil {
			return nil, err
		}
		sockets = append(sockets, socket{addr: addr})
	}
	return sockets, nil
}
