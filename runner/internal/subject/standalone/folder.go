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
	"os/user"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"

	"msp-verify/evidence"
	"msp-verify/internal/pick"
)

// The limits of a working folder.
const (
	maxFolderBytes = 2 << 30
	maxFolderFiles = 200_000
)

// private matches what holds history, evidence or real values, at any depth.
var private = regexp.MustCompile(`(?i)^(\.(git|hg|svn|vscode|cursor|claude|idea|ssh|aws|gnupg|npmrc|pypirc|netrc|git-credentials|envrc|dev\.vars|claude\.json)` +
	`|\.env([._-].*)?|.*\.(env|code-workspace)|\.?mcp\.jsonc?|claude_desktop_config\.json|` + regexp.QuoteMeta(evidence.DefaultRoot) + `)$`)

// CheckFolder refuses the home, and any folder that holds it.
func CheckFolder(folder string) error {
	homes := []string{os.Getenv("HOME")}
	if account, err := user.Current(); err == nil {
		homes = append(homes, account.HomeDir)
	}
	resolved, err := filepath.EvalSymlinks(folder)
	if err != nil {
		return err
	}
	for _, home := range homes {
		if home, err := filepath.EvalSymlinks(home); resolved == "/" || err == nil && Within(home, resolved) {
			return fmt.Errorf("the sandbox would be shown all of %s; run from the server's own folder", folder)
		}
	}
	return nil
}

// Within reports whether path is dir or lies below it.
func Within(path, dir string) bool {
	return strings.HasPrefix(path+"/", strings.TrimSuffix(dir, "/")+"/")
}

// CopyFolder makes the copy that a sandbox is shown, and hashes it. It leaves out what is private, the paths in omit, and all that is no file, folder or link.
func CopyFolder(ctx context.Context, from, to string, omit []string) (sum string, err error) {
	if from, err = filepath.EvalSymlinks(from); err != nil {
		return "", err
	}
	var omitted []fs.FileInfo
	for _, path := range omit {
		if info, err := os.Stat(path); err == nil {
			omitted = append(omitted, info)
		}
	}
	type entry struct {
		name string
		fs.FileInfo
	}
	var entries []entry
	var size int64
	err = filepath.Walk(from, func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		_, noEnvironment := os.Stat(filepath.Join(path, "pyvenv.cfg")) // one may be named .env
		if path != from && (private.MatchString(info.Name()) && noEnvironment != nil || slices.ContainsFunc(omitted, func(other fs.FileInfo) bool { return os.SameFile(info, other) })) {
			return map[bool]error{true: fs.SkipDir}[info.IsDir()]
		}
		if entries, size = append(entries, entry{path[len(from):], info}), size+info.Size(); len(entries) > maxFolderFiles || size > maxFolderBytes {
			return fmt.Errorf("%s holds more than %d files or %d GiB; run from a folder that has only the server", from, maxFolderFiles, maxFolderBytes>>30)
		}
		return ctx.Err()
	})
	all := sha256.New()
	for i := 0; i < len(entries) && err == nil; i++ {
		e := entries[i]
		var content string
		content, err = copyEntry(from+e.name, to+e.name, e)
		fmt.Fprintf(all, "%q %q\n", e.name, content)
		err = cmp.Or(err, ctx.Err())
	}
	return hex.EncodeToString(all.Sum(nil)), err
}

// copyEntry says what the entry holds. The copy can be read by the sandbox's user, and keeps its time, by which Python trusts a compiled module.
func copyEntry(from, to string, info fs.FileInfo) (content string, err error) {
	switch {
	case info.IsDir():
		return "folder", cmp.Or(os.Mkdir(to, 0o755), os.Chmod(to, 0o755))
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := os.Readlink(from)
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

// ScriptFolder is the project of the script that a command names by its whole path, or nothing.
func ScriptFolder(command []string) string {
	for _, word := range pick.First(command, 4) {
		if info, err := os.Stat(word); err != nil || !filepath.IsAbs(word) || !info.Mode().IsRegular() || !scriptName.MatchString(word) {
			continue
		}
		for dir := filepath.Dir(word); CheckFolder(dir) == nil; dir = filepath.Dir(dir) {
			for _, name := range []string{"package.json", "pyproject.toml", "requirements.txt", "setup.py"} {
				if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
					return dir
				}
			}
		}
		if CheckFolder(filepath.Dir(word)) != nil {
			return word
		}
		return filepath.Dir(word)
	}
	return ""
}

var scriptName = regexp.MustCompile(`\.([cm]?[jt]s|py|rb|php|pl|sh|jar|dll)$`)
