package clientconfig

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

var (
	userLevelFile = regexp.MustCompile(`(?i)/(\.claude\.json|claude_desktop_config\.json|\.codeium/.*|User/(profiles/[^/]+/)?(mcp|settings)\.json)$`)
	clientFolder  = regexp.MustCompile(`(?i)^\.(vscode|cursor|claude)$`)

	reference   = regexp.MustCompile(`\$\{([^{}]*)\}`)
	withDefault = regexp.MustCompile(`\$\{(?:env:)?\w+:-([^{}]*)\}`)
	// folderVariable matches the variables that may be read to find a program or a working folder.
	folderVariable = regexp.MustCompile(`^(?:env:)?((?:\w+_)?(?:HOME|DIR|ROOT|BIN|PREFIX)|USERPROFILE|(?:LOCAL)?APPDATA|GOPATH|GOBIN|GOROOT|VIRTUAL_ENV)$`)
	projectName    = regexp.MustCompile(`^(workspaceFolder(:.*)?|workspaceRoot|cwd|(env:)?(PWD|CLAUDE_PROJECT_DIR))$`)
	windowsPath    = regexp.MustCompile(`^[A-Za-z]:[\\/]`)

	errNoProject = errors.New("it refers to a project folder that this file does not have; write the full path")
)

// place holds the folders that an entry's paths may refer to.
type place struct {
	home, project string
	// named has the folders of a workspace with several.
	named map[string]string
}

func placeOf(path string, root node) place {
	// With no home, what refers to it is replaced.
	home, _ := os.UserHomeDir()
	at, dir := place{home: home, named: map[string]string{}}, filepath.Dir(path)
	if userLevelFile.MatchString(path) {
		return at
	}
	for _, folder := range root.get("folders").items() {
		if full := folder.field("path"); full != "" {
			if !filepath.IsAbs(full) {
				full = filepath.Join(dir, full)
			}
			at.project = cmp.Or(at.project, full)
			at.named[cmp.Or(folder.field("name"), filepath.Base(full))] = full
		}
	}
	if clientFolder.MatchString(filepath.Base(dir)) {
		dir = filepath.Dir(dir)
	}
	if at.project == "" && dir != filepath.Clean(home) {
		at.project = dir
	}
	return at
}

// expand fills in the defaults, and the folders that a client knows without its environment.
func (p place) expand(text string) (_ string, err error) {
	text = withDefault.ReplaceAllString(text, "$1")
	if p.home != "" && (text == "~" || strings.HasPrefix(text, "~/")) {
		text = p.home + text[1:]
	}
	text = reference.ReplaceAllStringFunc(text, func(whole string) string {
		name := whole[2 : len(whole)-1]
		folder := p.project
		switch {
		case name == "/" || name == "pathSeparator":
			return "/"
		case name == "userHome":
			return cmp.Or(p.home, whole)
		case name == "workspaceFolderBasename" && folder != "":
			return filepath.Base(folder)
		case !projectName.MatchString(name):
			return whole
		}
		if label, ok := strings.CutPrefix(name, "workspaceFolder:"); ok && label != filepath.Base(folder) {
			folder = p.named[label]
		}
		if folder == "" {
			err = errNoProject
		}
		return cmp.Or(folder, whole)
	})
	return text, err
}

// hostPath also reads the caller's folder variables, so it is only for a path that is opened on the host.
func (p place) hostPath(text string) (string, error) {
	text, err := p.expand(text)
	return reference.ReplaceAllStringFunc(text, func(whole string) string {
		if name := folderVariable.FindStringSubmatch(whole[2 : len(whole)-1]); name != nil && filepath.IsAbs(os.Getenv(name[1])) {
			return os.Getenv(name[1])
		}
		return whole
	}), err
}

// locate makes a host path absolute, from the project.
func (p place) locate(text string) (string, error) {
	path, err := p.hostPath(text)
	if err != nil {
		return "", err
	}
	if !filepath.IsAbs(path) && !windowsPath.MatchString(path) && !reference.MatchString(path) {
		if p.project == "" {
			return "", errNoProject
		}
		path = filepath.Join(p.project, path)
	}
	if !filepath.IsAbs(path) || !isPlainPath("", path) {
		return "", errors.New("it is no path on this machine; write the full path")
	}
	return filepath.Clean(path), nil
}
