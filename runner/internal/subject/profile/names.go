package profile

import (
	"fmt"
	"regexp"
	"strings"

	"golang.org/x/net/publicsuffix"
)

var (
	plainName    = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._+-]{0,99}$`)
	variableName = regexp.MustCompile(`^[A-Za-z0-9_]{1,200}$`)

	// ReservedVariable matches what the sandbox sets, what would change how any program or
	// the installer runs, and the generator's test hooks, under which a connector fakes its work.
	ReservedVariable = regexp.MustCompile(`(?i)^(` + strings.Join([]string{
		`PATH|HOME|TMPDIR|XDG_.*`,
		`(HTTPS?|ALL|NO|FTP)_PROXY|HOSTALIASES|LOCALDOMAIN|RES_OPTIONS`,
		`SSL_CERT_(FILE|DIR)|CURL_CA_BUNDLE|CURL_HOME|WGETRC`,
		`LD_.*|DYLD_.*|GCONV_PATH|GODEBUG|ENV|IFS|SHELLOPTS|BASHOPTS|BASH_.*`,
		`MSP_SKILLS_.*|MSP_VERIFY_.*|INSTALL_DIR|DRY_RUN`,
		`PRINTING_PRESS_(VERIFY|DOGFOOD).*`,
	}, "|") + `)$`)
	dnsName = regexp.MustCompile(`^[a-z0-9_-]+(\.[a-z0-9_-]+)*$`)
)

// CheckName admits what is safe as a file name, an argument, part of a URL and a linker value.
func CheckName(what, name string) error {
	if !plainName.MatchString(name) {
		return fmt.Errorf("%s %.120q is not allowed: use at most 100 letters, digits and . _ + -, and start with a letter or digit", what, name)
	}
	return nil
}

// CheckVariable admits the name of a variable that is about to be set.
func CheckVariable(name string) error {
	switch {
	case !variableName.MatchString(name):
		return fmt.Errorf("variable name %.120q is not allowed: use letters, digits and _", name)
	case ReservedVariable.MatchString(name):
		return fmt.Errorf("variable %s belongs to the sandbox, and a connector's files may not set it; remove or rename it", name)
	}
	return nil
}

// Host spells a name, or a pattern that starts with "*.", in lower case.
func Host(text string) (string, error) {
	host := strings.TrimSuffix(strings.ToLower(text), ".")
	domain, wildcard := strings.CutPrefix(host, "*.")
	if !dnsName.MatchString(domain) {
		return "", fmt.Errorf("host %q is not allowed: give one name, such as login.example.com or *.example.com, with no scheme or port", text)
	}
	if suffix, _ := publicsuffix.PublicSuffix(domain); wildcard && suffix == domain {
		return "", fmt.Errorf("host %q would allow nearly anyone; name the vendor's own domain", text)
	}
	return host, nil
}
