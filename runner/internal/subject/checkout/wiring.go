package checkout

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"msp-verify/evidence"
	"msp-verify/runner/internal/subject"
	"msp-verify/runner/internal/subject/profile"
	"msp-verify/runner/internal/subject/standin"
)

// unset is the kind of a variable that gets no value.
const unset subject.Kind = ""

var (
	tokenURLName   = regexp.MustCompile(`(?i)_(TOKEN|AUTHORIZATION)_URL$`)
	urlName        = regexp.MustCompile(`(?i)_URL$`)
	hostName       = regexp.MustCompile(`(?i)_(HOST|SERVER)$`)
	behaviourName  = regexp.MustCompile(`(?i)USER_AGENT|MCP_READ_ONLY|MCP_HTTP_TOKEN|CLIENT_PROFILE|TAIL_MAX_PAGES|CONFIG`)
	credentialName = regexp.MustCompile(`(?i)TOKEN|SECRET|PASSWORD|KEY|CLIENT_ID|JWT|ACCESS|BEARER|AUTH|CREDENTIAL|PRIVATE|INTEGRATION_CODE`)
	notInPrefix    = regexp.MustCompile(`[^A-Z0-9]`)
)

// setting is a variable that the connector says it reads.
type setting struct {
	name                string
	optional, sensitive bool
}

// kind takes the prefix of the connector's variables, since a vendor's name may hold a word such as CONFIG.
func (s setting) kind(prefix string) subject.Kind {
	switch {
	case tokenURLName.MatchString(s.name):
		return subject.TokenURL
	case urlName.MatchString(s.name):
		return subject.VendorURL
	case hostName.MatchString(s.name):
		return subject.VendorHost
	case behaviourName.MatchString(strings.TrimPrefix(s.name, prefix+"_")):
		return unset
	case s.sensitive || credentialName.MatchString(s.name):
		return subject.Credential
	case s.optional:
		// An optional id can put a connector in another mode.
		return unset
	}
	return subject.Plain
}

type settings []setting

func (all settings) named(name string) (setting, bool) {
	if i := slices.IndexFunc(all, func(s setting) bool { return s.name == name }); i >= 0 {
		return all[i], true
	}
	return setting{name: name}, false
}

// endingIn returns the first name with the ending, or "".
func (all settings) endingIn(ending string) string {
	if i := slices.IndexFunc(all, func(s setting) bool { return strings.HasSuffix(s.name, ending) }); i >= 0 {
		return all[i].name
	}
	return ""
}

func (all settings) prefix(slug string) string {
	for _, ending := range []string{"_MCP_READ_ONLY", "_MCP_HTTP_TOKEN", baseURLEnding} {
		if name := all.endingIn(ending); name != "" {
			return strings.TrimSuffix(name, ending)
		}
	}
	return notInPrefix.ReplaceAllString(strings.ToUpper(slug), "_")
}

func switchNames(slug string, all settings, constants map[string]string) evidence.EnvNames {
	names := evidence.EnvNames{Prefix: all.prefix(slug)}
	resolve := func(constant, ending string) (name, from string) {
		if name := constants[constant]; name != "" {
			return name, "source"
		}
		if name := all.endingIn(ending); name != "" {
			return name, "manifest"
		}
		return names.Prefix + ending, "derived"
	}
	names.ReadOnly, names.ReadOnlyFrom = resolve(readOnlyConstant, "_MCP_READ_ONLY")
	names.HTTPToken, names.HTTPTokenFrom = resolve(httpTokenConstant, "_MCP_HTTP_TOKEN")
	names.NoLocalData, names.NoLocalDataFrom = resolve(noLocalDataConstant, "_NO_LOCAL_DATA")
	return names
}

// driven lists the connector's variables that the features set themselves.
func (c *Connector) driven() []string {
	names := []string{c.Names.ReadOnly, c.Names.HTTPToken, c.Names.NoLocalData, c.CACertVar, c.CLIPathVar}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

func (c *Connector) wire(all settings, facts sourceFacts) error {
	c.Names = switchNames(c.Slug, all, facts.constants)
	driven := c.driven()
	var err error
	for _, name := range driven {
		err = cmp.Or(err, profile.CheckVariable(name))
	}
	for _, s := range all {
		variable := subject.Variable{Name: s.name, Kind: s.kind(c.Names.Prefix)}
		if variable.Kind == unset || slices.Contains(driven, s.name) {
			continue
		}
		if variable.Kind == subject.Plain {
			variable.Value = standin.Filler
		}
		err = cmp.Or(err, profile.CheckVariable(s.name))
		c.Variables = append(c.Variables, variable)
	}
	return err
}
