package install

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"msp-verify/runner/internal/observation"
)

// notFound matches the release server's line for a 404, and gives the repository and, for a download, the file.
var notFound = regexp.MustCompile(`^\S+ (?:/repos)?/([\w.-]+/[\w.-]+)/releases(?:/download/[^/ ]+/([\w.+-]+))?\S* 404 `)

// mismatch says how the installer's names differ from the release's, if that is what its last request failed on.
// An earlier 404 may be one that it can do without.
func mismatch(run *observation.Run, requests []string) string {
	if len(requests) == 0 {
		return ""
	}
	parts := notFound.FindStringSubmatch(requests[len(requests)-1])
	if parts == nil {
		return ""
	}
	installer, binaries := run.Subject.Installer, run.Subject.Binaries()
	repository, file := parts[1], parts[2]
	if wanted := installer.Owner + "/" + installer.Repo; !strings.EqualFold(repository, wanted) {
		return fmt.Sprintf(`install.sh asked for the repository %s, and the release is in %s; correct "owner" and "repo" in %s, or else install.sh`,
			run.Excerpt(repository), wanted, installer.NamedIn)
	}
	if file != "" && !slices.ContainsFunc(binaries, func(name string) bool { return strings.HasPrefix(file, name+"-") }) {
		return fmt.Sprintf(`install.sh asked for the file %s, and the release has %s; correct "cli_binary" and "mcp_binary" in %s, or else install.sh`,
			run.Excerpt(file), strings.Join(binaries, " and "), installer.NamedIn)
	}
	return ""
}
