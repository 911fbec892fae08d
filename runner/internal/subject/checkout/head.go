package checkout

import (
	"context"
	"strings"

	"msp-verify/internal/git"
)

// Head names the commit that dir is at: 12 hex digits, then " (dirty)" when
// tracked files differ. Outside git, or before the first commit, it is "unknown".
func Head(ctx context.Context, dir string) string {
	const unknown = "unknown"
	lines, err := git.Repo{Dir: dir}.Fields(ctx, "status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames", "--untracked-files=no")
	if err != nil {
		return unknown
	}
	var commit, state string
	for _, line := range lines {
		if id, found := strings.CutPrefix(line, "# branch.oid "); found && id != "(initial)" {
			commit = id[:12]
		} else if !strings.HasPrefix(line, "#") {
			state = " (dirty)"
		}
	}
	if commit == "" {
		return unknown
	}
	return commit + state
}
