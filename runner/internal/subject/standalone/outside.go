package standalone

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"msp-verify/internal/progname"
	"msp-verify/runner/internal/limit"
	"msp-verify/runner/internal/subject/profile"
)

// Resolved is a path with no links, or as it is when it leads nowhere.
func Resolved(path string) string {
	if end, err := filepath.EvalSymlinks(path); err == nil && path != "" {
		return end
	}
	return path
}

// from gives the whole path of a word that names a file in dir.
func from(dir, word string) string {
	if filepath.IsAbs(word) {
		return filepath.Clean(word)
	}
	return filepath.Join(dir, word)
}

func inSystem(path string) bool {
	return slices.ContainsFunc(limit.System, func(dir string) bool { return Within(Resolved(path), dir) })
}

// isInstalled reports whether a binary is the system's, an interpreter with no environment of a user's, or what its name gives on PATH.
func isInstalled(binary string) bool {
	bin := Resolved(filepath.Dir(binary))
	if onPath, err := exec.LookPath(filepath.Base(binary)); err == nil && Resolved(filepath.Dir(onPath)) == bin {
		return true
	}
	return !isEnvironment(filepath.Dir(bin)) && (inSystem(binary) || progname.Interpreter(Resolved(binary)))
}

// CheckProgram keeps a verify.yaml or a bundle from showing the sandbox a user's other programs.
// argv is what starts program, and own are the server's folders.
func CheckProgram(program string, argv, own []string) error {
	isOwn := func(path string) bool {
		return slices.ContainsFunc(own, func(dir string) bool { return dir != "" && Within(path, dir) })
	}
	byName := !strings.Contains(program, "/")
	for i, path := range argv {
		_, missing := os.Stat(path)
		switch {
		case missing != nil || !filepath.IsAbs(path) || isOwn(Resolved(path)):
		case i == 0 && (byName || isInstalled(path) || isOwn(path) && progname.Interpreter(Resolved(path))):
		case i > 0 && inSystem(path):
		case i > 0 && byName && (strings.Contains(path, "/node_modules/") || filepath.Dir(path) == filepath.Dir(argv[0])): // a package's script
		default:
			return fmt.Errorf("%s leads to %s, which is neither the server's own nor an installed program; only a command line may name that", program, Resolved(path))
		}
	}
	return nil
}

// checkInside refuses what a verify.yaml in root may not name.
func (s *Server) checkInside(root string) error {
	paths := slices.Clone(s.envFiles)
	if s.Folder != "" {
		paths = append(paths, s.Folder)
	}
	for i, word := range slices.Concat(s.Command, s.Args) {
		path := from(s.Folder, word)
		isProgram := i == 0 && strings.Contains(word, "/")
		if s.Image != "" || len(stat(path)) == 0 || !isProgram && !scriptName.MatchString(word) {
			continue
		}
		// An environment's Python is a link to its base, and a bare name is looked up later.
		if isProgram && !isInstalled(path) {
			paths = append(paths, filepath.Dir(path))
		} else if !isProgram && !inSystem(path) {
			paths = append(paths, path)
		}
	}
	for _, path := range paths {
		if !Within(Resolved(path), root) {
			return fmt.Errorf("%s lies outside %s, and %s may name only that folder's files and the programs on PATH", Resolved(path), root, profile.FileName)
		}
	}
	return nil
}
