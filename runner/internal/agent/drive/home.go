package drive

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Walk lists everything below dir but folders, sorted, and the folders that it could not list. It follows no link.
func Walk(dir string) (files, closed []string) {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			closed = append(closed, path)
		case !entry.IsDir():
			files = append(files, path)
		}
		return nil
	})
	return files, closed
}

// InHome reports whether path lies in the session's home once links are resolved. It need not exist.
func (s *Session) InHome(path string) bool {
	return filepath.IsAbs(path) && strings.HasPrefix(resolve(path)+"/", resolve(s.Home)+"/")
}

func resolve(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(resolve(parent), filepath.Base(path))
	}
	return path
}

var cacheFolder = regexp.MustCompile(`(?i)/(\.?caches?|http-?cache)/`)

// StoreFiles lists the regular files in the session's home, apart from caches: those hold replies as they came, whatever was made of them.
func (s *Session) StoreFiles() []string {
	files, _ := Walk(s.Home)
	return slices.DeleteFunc(files, func(path string) bool {
		info, err := os.Lstat(path)
		return err != nil || !info.Mode().IsRegular() || cacheFolder.MatchString(strings.TrimPrefix(path, s.Home))
	})
}
