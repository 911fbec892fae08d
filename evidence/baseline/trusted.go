package baseline

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"msp-verify/internal/git"
	"msp-verify/internal/textfile"
)

// readAt parses the file at path as it was at ref. It returns nil if that commit has no such file.
func readAt[F any](ctx context.Context, path, ref string, parse func(name string, text []byte) (*F, error)) (*F, error) {
	top, name, err := placeInCheckout(path)
	if err != nil {
		return nil, fmt.Errorf("read the baseline at %s: %w", ref, err)
	}
	repo := git.Repo{Dir: top, Env: []string{"GIT_LITERAL_PATHSPECS=1"}}
	commit, err := repo.Commit(ctx, ref)
	if err != nil {
		return nil, err
	}
	found, err := repo.Fields(ctx, "ls-tree", "-z", "--name-only", commit, "--", name)
	if err != nil || len(found) == 0 {
		return nil, err
	}
	text, err := repo.Output(ctx, "cat-file", "blob", commit+":"+name)
	if err != nil {
		return nil, err
	}
	return parse(ref+":"+name, textfile.Decode(text))
}

// placeInCheckout splits path into its checkout and its name there. It follows
// no link inside the checkout: one could lead to a name that the base commit
// lacks, and the baseline would pass as new.
func placeInCheckout(path string) (top, name string, err error) {
	abs, err := filepath.Abs(path)
	if err != nil {
		return "", "", err
	}
	link := ""
	for at := abs; at != filepath.Dir(at); at = filepath.Dir(at) {
		if info, err := os.Lstat(at); err == nil && info.Mode()&os.ModeSymlink != 0 {
			link = at
		}
		top = filepath.Dir(at)
		if _, err := os.Lstat(filepath.Join(top, ".git")); err != nil {
			continue
		}
		if link != "" {
			return "", "", fmt.Errorf("%s is a symbolic link; name the baseline by its real path", link)
		}
		name, err = filepath.Rel(top, abs)
		return top, filepath.ToSlash(name), err
	}
	return "", "", fmt.Errorf("%s is in no git checkout", path)
}
