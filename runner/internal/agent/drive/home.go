package drive

import (
	"io/fs"
	"path/filepath"
	"strings"
)

// Walk lists everything below dir but folders, sorted. It follows no link.
func Walk(dir string) []string {
	var paths []string
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			paths = append(paths, path)
		}
		return nil // what cannot be read is left out
	})
	return paths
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
