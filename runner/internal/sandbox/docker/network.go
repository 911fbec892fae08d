package docker

import (
	"math/rand/v2"
	"net/netip"
	"strings"

	"github.com/docker/docker/api/types/network"
	"github.com/testcontainers/testcontainers-go"
)

// subnetTries is ample: there are 2,048 subnets to draw from.
const subnetTries = 20

// createNetwork makes a network on which the host has no address. It names a
// small subnet, since the engine's own pools run out at about 30 networks.
func (c *containers) createNetwork() error {
	provider, err := c.runtime.provider()
	if err != nil {
		return err
	}
	ctx, cancel := steady(c.ctx)
	defer cancel()
	for try := 1; ; try++ {
		subnet := netip.PrefixFrom(netip.AddrFrom4([4]byte{10, 213, byte(rand.N(256)), byte(rand.N(8) * 32)}), 27)
		gateway := subnet.Addr().Next()
		//nolint:staticcheck // its successor cannot be given a provider, and so ignores Docker contexts
		created, err := provider.CreateNetwork(ctx, testcontainers.NetworkRequest{
			Name: c.layout.ID, Driver: "bridge", Internal: true, EnableIPv6: new(false), Labels: c.labels(),
			IPAM: &network.IPAM{Config: []network.IPAMConfig{{Subnet: subnet.String(), Gateway: gateway.String()}}},
		})
		if err != nil && try < subnetTries && strings.Contains(err.Error(), "overlap") {
			continue
		}
		if err != nil {
			return err
		}
		c.networkName, c.removeNetwork = c.layout.ID, created.Remove
		c.wiring.Seal.Subnet, c.wiring.SimulatorHost = subnet, gateway.Next().String()
		return nil
	}
}
