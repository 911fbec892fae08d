package checkout

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"msp-verify/internal/git"
	"msp-verify/runner/internal/subject/profile"
)

// change is what differs from a commit. Its paths are absolute.
type change struct {
	repo  git.Repo
	base  string
	paths []string
}

// ChangedSince lists, sorted, the connectors that anything since the merge base of ref and HEAD
// touches, committed or not. It never answers "none" for want of knowing.
func (c *Checkout) ChangedSince(ctx context.Context, ref string) ([]string, error) {
	return c.touched(ctx, ref, "all", (*change).listFiles)
}

// Edited lists, sorted, the connectors whose tracked files or registry entry differ from HEAD, and those that it lacks.
func (c *Checkout) Edited(ctx context.Context) ([]string, error) {
	return c.touched(ctx, "HEAD", "no", func(_ *change, root string) []string { return []string{filepath.Join(root, registryFile)} })
}

// touched takes git's word for which untracked files count, and the lists whose entries do.
func (c *Checkout) touched(ctx context.Context, ref, untracked string, listFiles func(*change, string) []string) ([]string, error) {
	// Git reports paths with links resolved.
	root, err := filepath.EvalSymlinks(c.Root)
	if err != nil {
		return nil, err
	}
	resolvedCheckout := &Checkout{root, c.registry}
	change, err := changeSince(ctx, root, ref, untracked)
	if err != nil {
		return nil, fmt.Errorf("find what changed since %q: %w", ref, err)
	}
	var lists []listChange
	for _, file := range listFiles(change, root) {
		list, err := change.list(ctx, file)
		if err != nil {
			return nil, err
		}
		lists = append(lists, list)
	}
	return slices.DeleteFunc(c.Slugs(), func(slug string) bool {
		inList := slices.ContainsFunc(lists, func(list listChange) bool { return list.touches(slug) })
		return !inList && !change.touchesConnector(resolvedCheckout.describe(slug)) && !c.uncommitted(ctx, slug)
	}), nil
}

func changeSince(ctx context.Context, root, ref, untracked string) (*change, error) {
	repo := git.Repo{Dir: root}
	up, err := repo.Line(ctx, "rev-parse", "--show-cdup")
	if err != nil {
		return nil, fmt.Errorf("%s must be in a git repository: %w", root, err)
	}
	if _, err := repo.Output(ctx, "check-ignore", "--quiet", registryFile); err == nil {
		return nil, fmt.Errorf("git ignores %s, so it cannot tell what changed there", root)
	}
	repo.Dir = filepath.Join(root, up)
	commit, err := repo.Commit(ctx, ref)
	if err != nil {
		return nil, err
	}
	base, err := repo.Line(ctx, "merge-base", commit, "HEAD")
	if err != nil {
		return nil, fmt.Errorf("it shares no commit with HEAD (a shallow clone needs `git fetch --unshallow`): %w", err)
	}
	paths, err := repo.Fields(ctx, "diff-tree", "-r", "-z", "--name-only", "--no-renames", "--ignore-submodules=none", base, "HEAD")
	if err != nil {
		return nil, err
	}
	uncommitted, err := repo.Fields(ctx, "status", "--porcelain=v1", "-z", "--no-branch", "--no-renames", "--ignore-submodules=none", "--untracked-files="+untracked)
	if err != nil {
		return nil, err
	}
	for _, line := range uncommitted {
		paths = append(paths, line[len("XY "):])
	}
	for i, path := range paths {
		paths[i] = filepath.Join(repo.Dir, path)
	}
	return &change{repo, base, paths}, nil
}

func (ch *change) touchesConnector(c *Connector) bool {
	replaced, err := replacedFolders(c.ModuleDir)
	if err != nil {
		// Without its go.mod nobody can say what the connector is built from.
		return len(ch.paths) > 0
	}
	watched := append(replaced, c.Dir, c.ModuleDir)
	for _, name := range []string{installerFile, manifestFile, profile.FileName} {
		watched = append(watched, filepath.Join(c.Dir, name))
	}
	return slices.ContainsFunc(watched, func(path string) bool {
		target, err := filepath.EvalSymlinks(path)
		return ch.touches(path) || err == nil && target != path && ch.touches(target)
	})
}

// touches also counts a change above path: git reports a submodule or a link as one entry.
func (ch *change) touches(path string) bool {
	return slices.ContainsFunc(ch.paths, func(changed string) bool { return within(changed, path) || within(path, changed) })
}

func within(path, dir string) bool {
	rest, found := strings.CutPrefix(path, dir)
	return found && (rest == "" || rest[0] == filepath.Separator)
}
