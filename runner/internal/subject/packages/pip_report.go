package packages

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"msp-verify/internal/textfile"
)

// report is pip's account of what it installed.
type report struct {
	Install []struct {
		Direct   bool `json:"is_direct"`
		Download struct {
			URL     string `json:"url"`
			Archive struct {
				Hash   string            `json:"hash"`
				Hashes map[string]string `json:"hashes"`
			} `json:"archive_info"`
		} `json:"download_info"`
		Metadata struct{ Name, Version string } `json:"metadata"`
	} `json:"install"`
	Environment struct {
		Python string `json:"python_full_version"`
	} `json:"environment"`
}

func (p report) packages() ([]installed, error) {
	var all []installed
	for _, item := range p.Install {
		source, err := url.Parse(item.Download.URL)
		if err != nil || !strings.HasSuffix(source.Path, ".whl") || item.Direct && source.Scheme == "file" {
			return nil, unsafeDependency("the dependency " + item.Metadata.Name)
		}
		sum := strings.Replace(item.Download.Archive.Hash, "=", ":", 1)
		if sha256, ok := item.Download.Archive.Hashes["sha256"]; ok {
			sum = "sha256:" + sha256
		}
		all = append(all, installed{canonical(item.Metadata.Name), item.Metadata.Version, sum})
	}
	return all, nil
}

func (p report) describe(r Request, dir string) (Fetched, error) {
	all, err := p.packages()
	if err != nil {
		return Fetched{}, err
	}
	main := slices.IndexFunc(all, func(p installed) bool { return p.name == canonical(r.Name()) })
	if main < 0 {
		return Fetched{}, errors.New("pip did not install it; check pip's settings")
	}
	fetched, err := describe(all[main], all)
	if err != nil {
		return Fetched{}, err
	}
	fetched.ImportPath = site
	if fetched.Program, err = r.chooseScript(dir); err != nil {
		return Fetched{}, err
	}
	hooks, _ := fs.Glob(os.DirFS(filepath.Join(dir, site)), "*.pth") // the pattern is sound
	fetched.note("Python does not read these start-up files here:", hooks)
	if have := p.Environment.Python; r.pythonVersion != "" && !strings.HasPrefix(have+".", strings.TrimPrefix(r.pythonVersion, "python")+".") {
		fetched.Notes = append(fetched.Notes, fmt.Sprintf("the command asks for Python %q, but python3 is used, which is %s", r.pythonVersion, have))
	}
	return fetched, nil
}

// chooseScript finds the program as uvx does: by its name, whichever package has it.
func (r Request) chooseScript(dir string) (string, error) {
	if info, err := os.Stat(filepath.Join(dir, site, "bin", r.program)); err == nil && !info.IsDir() {
		return path.Join(site, "bin", r.program), nil
	}
	has, err := scripts(filepath.Join(dir, site), r.Name())
	switch {
	case err != nil:
		return "", err
	case r.orSole && len(has) == 1 && r.program == r.Name():
		return path.Join(site, "bin", has[0]), nil
	}
	return "", noProgram(r.program, has, "uvx --from "+r.Name()+" PROGRAM")
}

var (
	recordedScript = regexp.MustCompile(`(?m)^(?:\.\./)+bin/([^/,\n]+),`)
	recordVersion  = regexp.MustCompile(`-[^-]+\.dist-info/RECORD$`)
)

// scripts lists the programs of one package, from its record of files.
func scripts(siteDir, name string) ([]string, error) {
	records, _ := fs.Glob(os.DirFS(siteDir), "*.dist-info/RECORD") // the pattern is sound
	var names []string
	for _, record := range records {
		if owner := recordVersion.ReplaceAllString(record, ""); canonical(owner) != canonical(name) {
			continue
		}
		text, err := textfile.Read(filepath.Join(siteDir, record))
		if err != nil {
			return nil, err
		}
		for _, match := range recordedScript.FindAllSubmatch(text, -1) {
			names = append(names, string(match[1]))
		}
	}
	return names, nil
}
