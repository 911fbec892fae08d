package checkout

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"msp-verify/internal/yamlfile"
	"msp-verify/runner/internal/subject"
	"msp-verify/runner/internal/subject/profile"
	"msp-verify/runner/internal/subject/standin"
)

var (
	// controlName matches variables that change what the features observe: the server's
	// transport and gates, where files go, which program runs, and which certificates are trusted.
	controlName = regexp.MustCompile(`(?i)(^PP_MCP_|_MCP_(HTTP|CHILD|TRANSPORT)|READ_?ONLY|CONFIRM|NO_CONFIG_WRITE|NO_LOCAL_DATA|CLIENT_PROFILE|INSECURE|TLS_|_TLS$|SSL_|_SSL$|` +
		`_(CONFIG|CONFIG_FILE|CONFIG_PATH|HOME|DIR|DB|DB_PATH|CLI_PATH|CA_CERT|PROXY|NO_CACHE|DRY_RUN)$)`)
	// optionName matches settings that only look like credentials, such as X_AUTH_MODE.
	optionName = regexp.MustCompile(`(?i)_(MODE|TYPE|METHOD|SCHEME|SCOPES?|AUDIENCE|ROLE|REGION|VERSION)$`)
	// identifierName matches settings whose value is a URL that nobody dials.
	identifierName = regexp.MustCompile(`(?i)_(SCOPES?|AUDIENCE|RESOURCE|USER_AGENT)$`)
	// vendorPath starts with a slash, so nothing in it can change the host.
	vendorPath = regexp.MustCompile(`^(/[^\s{}]*)?$`)
)

func (c *Connector) applyVariables(node *yaml.Node, known settings) error {
	if yamlfile.IsNull(node) {
		return nil
	}
	if node.Kind != yaml.MappingNode {
		return yamlfile.At(node, errors.New("variables must map names to values"))
	}
	hadCredential := c.hasCredential()
	for _, m := range yamlfile.Members(node) {
		variable, err := c.override(m.Key.Value, m.Value, known)
		if err != nil {
			return yamlfile.At(m.Key, err)
		}
		c.set(variable)
	}
	if hadCredential && !c.hasCredential() {
		return yamlfile.At(node, errors.New("these variables leave no credential, so no leak could be seen; keep at least one"))
	}
	return nil
}

func (c *Connector) hasCredential() bool {
	return slices.ContainsFunc(c.Variables, func(v subject.Variable) bool { return v.Kind == subject.Credential })
}

func (c *Connector) set(variable subject.Variable) {
	if i := slices.IndexFunc(c.Variables, func(v subject.Variable) bool { return v.Name == variable.Name }); i >= 0 {
		c.Variables[i] = variable
	} else {
		c.Variables = append(c.Variables, variable)
	}
	c.Variables = slices.DeleteFunc(c.Variables, func(v subject.Variable) bool { return v.Kind == unset })
}

// override gives the variable that one line of the profile asks for, if it weakens no check.
func (c *Connector) override(name string, node *yaml.Node, known settings) (subject.Variable, error) {
	variable := subject.Variable{Name: name}
	if err := profile.CheckVariable(name); err != nil {
		return variable, err
	}
	s, listed := known.named(name)
	kind := s.kind(c.Names.Prefix)
	alreadyWired := listed && (isAddress(kind) || kind == subject.Credential)
	switch {
	case slices.Contains(c.driven(), name) || controlName.MatchString(name) && !alreadyWired:
		return variable, fmt.Errorf("%s changes what the features check, so a profile may not set it", name)
	case !listed && slices.ContainsFunc(known, func(other setting) bool { return strings.EqualFold(other.name, name) }):
		return variable, fmt.Errorf("%s differs from the manifest's variable in letter case; spell it as the manifest does", name)
	case node.Kind != yaml.ScalarNode:
		return variable, fmt.Errorf("%s needs one value; %w", name, yamlfile.ErrBareBraces)
	case yamlfile.IsNull(node):
		return variable, checkUnset(s, kind, listed)
	}
	var err error
	variable.Kind, variable.Value, err = overriddenValue(s, kind, node.Value)
	// No user is told of such a variable, so it could be a switch that only this run throws.
	// The generator's own manifest lists credentials only.
	if err == nil && variable.Kind == subject.Plain && !listed && !c.fresh {
		err = fmt.Errorf("%s is not in the manifest, so users do not set it; list it there first", name)
	}
	return variable, err
}

func isAddress(kind subject.Kind) bool {
	return kind == subject.TokenURL || kind == subject.VendorURL || kind == subject.VendorHost
}

func checkUnset(s setting, kind subject.Kind, listed bool) error {
	switch {
	case isAddress(kind):
		return fmt.Errorf("%s cannot be unset: the connector would aim at its real vendor", s.name)
	case !listed:
		return fmt.Errorf("%s cannot be unset: the manifest does not list it", s.name)
	case !s.optional:
		return fmt.Errorf("%s cannot be unset: the manifest requires it", s.name)
	}
	return nil
}

func overriddenValue(s setting, kind subject.Kind, value string) (subject.Kind, string, error) {
	isCredential := kind == subject.Credential && (s.sensitive || !optionName.MatchString(s.name))
	path, atVendor := strings.CutPrefix(value, subject.VendorMark)
	fixedText, drawn := standin.FixedText(value)
	var problem string
	switch {
	case atVendor && vendorPath.MatchString(path) && (!isCredential || !s.sensitive):
		return subject.VendorURL, path, nil
	case isAddress(kind) || strings.Contains(value, "://") && !identifierName.MatchString(s.name):
		problem = fmt.Sprintf("must point at the simulator: write %q, or %q", subject.VendorMark, subject.VendorMark+"/a/path")
	case isCredential && !drawn:
		problem = "is a credential, and a fixed value could not be traced: use one of " + standin.Placeholders()
	case strings.Contains(fixedText, "{{") || strings.ContainsRune(value, 0):
		problem = fmt.Sprintf("has a value that is not understood: it may start with %s and a /path, or hold one of %s", subject.VendorMark, standin.Placeholders())
	case drawn:
		return subject.Credential, value, nil
	default:
		return subject.Plain, value, nil
	}
	return unset, "", fmt.Errorf("%s %s", s.name, problem)
}
