package interpreter

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"msp-verify/internal/pick"
	"msp-verify/internal/textfile"
)

const venvFile = "pyvenv.cfg"

var (
	pythonName   = regexp.MustCompile(`^(python|pypy)(\d(\.\d+t?)?)?[dm]?$`)
	minorVersion = regexp.MustCompile(`\d\.\d+t?`)
)

// venvOf gives the virtual environment whose Python is at path, if there is one.
func venvOf(path string) string {
	if dir := filepath.Dir(filepath.Dir(path)); pythonName.MatchString(filepath.Base(path)) && isFile(filepath.Join(dir, venvFile)) {
		return dir
	}
	return ""
}

// showVenv shows an environment and its base. file is where its Python leads.
func (f *finder) showVenv(venv, file string) error {
	settings, err := readSettings(filepath.Join(venv, venvFile))
	if err != nil {
		return err
	}
	if within(f.workDir, venv) {
		// The whole of it would bring the project's .git and .env files.
		for _, part := range []string{venvFile, "bin", "lib", "lib64"} {
			if end, _, err := resolve(filepath.Join(venv, part)); err == nil && within(end, venv) {
				f.showFolder(filepath.Join(venv, part))
			}
		}
	} else {
		f.showFolder(venv)
	}

	// Python looks for its library from home, by that very path. Where the
	// environment has a copy of the binary, nothing else names the base.
	version := minorVersion.FindString(cmp.Or(settings["version"], settings["version_info"]))
	for _, name := range []string{"python" + version, "python3", "python"} {
		base := settings["home"] + "/" + name
		if end, _, err := resolve(base); err == nil && filepath.IsAbs(settings["home"]) && isBinary(end) && (end == file || within(file, venv)) {
			f.showBinary(base)
			file = end
			break
		}
	}
	if within(file, venv) {
		return fmt.Errorf("the Python that %s was made from is gone; make the environment again", venv)
	}
	return f.showPython(file)
}

func readSettings(path string) (map[string]string, error) {
	text, err := textfile.Read(path)
	settings := map[string]string{}
	for line := range strings.Lines(string(text)) {
		key, value, _ := strings.Cut(line, "=")
		settings[strings.ToLower(strings.TrimSpace(key))] = strings.TrimSpace(value)
	}
	return settings, err
}

// showPython shows the library of the Python whose binary is file.
func (f *finder) showPython(file string) error {
	prefix := filepath.Dir(filepath.Dir(file))
	name, err := libraryName(prefix, file)
	if err != nil {
		return err
	}
	for _, lib := range []string{"lib", "lib64"} {
		dir := filepath.Join(prefix, lib, name)
		// Homebrew's site-packages is a link to a folder that outlasts an upgrade.
		for _, part := range []string{dir, dir + "/lib-dynload", dir + "/site-packages"} {
			if end, _, err := resolve(part); err == nil && filepath.Base(end) == filepath.Base(part) {
				f.showFolder(part)
			}
		}
		// What pip installs for the system's Python goes to /usr/local.
		if prefix == "/usr" {
			for _, packages := range []string{"dist-packages", "site-packages"} {
				local := filepath.Join("/usr/local", lib, name, packages)
				if entries, _ := os.ReadDir(local); len(entries) > 0 {
					f.showFolder(local)
				}
			}
		}
	}
	return nil
}

// libraryName finds the folder of the standard library as Python does, by its os.py.
func libraryName(prefix, file string) (string, error) {
	marks, _ := fs.Glob(os.DirFS(prefix), "lib*/py*/os.py") // the pattern is sound
	version := minorVersion.FindString(filepath.Base(file))
	var name string
	for _, mark := range pick.Only(marks, func(mark string) bool { return strings.HasSuffix(filepath.Dir(mark), version) }) {
		found := filepath.Base(filepath.Dir(mark))
		if name != "" && name != found {
			return "", fmt.Errorf("%s could belong to %s or %s; give the program whose name has the version", file, name, found)
		}
		name = found
	}
	if name == "" {
		return "", fmt.Errorf("%s has no standard library in %s; give the path of a whole installation's Python", file, filepath.Join(prefix, "lib"))
	}
	return name, nil
}
