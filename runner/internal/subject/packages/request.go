// Package packages reads npx and uvx commands, and fetches their package into a
// folder with none of its code run, so that a sandbox can drive it offline.
package packages

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

const installYourself = "install it yourself, and give the command that starts it"

// Request is what a command asks a registry for.
type Request struct {
	python bool
	// wanted has the packages that may hold the program, and extra those that only stand beside them.
	wanted, extra []spec
	// program is empty when the package's own list decides.
	program string
	// orSole lets a package's only program stand for one that it lacks, as pipx does.
	orSole        bool
	args          []string
	registry      string
	pythonVersion string
}

// Name is the package's name, without a version.
func (r Request) Name() string {
	if len(r.wanted) == 0 {
		return ""
	}
	return r.wanted[0].name
}

func (r Request) specs() []string {
	var texts []string
	for _, s := range slices.Concat(r.wanted, r.extra) {
		texts = append(texts, s.text)
	}
	return texts
}

// spec names a package of a registry. Its text is in the installer's own syntax.
type spec struct{ name, text string }

var (
	npmSyntax    = regexp.MustCompile(`^((?:@\w[\w.~-]*/[\w.~-]+)|\w[\w.~-]*)(?:@([\w^~<>=*][\w.+^~<>=|* -]*)?)?$`)
	pythonSyntax = regexp.MustCompile(`^([A-Za-z0-9][\w.-]*) *(\[[\w., -]*\])? *(?:@(latest|v?\d[\w.+!*-]*)|([<>=!~][\w.+!*<>=~, -]+))?$`)
	// Installers take a name with such an end for a file.
	fileName   = regexp.MustCompile(`(?i)\.(tgz|tar|tar\.(gz|bz2|xz)|zip|whl)$`)
	separators = regexp.MustCompile(`[-_.]+`)
)

func npmSpec(text string) (spec, error) {
	parts := npmSyntax.FindStringSubmatch(text)
	if parts == nil || fileName.MatchString(text) {
		return spec{}, notInRegistry(text)
	}
	return spec{parts[1], text}, nil
}

func pythonSpec(text string) (spec, error) {
	parts := pythonSyntax.FindStringSubmatch(text)
	if parts == nil || fileName.MatchString(text) || fileName.MatchString(parts[1]) {
		return spec{}, notInRegistry(text)
	}
	name, extras, version, constraint := parts[1], parts[2], parts[3], parts[4]
	if version != "" && version != "latest" {
		constraint = "==" + version
	}
	return spec{name, name + extras + constraint}, nil
}

func notInRegistry(text string) error {
	return fmt.Errorf("%q is not the name and version of a package in a registry, and fetching from git, a URL or a path can run code; %s",
		withoutCredentials(text), installYourself)
}

// canonical is the form in which Python compares names.
func canonical(name string) string {
	return strings.ToLower(separators.ReplaceAllString(name, "-"))
}
