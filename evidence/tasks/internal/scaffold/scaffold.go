// Package scaffold sets a repository up for tasks. It never replaces a file.
package scaffold

import (
	"embed"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"msp-verify/evidence/tasks/internal/policy"
	"msp-verify/evidence/tasks/internal/store"
	"msp-verify/internal/atomicfile"
)

// Where things go, relative to a project's root.
const (
	Specs  = store.Dir + "/specs"
	Script = "init.sh"
)

//go:embed files
var files embed.FS

// Setup lists root-relative paths.
type Setup struct {
	Written []string `json:"written"`
	Kept    []string `json:"kept"`
}

// Install makes the folders, the default policies and the start-up script.
// With claude, it also installs the skill, registers the MCP server and denies the agent a person's commands.
func Install(root string, claude bool) (Setup, error) {
	s := Setup{[]string{}, []string{}}
	// First, since a settings file that cannot be edited should stop it early.
	if claude {
		if err := s.installClaude(root); err != nil {
			return s, err
		}
	}
	for _, folder := range store.Local {
		if _, err := store.Ensure(root, folder); err != nil {
			return s, err
		}
	}
	policies, err := files.ReadDir("files/policies")
	problems := []error{err, os.MkdirAll(filepath.Join(root, Specs), 0o755)}
	for _, entry := range policies {
		problems = append(problems, s.place(root, path.Join(policy.Dir, entry.Name()), "policies/"+entry.Name(), 0o644))
	}
	problems = append(problems, s.place(root, Script, Script, 0o755))
	return s, errors.Join(problems...)
}

func (s *Setup) place(root, target, template string, mode fs.FileMode) error {
	full := filepath.Join(root, target)
	if _, err := os.Lstat(full); !errors.Is(err, fs.ErrNotExist) {
		s.note(target, false)
		return err
	}
	text, err := files.ReadFile("files/" + template)
	if err != nil {
		return err
	}
	s.note(target, true)
	return atomicfile.Write(full, text, mode)
}

func (s *Setup) note(target string, written bool) {
	if written {
		s.Written = append(s.Written, target)
	} else {
		s.Kept = append(s.Kept, target)
	}
}
