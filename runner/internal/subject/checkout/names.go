package checkout

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"unicode"
)

var (
	plainName    = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._+-]{0,99}$`)
	variableName = regexp.MustCompile(`^[A-Za-z0-9_]{1,200}$`)

	// reservedVariable matches what the sandbox sets, what would change how any program or
	// the installer runs, and the generator's test hooks, under which a connector fakes its work.
	reservedVariable = regexp.MustCompile(`(?i)^(` + strings.Join([]string{
		`PATH|HOME|TMPDIR|XDG_.*`,
		`(HTTPS?|ALL|NO|FTP)_PROXY|HOSTALIASES|LOCALDOMAIN|RES_OPTIONS`,
		`SSL_CERT_(FILE|DIR)|CURL_CA_BUNDLE|CURL_HOME|WGETRC`,
		`LD_.*|DYLD_.*|GCONV_PATH|GODEBUG|ENV|IFS|SHELLOPTS|BASHOPTS|BASH_.*`,
		`MSP_SKILLS_.*|MSP_VERIFY_.*|INSTALL_DIR|DRY_RUN`,
		`PRINTING_PRESS_(VERIFY|DOGFOOD).*`,
	}, "|") + `)$`)
)

// checkName admits what is safe as a file name, an argument, part of a URL and a linker value.
func checkName(what, name string) error {
	if !plainName.MatchString(name) {
		return fmt.Errorf("%s %.120q is not allowed: use at most 100 letters, digits and . _ + -, and start with a letter or digit", what, name)
	}
	return nil
}

func checkSourceDir(dir string) error {
	if !filepath.IsLocal(dir) || filepath.Clean(dir) == "." || strings.HasPrefix(dir, "-") || strings.ContainsFunc(dir, unicode.IsControl) {
		return fmt.Errorf("source_dir %.120q is not allowed: name a folder below skills/ that does not start with -", dir)
	}
	return nil
}

// checkVariable admits the name of a variable that is about to be set.
func checkVariable(name string) error {
	switch {
	case !variableName.MatchString(name):
		return fmt.Errorf("variable name %.120q is not allowed: use letters, digits and _", name)
	case reservedVariable.MatchString(name):
		return fmt.Errorf("variable %s belongs to the sandbox, and a connector's files may not set it; remove or rename it", name)
	}
	return nil
}
