package packages

import (
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"msp-verify/internal/pick"
	"msp-verify/internal/proc"
	"msp-verify/internal/redact"
	"msp-verify/internal/term"
)

// guardSays starts the line with which each guard refuses something.
const guardSays = "msp-verify forbids"

var (
	address   = regexp.MustCompile(`[A-Za-z][\w+.-]*://\S+|\S+:\S+@\S+|url: /\S*`)
	errorLine = regexp.MustCompile(`^(npm (error|ERR!)|ERROR:|error:)`)
	noise     = regexp.MustCompile(`^npm \S+( \d+)?\s*$|(?i)log files|complete log|you can (also install|rerun)|tarball, folder|In most cases|a package version that`)
)

// withoutCredentials cuts each address down to its host, since some registries have the token in the path.
func withoutCredentials(text string) string {
	return address.ReplaceAllStringFunc(text, func(found string) string {
		u, err := url.Parse(found)
		// A slash in a password makes the user's name look like the host.
		if err != nil || u.Host == "" || u.User == nil && strings.Contains(strings.ReplaceAll(found, "/@", "/"), "@") {
			return redact.Mask
		}
		return u.Scheme + "://" + u.Host
	})
}

// failure gives an installer's own reason, and then the cure.
func failure(installer string, result proc.Result, cure string) error {
	lines := strings.Split(strings.TrimSpace(withoutCredentials(string(result.Stderr))), "\n")
	reasons := pick.Only(lines, func(line string) bool { return errorLine.MatchString(line) && !noise.MatchString(line) })
	if len(reasons) == 0 {
		reasons = lines[len(lines)-1:]
	}
	return fmt.Errorf("%s failed: %s; %s", installer, term.Line(term.Cut(strings.Join(pick.First(reasons, 4), " "), 600)), cure)
}

func refused(result proc.Result) bool {
	return strings.Contains(string(result.Stderr)+string(result.Stdout), guardSays)
}

func unsafeDependency(which string) error {
	return fmt.Errorf("%s comes from git, a path or source code, and fetching that can run code; %s", term.Line(which), installYourself)
}
