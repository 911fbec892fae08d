package secrets

import (
	"net/netip"
	"net/url"
	"regexp"
	"strings"

	"msp-verify/evidence"
	"msp-verify/internal/hostname"
	"msp-verify/internal/term"
	"msp-verify/runner/internal/check/judge"
	"msp-verify/runner/internal/observation"
)

// Blind is the cause of the gap where the sandbox has no DNS server of its own.
const Blind = "cannot be seen, since this runtime shares the host's resolver"

// NoStrangers judges the hosts that the feature's own session asked for.
func NoStrangers(run *observation.Run, own *observation.Probe) []judge.Result {
	t := judge.Tally{Claim: "ways to ask showed no host outside the profile"}
	for _, name := range []string{"start-up", "reads", "look-ups"} {
		t.Hold(name)
	}
	if !own.Egress.Started {
		t.Block("start-up", "did not get as far as listing the tools", evidence.CauseConnector)
	}
	if !own.Egress.Read && run.Subject.NoVendor {
		t.Block("reads", "did not work; mcp-stdio says why", evidence.CauseConnector)
	} else if !own.Egress.Read {
		t.Block("reads", "did not reach the vendor", evidence.CauseConnector)
	}
	for _, name := range own.Unfinished {
		t.Block(name, "neither ended nor asked the vendor within the step limit", evidence.CauseConnector)
	}
	if !run.OwnNetwork {
		t.Block("look-ups", Blind, evidence.CauseHarness)
	}
	if run.MoreAttempts {
		t.Block("further hosts", "were more than a verdict lists", evidence.CauseConnector)
	}
	return []judge.Result{withFaults(t.Result(), strangers(run, func(feature string) bool { return feature == own.Feature.ID })).AsMain("own session")}
}

// NoStrangersElsewhere judges the hosts that the other features asked for, and its own if its probe has halted.
func NoStrangersElsewhere(run *observation.Run, own *observation.Probe) (results []judge.Result) {
	if faults := strangers(run, func(feature string) bool { return feature == own.Feature.ID }); own.Halt != nil && len(faults) > 0 {
		results = append(results, judge.Gravest(faults...).As("own session"))
	}
	if t := others(run, own, "asked for no host outside the profile"); t != nil {
		results = append(results, withFaults(t.Result(), strangers(run, func(feature string) bool { return feature != own.Feature.ID })).As("other features"))
	}
	return results
}

// realName is not what is left of a hostile value that was taken for a host.
var realName = regexp.MustCompile(`^([a-z0-9_-]+\.)+[a-z]{2,}$|^\d+(\.\d+){3}$`)

// strangers has a finding for each attempt at a host that is not allowed.
func strangers(run *observation.Run, of func(feature string) bool) (faults []judge.Result) {
	allowed := append(ownHosts(run), run.Subject.Profile.Hosts...)
	for _, a := range run.Attempts {
		if host, strange := stranger(a, allowed); strange && of(a.Feature) {
			cure := ""
			if run.Subject.Standalone() {
				if cure = "; if that is its vendor, pass " + term.Command("--vendor-host", host); judge.MadeUp(host) {
					continue
				}
			}
			faults = append(faults, judge.Fail("no host but the vendor and those under `hosts` in verify.yaml",
				"it asked for %s (%s in %s, by the time of step %s)%s", host, a.Method, a.Feature, a.Step, cure).About(host).In("../"+evidence.EgressLog).ShownBy(a.Feature))
		}
	}
	return faults
}

// stranger gives the host of an attempt, and whether that is a real one which is not allowed.
func stranger(a evidence.EgressEntry, allowed []string) (host string, strange bool) {
	host = askedHost(a.Target)
	return host, !covers(allowed, host) && (!observation.Provoked(a.Step) || realName.MatchString(host))
}

// ownHosts are the names of the boxes themselves.
func ownHosts(run *observation.Run) []string {
	names := []string{"localhost"}
	for _, p := range run.Probes {
		names = append(names, strings.ToLower(p.Hostname))
	}
	return names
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

func covers(allowed []string, host string) bool {
	if address, err := netip.ParseAddr(host); err == nil && address.Unmap().IsLoopback() {
		return true
	}
	return hostname.Covers(allowed, host)
}
