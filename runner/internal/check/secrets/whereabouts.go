package secrets

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"msp-verify/internal/observed"
	"msp-verify/internal/redact"
	"msp-verify/runner/internal/check/judge"
	"msp-verify/runner/internal/observation"
	"msp-verify/vendorsim"
)

// Hosts lists all that the subject asked for beside its vendor, also those that its profile allows.
func Hosts(run *observation.Run) (hosts []string) {
	own := ownHosts(run)
	for _, a := range run.Attempts {
		if host, strange := stranger(a, own); strange && !judge.MadeUp(host) {
			hosts = append(hosts, host)
		}
	}
	return hosts
}

// Whereabouts says where each credential turned up.
func Whereabouts(run *observation.Run) (all []observed.Credential) {
	byName := map[string]*observed.Credential{}
	named := func(name string) *observed.Credential {
		if byName[name] == nil {
			byName[name] = &observed.Credential{Name: name}
		}
		return byName[name]
	}
	for _, name := range run.Subject.Credentials() {
		named(name)
	}
	for _, p := range run.Probes {
		for _, r := range requestsOf(p) {
			for _, name := range r.Credentials {
				c := named(name)
				if c.Elsewhere = c.Elsewhere || r.Foreign; !r.Foreign {
					c.SentIn = placesOf(run, r, name, c.SentIn)
				}
			}
		}
		for _, c := range p.Calls {
			for _, a := range c.Attempts {
				for _, found := range run.Secrets.Find([]byte(a.Target)) {
					named(found.Name).Hosts = append(named(found.Name).Hosts, askedHost(a.Target))
				}
			}
		}
		for _, e := range cmp.Or(p.Tracing, &observation.Tracing{}).Events {
			// The harness's own command line is the user's, and a hostile value may have named the variable.
			if e.Process != observation.Harness && !observation.Provoked(e.Step) {
				for _, found := range run.Secrets.Find([]byte(strings.Join(e.Argv, " "))) {
					named(found.Name).Programs = append(named(found.Name).Programs, path.Base(e.Target))
				}
			}
		}
		for _, leak := range p.Leaks {
			if c := named(leak.Secret); leak.Place == "" {
				c.Printed = true
			} else {
				c.Files = append(c.Files, judge.Steady(leak.Place))
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		all = append(all, *byName[name])
	}
	return all
}

func requestsOf(p *observation.Probe) (requests []vendorsim.Request) {
	for _, c := range p.Calls {
		requests = append(requests, c.Requests...)
	}
	if t := p.Secrets; t != nil {
		requests = slices.Concat(requests, t.Used, t.Redirected, t.Downgraded)
	}
	return requests
}

// placesOf adds to places the parts of a request that hold the secret.
func placesOf(run *observation.Run, r vendorsim.Request, name string, places []string) []string {
	parts := map[string]string{observed.InURL: r.Target, observed.InBody: string(r.Body)}
	if r.Login {
		parts = map[string]string{observed.InLogin: r.Target + " " + string(r.Body)}
	}
	for header, values := range r.Header {
		parts[header] = strings.Join(values, " ")
	}
	for place, text := range parts {
		if !slices.Contains(places, place) && slices.ContainsFunc(run.Secrets.Find([]byte(text)), func(m redact.Match) bool { return m.Name == name }) {
			places = append(places, place)
		}
	}
	if len(places) == 0 {
		return []string{observed.Somewhere}
	}
	return places
}
