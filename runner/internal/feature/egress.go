package feature

import (
	"fmt"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strings"

	"msp-verify/evidence"
	"msp-verify/runner/internal/agent/drive"
	"msp-verify/runner/internal/limit"
	"msp-verify/runner/internal/subject/surface"
	"msp-verify/runner/internal/wire"
)

// egressLog is the simulator's own, at the top of the run's folder.
const egressLog = "../" + evidence.EgressLog

// egressSeen is what the feature's own session showed.
type egressSeen struct {
	attempts []evidence.EgressEntry
	// started says that the server listed its tools, and read that a read reached the vendor.
	started, read bool
	// seesDNS is false where the sandbox shares the host's resolver.
	seesDNS bool
}

// allowedHosts are names in lower case; a leading "*." covers subdomains.
type allowedHosts []string

func egress(b *drive.Driver) []Check {
	o := newOuting(b, "own", surface.CommandLine{}, servingRecords(b, b.StandIns.Marker))
	o.line = surface.ParseCommandLine(o.command("agent-context", "agent-context").Stdout)
	_, server := o.everyday()
	o.Linger(limit.DeepQuiet)
	log := o.Finish()
	seen := egressSeen{started: server.tools != nil, read: slices.ContainsFunc(log.Requests, notLogin), seesDNS: b.Seal.Guard.Private()}
	for _, a := range log.Attempts {
		seen.attempts = append(seen.attempts, evidence.EgressEntry{Feature: b.Feature, Step: a.Step, Method: a.Method, Target: a.Target})
	}
	self, _ := os.Hostname() // with none, no name is its own
	allowed := append(allowedHosts{"localhost", strings.ToLower(self)}, b.Connector.Profile.Hosts...)
	return []Check{judgeOwnEgress(seen, allowed).as("own session"), judgeEarlierEgress(b.Earlier, allowed).as("other features")}
}

// askedHost is the whole target when that is malformed, so that nothing allows it.
func askedHost(target string) string {
	address := target
	if !strings.Contains(target, "://") {
		address = "//" + target
	}
	if parsed, err := url.Parse(address); err == nil && parsed.Hostname() != "" {
		return strings.TrimSuffix(strings.ToLower(parsed.Hostname()), ".")
	}
	return target
}

func (allowed allowedHosts) cover(host string) bool {
	if address, err := netip.ParseAddr(host); err == nil && address.Unmap().IsLoopback() {
		return true
	}
	return slices.ContainsFunc(allowed, func(name string) bool {
		parent, wildcard := strings.CutPrefix(name, "*")
		return host == name || wildcard && strings.HasSuffix(host, parent) && !strings.ContainsAny(host, "/?#")
	})
}

// failOnStrangers names each host once, with the step that first asked for it, and reports whether there was any.
func (allowed allowedHosts) failOnStrangers(attempts []evidence.EgressEntry) (Check, bool) {
	var asked []string
	named := map[string]bool{}
	for _, a := range attempts {
		if host := askedHost(a.Target); !allowed.cover(host) && !named[host] {
			named[host], asked = true, append(asked, fmt.Sprintf("%s (%s in %s, step %s)", host, a.Method, a.Feature, a.Step))
		}
	}
	return fail("no host but the vendor and those under `hosts` in verify.yaml", "it asked for %s", some(asked)).in(egressLog), len(asked) > 0
}

func judgeOwnEgress(seen egressSeen, allowed allowedHosts) Check {
	if check, strayed := allowed.failOnStrangers(seen.attempts); strayed {
		return check
	}
	if !seen.started && !seen.read {
		return skip("the server did not start and no read reached the vendor, so nothing was exercised")
	}
	check := pass("start-up, doctor, reads and sync asked for no host outside the profile")
	if !seen.started {
		check.Reason += "; the server did not start"
	}
	if !seen.read {
		check.Reason += "; no read reached the vendor"
	}
	if !seen.seesDNS {
		check.Reason += "; this runtime shows proxy requests only, and no look-ups"
	}
	return check
}

func judgeEarlierEgress(earlier wire.Earlier, allowed allowedHosts) Check {
	check, strayed := allowed.failOnStrangers(earlier.Attempts)
	switch {
	case strayed:
		return check
	case earlier.MoreAttempts:
		return unjudged("it asked for more addresses than a verdict lists, and only the first %d were judged", len(earlier.Attempts)).in(egressLog)
	case len(earlier.Features) == 0:
		return skip("no other feature ran")
	}
	return pass("%d other features asked for no host outside the profile", len(earlier.Features))
}
