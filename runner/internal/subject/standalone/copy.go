package standalone

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"msp-verify/internal/progname"
	"msp-verify/internal/term"
)

// The limits of a working folder.
const (
	maxFolderBytes = 2 << 30
	maxFolderFiles = 200_000
)

// Copy is a folder as a sandbox is shown it.
type Copy struct {
	SHA256 string
	// Notes name what it lacks, where that may surprise.
	Notes []string
}

// entry has its path from the folder, with a slash first.
type entry struct {
	name string
	fs.FileInfo
}

// CopyFolder leaves out what is private, the paths in omit, and all that is no file, folder or link.
func CopyFolder(ctx context.Context, from, to string, omit []string) (c Copy, err error) {
	if from, err = filepath.EvalSymlinks(from); err != nil {
		return c, err
	}
	private := privacy{omitted: stat(omit...)}
	entries, err := list(ctx, from, &private)
	if err != nil {
		return c, err
	}
	all := sha256.New()
	var withheld, leadOut []string
	for _, e := range entries {
		path := from + e.name
		if slices.ContainsFunc(withheld, func(name string) bool { return Within(e.name, "/"+name) }) {
			continue
		}
		if e.name != "" && among(private.found, e.FileInfo) {
			withheld = append(withheld, e.name[1:])
			continue
		}
		if e.Mode()&fs.ModeSymlink != 0 && !Within(Resolved(path), from) && !inSystem(path) && !progname.Interpreter(path) {
			leadOut = append(leadOut, e.name[1:])
		}
		content, err := copyEntry(from, to, e)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return c, err
		}
		fmt.Fprintf(all, "%q %q\n", e.name, content)
	}
	if len(withheld) > 0 {
		c.Notes = append(c.Notes, "the sandbox is not shown what may hold real values: "+term.Some(withheld, 5))
	}
	if len(leadOut) > 0 {
		c.Notes = append(c.Notes, "the sandbox cannot follow a link out of the folder: "+term.Some(leadOut, 5))
	}
	c.SHA256 = hex.EncodeToString(all.Sum(nil))
	return c, nil
}

// list comes before any copying, so that a folder past the limits is refused quickly.
func list(ctx context.Context, from string, private *privacy) (entries []entry, err error) {
	var size int64
	err = filepath.Walk(from, func(path string, info fs.FileInfo, err error) error {
		switch {
		case info != nil && path != from && private.hides(path, path[len(from):], info):
			return map[bool]error{true: fs.SkipDir}[info.IsDir()]
		case err != nil:
			return err
		}
		if entries, size = append(entries, entry{path[len(from):], info}), size+info.Size(); len(entries) > maxFolderFiles || size > maxFolderBytes {
			return fmt.Errorf("%s holds more than %d files or %d GiB; run from a folder that has only the server", from, maxFolderFiles, maxFolderBytes>>30)
		}
		return ctx.Err()
	})
	return entries, err
}

// copyEntry says what the entry holds. The copy can be read by the sandbox's user, and keeps its time, by which Python trusts a compiled module.
func copyEntry(folder, copied string, info entry) (content string, err error) {
	from, to := folder+info.name, copied+info.name
	switch {
	case info.IsDir():
		return "folder", cmp.Or(os.Mkdir(to, 0o755), os.Chmod(to, 0o755))
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := os.Readlink(from)
		// The copy may be shown at another path.
		if filepath.IsAbs(target) && Within(target, folder) {
			target, err = filepath.Rel(filepath.Dir(from), target)
		}
		return "link " + target, cmp.Or(err, os.Symlink(target, to))
	case !info.Mode().IsRegular():
		return "", nil
	}
	source, err := os.OpenFile(from, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if err != nil {
		return "", err
	}
	defer source.Close()
	// A child forked now would hold the file open for writing: https://go.dev/issue/22315.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	target, err := os.Create(to)
	if err != nil {
		return "", err
	}
	sum, mode := sha256.New(), fs.FileMode(0o644)
	if info.Mode()&0o111 != 0 {
		mode = 0o755
	}
	_, err = io.Copy(io.MultiWriter(target, sum), source)
	return fmt.Sprintf("%o %x", mode, sum.Sum(nil)), cmp.Or(err, target.Chmod(mode), target.Close(), os.Chtimes(to, time.Time{}, info.ModTime()))
}
