package packages

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"msp-verify/internal/textfile"
)

const (
	lockFile = "package-lock.json"
	modules  = "node_modules/"
)

// lock is npm's account of a folder. Its keys are the packages' places.
type lock struct {
	Packages map[string]locked `json:"packages"`
}

type locked struct {
	// Name is given only where the place has another.
	Name             string            `json:"name"`
	Version          string            `json:"version"`
	Resolved         string            `json:"resolved"`
	Integrity        string            `json:"integrity"`
	Link             bool              `json:"link"`
	InBundle         bool              `json:"inBundle"`
	HasInstallScript bool              `json:"hasInstallScript"`
	Bin              map[string]string `json:"bin"`
}

// readLock refuses every package that is not a downloaded archive.
func readLock(dir string) (lock, error) {
	var l lock
	if err := textfile.ReadJSON(filepath.Join(dir, lockFile), &l); err != nil {
		return l, err
	}
	delete(l.Packages, "")
	for _, place := range slices.Backward(l.places()) {
		p := l.Packages[place]
		downloaded := p.Resolved == "" || strings.HasPrefix(p.Resolved, "https://") || strings.HasPrefix(p.Resolved, "http://")
		if p.Link || !downloaded || !strings.HasPrefix(place, modules) || !filepath.IsLocal(place) {
			return l, unsafeDependency("the dependency " + l.at(place).name)
		}
	}
	return l, nil
}

func (l lock) places() []string { return slices.Sorted(maps.Keys(l.Packages)) }

func (l lock) at(place string) installed {
	p, parts := l.Packages[place], strings.Split(place, modules)
	if p.InBundle {
		p.Integrity = "bundled" // the digest of the package around it covers it
	}
	return installed{cmp.Or(p.Name, parts[len(parts)-1]), p.Version, p.Integrity}
}

func (l lock) describe(r Request, dir string) (Fetched, error) {
	var all []installed
	var scripted []string
	for _, place := range l.places() {
		// The lock also lists what is for other platforms.
		if _, err := os.Stat(filepath.Join(dir, place)); err != nil {
			continue
		}
		if all = append(all, l.at(place)); l.Packages[place].HasInstallScript {
			scripted = append(scripted, l.at(place).name)
		}
	}
	main, program, err := l.choose(r)
	if err != nil {
		return Fetched{}, err
	}
	if !filepath.IsLocal(program) {
		return Fetched{}, fmt.Errorf("its program %q is outside the package; %s", program, installYourself)
	}
	fetched, err := describe(l.at(main), all)
	fetched.Program = program
	fetched.note("install scripts were not run for", scripted)
	return fetched, err
}

// choose finds the program as npx does, and the place of the package that was asked for it.
func (l lock) choose(r Request) (main, program string, err error) {
	first, name := modules+r.Name(), r.program
	bins := l.Packages[first].Bin
	if name == "" {
		name = path.Base(r.Name())
		if files := slices.Compact(slices.Sorted(maps.Values(bins))); len(files) == 1 {
			return first, path.Join(first, files[0]), nil
		}
	}
	for _, s := range r.wanted {
		if file, ok := l.Packages[modules+s.name].Bin[name]; ok {
			return modules + s.name, path.Join(modules+s.name, file), nil
		}
	}
	// A program that is asked for by name may be a dependency's.
	for _, place := range l.places() {
		if file, ok := l.Packages[place].Bin[name]; ok && r.program != "" && strings.Count(place, modules) == 1 {
			return first, path.Join(place, file), nil
		}
	}
	return "", "", noProgram(name, slices.Collect(maps.Keys(bins)), "npx --package "+r.Name()+" PROGRAM")
}
