package interpreter

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"msp-verify/internal/pick"
	"msp-verify/internal/proc"
	"msp-verify/internal/term"
)

// manager is a version manager, such as pyenv. Each answers `which NAME`.
type manager struct {
	// shim is the file that names it.
	shim, program string
	env           []string
}

var shimLine = regexp.MustCompile(`(?m)^exec (?:"((?:[^"\n]*/)?(?:pyenv|nodenv|rbenv|asdf))"|((?:\S*/)?asdf)) exec `)

// managerOf tells whether path, which leads to file, is a shim.
func managerOf(path, file string, head []byte) (manager, bool) {
	switch name := filepath.Base(file); {
	case name == "volta-shim":
		return manager{path, filepath.Join(filepath.Dir(file), "volta"), nil}, true
	case name == "mise" && filepath.Base(path) != name:
		return manager{path, file, []string{"MISE_NO_ENV=1", "MISE_NO_HOOKS=1", "MISE_AUTO_INSTALL=0"}}, true
	}
	line := shimLine.FindSubmatch(head)
	if line == nil || filepath.Base(filepath.Dir(file)) != "shims" {
		return manager{}, false
	}
	m := manager{shim: file, program: cmp.Or(string(line[1]), string(line[2]))}
	if name := filepath.Base(m.program); name != "asdf" {
		m.env = []string{strings.ToUpper(name) + "_ROOT=" + filepath.Dir(filepath.Dir(file))}
	}
	return m, true
}

// which asks for the program that the shim would start in workDir.
func (m manager) which(ctx context.Context, name, workDir string) (string, error) {
	program, err := locate(m.program, workDir)
	if err != nil {
		return "", fmt.Errorf("%s is a shim, but %w", m.shim, err)
	}
	if !outside(m.shim, workDir) || !outside(program, workDir) {
		return "", fmt.Errorf("the shim %s or its manager is in the working folder, whose code runs only in a sandbox; give the path of the real %s", m.shim, name)
	}
	// Managers are scripts that start what they find on PATH.
	path := pick.Only(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool { return outside(dir, workDir) })
	env := append(os.Environ(), "PWD="+workDir, "PATH="+cmp.Or(strings.Join(path, ":"), "/usr/bin:/bin"))
	result, err := proc.Run(ctx, proc.Spec{Argv: []string{program, "which", name}, Dir: workDir, Env: append(env, m.env...), Timeout: time.Minute})
	if err != nil {
		return "", err
	}
	chosen := strings.TrimSpace(string(result.Stdout))
	if !result.OK() || !filepath.IsAbs(chosen) {
		return "", fmt.Errorf("%s has no %s for %s (%s); install the version that the folder asks for, or give the path of another",
			filepath.Base(program), name, workDir, term.Line(term.Cut(strings.TrimSpace(string(result.Stderr)), 300)))
	}
	return chosen, nil
}

// outside says that path exists, and that nothing in workDir decides where it leads.
func outside(path, workDir string) bool {
	end, links, err := resolve(path)
	for link := range links {
		if within(link, workDir) {
			return false
		}
	}
	return filepath.IsAbs(path) && err == nil && !within(end, workDir)
}
