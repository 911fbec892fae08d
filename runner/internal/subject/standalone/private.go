package standalone

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"msp-verify/evidence"
	"msp-verify/internal/attest"
	"msp-verify/runner/internal/subject/clientconfig"
)

var (
	// privateName matches what holds history, evidence or real values, at any depth.
	privateName = regexp.MustCompile(`(?i)^(\.(git|hg|svn|vscode|cursor|claude|codex|gemini|windsurf|continue|roo|kiro|zed|idea|ssh|aws|gnupg|npmrc|pypirc|netrc|git-credentials|envrc|dev\.vars|claude\.json)` +
		`|\.env([._~-].*)?|.*\.(env|code-workspace)|\.?mcp\.jsonc?|claude_desktop_config\.json|` + runFolder + `|` + regexp.QuoteMeta(evidence.DefaultRoot) + `)$`)
	// A client's configuration may be saved under any such name, but not as the server's own description or among its dependencies.
	jsonName     = regexp.MustCompile(`(?i)\.json[c5]?($|[.~_-])`)
	serversOwn   = regexp.MustCompile(`/(package(-lock)?|manifest|server)\.json$`)
	dependencies = regexp.MustCompile(`/(node_modules|site-packages)/`)
)

// runFolder is how a run's evidence is named, under whichever root.
const runFolder = `\d{8}T\d{6}Z-\d+`

// privacy is what a copy leaves out. Files are compared as files, since one may have many names.
type privacy struct {
	omitted []fs.FileInfo
	// found are left out for what they hold, or for what names them, which the user may not expect.
	found []fs.FileInfo
}

func stat(paths ...string) (infos []fs.FileInfo) {
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			infos = append(infos, info)
		}
	}
	return infos
}

func among(infos []fs.FileInfo, info fs.FileInfo) bool {
	return slices.ContainsFunc(infos, func(other fs.FileInfo) bool { return os.SameFile(info, other) })
}

// hides reports whether an entry is private by its name. It also learns of the files that the entry makes private. name is its path from the folder.
func (p *privacy) hides(path, name string, info fs.FileInfo) bool {
	if !privateName.MatchString(info.Name()) && !among(p.omitted, info) {
		if jsonName.MatchString(info.Name()) && !serversOwn.MatchString(name) && !dependencies.MatchString(name) {
			p.learn(path)
		}
		// It may sign this run's evidence later.
		if attest.IsKeyFile(path, info) && !dependencies.MatchString(name) {
			p.found = append(p.found, info)
		}
		return false
	}
	if isEnvironment(path) { // one may be named .env
		return false
	}
	// A link with a private name leads to what is private.
	if info.Mode()&fs.ModeSymlink != 0 {
		p.found = append(p.found, stat(path)...)
	}
	p.learn(path)
	p.learn(filepath.Join(path, "mcp.json"))
	return true
}

// learn notes a client's configuration, and the files from which it takes real values.
func (p *privacy) learn(path string) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || !clientconfig.Resembles(path) {
		return
	}
	p.found = append(p.found, stat(path)...)
	entries, _ := clientconfig.Read(path) // a broken one is left out all the same
	for _, entry := range entries {
		p.found = append(p.found, stat(slices.Concat(entry.EnvFiles, entry.KeyFiles)...)...)
	}
}

// isEnvironment reports whether dir is one of Python's virtual ones.
func isEnvironment(dir string) bool { return len(stat(filepath.Join(dir, "pyvenv.cfg"))) > 0 }
