package checkout

import (
	"context"
	"slices"
	"strings"

	"msp-verify/internal/git"
)

// Head names the commit that dir is at: 12 hex digits, then " (dirty)" when
// tracked files differ or a checkout has a connector that the commit lacks. Outside git, or before the first commit, it is "unknown".
func Head(ctx context.Context, dir string) string {
	head, _ := HeadAndCommit(ctx, dir)
	return head
}

// HeadAndCommit also gives all the commit's digits, or none where Head is unknown.
func HeadAndCommit(ctx context.Context, dir string) (head, commit string) {
	const unknown, dirty = "unknown", " (dirty)"
	lines, err := git.Repo{Dir: dir}.Fields(ctx, "status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames", "--untracked-files=no")
	if err != nil {
		return unknown, ""
	}
	var state string
	for _, line := range lines {
		if id, found := strings.CutPrefix(line, "# branch.oid "); found && id != "(initial)" {
			commit = id
		} else if !strings.HasPrefix(line, "#") {
			state = dirty
		}
	}
	if commit == "" {
		return unknown, ""
	}
	if state == "" && hasUncommitted(ctx, dir) {
		state = dirty
	}
	return commit[:12] + state, commit
}

func hasUncommitted(ctx context.Context, root string) bool {
	c, err := Find(root)
	return err == nil && c.Root == root && slices.ContainsFunc(c.Slugs(), func(slug string) bool { return c.uncommitted(ctx, slug) })
}
