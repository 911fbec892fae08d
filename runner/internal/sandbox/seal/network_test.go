package seal

import (
	"net/netip"
	"strings"
	"testing"
)

func TestJudge(t *testing.T) {
	subnet := netip.MustParsePrefix("10.213.4.32/27")
	eth0 := func(addrs ...string) []link {
		l := link{name: "eth0"}
		for _, addr := range addrs {
			l.addrs = append(l.addrs, netip.MustParseAddr(addr))
		}
		return []link{l}
	}
	via := func(to, gateway string) route { return route{netip.MustParsePrefix(to), netip.MustParseAddr(gateway)} }
	good, local := eth0("10.213.4.35"), via("10.213.4.32/27", "0.0.0.0")

	for name, c := range map[string]struct {
		guard Guard
		seen  network
		fault string
	}{
		"loopback alone":      {Loopback, network{}, ""},
		"an interface":        {Loopback, network{links: eth0()}, "the interface eth0"},
		"a route":             {Loopback, network{routes: []route{local}}, "has a route"},
		"an IPv6 route":       {Loopback, network{ipv6Devices: []string{"sit0"}}, "has a route"},
		"the subnet alone":    {Internal, network{links: good, routes: []route{local}}, ""},
		"the absent gateway":  {Internal, network{links: good, routes: []route{local, via("0.0.0.0/0", "10.213.4.33")}}, ""},
		"no interface":        {Internal, network{}, "0 interfaces"},
		"two interfaces":      {Internal, network{links: append(eth0("10.213.4.36"), good...)}, "2 interfaces"},
		"no address":          {Internal, network{links: eth0()}, "wanted one in"},
		"another subnet":      {Internal, network{links: eth0("10.213.4.3")}, "wanted one in"},
		"a link-local IPv6":   {Internal, network{links: eth0("10.213.4.35", "fe80::1")}, "no IPv6"},
		"IPv6 routes":         {Internal, network{links: good, ipv6Devices: []string{"eth0"}}, "no IPv6"},
		"another gateway":     {Internal, network{links: good, routes: []route{local, via("0.0.0.0/0", "10.213.4.34")}}, "route to 0.0.0.0/0"},
		"a wider route":       {Internal, network{links: good, routes: []route{via("10.0.0.0/8", "0.0.0.0")}}, "route to 10.0.0.0/8"},
		"a subnet via a host": {Internal, network{links: good, routes: []route{via("10.213.4.32/27", "10.213.4.40")}}, "has a route"},
	} {
		t.Run(name, func(t *testing.T) {
			fact, err := c.seen.judge(Expectation{Guard: c.guard, Subnet: subnet})
			wantOutcome(t, fact, err, c.fault)
		})
	}
}

// wantOutcome wants a fact when fault is empty, and otherwise only an error that holds it.
func wantOutcome(t *testing.T, fact string, err error, fault string) {
	t.Helper()
	if (fact != "") != (fault == "") || (err == nil) != (fault == "") || err != nil && !strings.Contains(err.Error(), fault) {
		t.Errorf("got %q, %v; want the fault %q", fact, err, fault)
	}
}
