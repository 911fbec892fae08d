package verify

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"msp-verify/runner/internal/adapter"
	"msp-verify/runner/internal/subject/standalone"
)

// checkUnseen refuses a subject with which the signing key would get into a sandbox. A copy of a
// folder lacks key files already, but a binary can embed one, a bundle pack one, and a mount show one.
func (k Keys) checkUnseen(p adapter.Prepared) error {
	if k.signing == nil {
		return nil
	}
	switch place, err := k.findIn(p); {
	case err != nil:
		return fmt.Errorf("check that no sandbox is shown the signing key: %w", err)
	case place != "":
		return fmt.Errorf("the sandbox would be shown the signing key, in %s; keep the key outside the server's files", place)
	}
	return nil
}

// findIn names the place, or none.
func (k Keys) findIn(p adapter.Prepared) (string, error) {
	if installer := p.Subject.Installer; installer != nil {
		if found, err := k.signing.In(bytes.NewReader(installer.Script)); found || err != nil {
			return "the installer", err
		}
	}
	for _, binary := range p.Binaries {
		if found, err := k.isIn(binary.Path); found || err != nil {
			return "the binary " + binary.Name, err
		}
	}
	for _, share := range p.Shares {
		// An installation is mounted as it is, and is too large to read for each run.
		holds := k.isNamed
		switch copied := p.Staged != "" && standalone.Within(realPath(share.Host), realPath(p.Staged)); {
		case copied:
			holds = k.isIn
		case k.liesIn(share.Host):
			return share.Inside, nil
		case !k.hasOtherNames():
			continue
		}
		if path, err := findFile(share.Host, holds); path != "" || err != nil {
			return share.Inside + strings.TrimPrefix(path, share.Host), err
		}
	}
	return "", nil
}

// findFile follows no link, since a box cannot follow one out of what it is shown.
func findFile(root string, wanted func(path string) (bool, error)) (found string, err error) {
	err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return nil //nolint:nilerr // what cannot be listed here cannot be listed in a box
		}
		if is, err := wanted(path); !is {
			return err
		}
		found = path
		return fs.SkipAll
	})
	return found, err
}

func (k Keys) liesIn(dir string) bool {
	return k.path != "" && standalone.Within(k.path, realPath(dir))
}

func (k Keys) isIn(path string) (bool, error) {
	file, err := os.Open(path)
	if err != nil {
		return false, err
	}
	defer file.Close()
	return k.signing.In(file)
}

func (k Keys) hasOtherNames() bool {
	var info syscall.Stat_t
	return syscall.Stat(k.path, &info) == nil && info.Nlink > 1
}

func (k Keys) isNamed(path string) (bool, error) {
	key, err := os.Stat(k.path)
	if err != nil {
		return false, err
	}
	file, err := os.Stat(path)
	return err == nil && os.SameFile(key, file), nil
}
