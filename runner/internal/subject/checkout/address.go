package checkout

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"msp-verify/runner/internal/subject"
	"msp-verify/runner/internal/subject/profile"
)

const baseURLEnding = "_BASE_URL"

// sideURL matches addresses that say nothing of where API calls go.
var sideURL = regexp.MustCompile(`(?i)_(O?AUTH2?|LOGIN|REDIRECT|CALLBACK|WEBHOOK|FEEDBACK|DOCS?|HELP|PROXY|UPDATE)_URL$`)

func setsBaseURL(name string, kind subject.Kind) bool {
	return (kind == subject.VendorURL || kind == subject.VendorHost) && !sideURL.MatchString(name) && !tokenURLName.MatchString(name)
}

// withURLs adds the URL variables that only the source names. The address that a released manifest
// asks its users for gets no rival, which would hide a connector that ignores it.
func (c *Connector) withURLs(all settings, names []string) settings {
	asksForAddress := !c.fresh && slices.ContainsFunc(all, func(s setting) bool { return setsBaseURL(s.name, s.kind(c.Names.Prefix)) })
	for _, name := range names {
		s, listed := all.named(name)
		rival := asksForAddress && strings.HasSuffix(name, baseURLEnding)
		if !listed && !rival && !profile.ReservedVariable.MatchString(name) {
			all = append(all, s)
		}
	}
	return all
}

func (c *Connector) hasAddress() bool {
	return slices.ContainsFunc(c.Variables, func(v subject.Variable) bool { return setsBaseURL(v.Name, v.Kind) })
}

// CheckAddress says which variable is missing when none can aim the connector at the simulator.
func (c *Connector) CheckAddress() error {
	if c.hasAddress() {
		return nil
	}
	cure := "make it read " + c.Names.Prefix + baseURLEnding
	if !c.fresh {
		cure += " and list that in " + manifestFile
	}
	return fmt.Errorf("%s: found no variable that sets the base URL, so the connector would aim at its real vendor; "+
		"%s, or name its variable in %s with the value %q", c.Dir, cure, profile.FileName, subject.VendorMark)
}
