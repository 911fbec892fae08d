package build

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/mod/modfile"
)

// module is a module's sources at one moment, with the local modules that it replaces others by.
type module struct {
	snapshot
	dir, skip, dependencies string
}

func readGoMod(moduleDir string) (dir string, goMod []byte, err error) {
	if dir, err = filepath.Abs(moduleDir); err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err == nil {
		goMod, err = os.ReadFile(filepath.Join(dir, "go.mod"))
	}
	if errors.Is(err, fs.ErrNotExist) {
		err = &ConnectorError{Program: moduleDir, Cause: "it has no go.mod", Cure: "restore the file, or name the folder that holds it"}
	}
	return dir, goMod, err
}

// readModule hashes a module, leaving out the folder skip.
func readModule(ctx context.Context, moduleDir, skip string) (*module, error) {
	dir, goMod, err := readGoMod(moduleDir)
	if err != nil {
		return nil, err
	}
	goSum, _ := os.ReadFile(filepath.Join(dir, "go.sum")) // a module without dependencies has none
	m := &module{dir: dir, skip: skip, dependencies: keyOf(goSum)}
	file, err := modfile.Parse("go.mod", goMod, nil)
	if err != nil {
		// A newer Go may accept it, but its replacements are unknown, so nothing may match it.
		m.content = uniqueKey()
		return m, nil //nolint:nilerr // the go command is the judge of go.mod
	}
	// These lines may choose another toolchain, which shares no compiled package with the installed one.
	if file.Go != nil {
		m.dependencies = keyOf(m.dependencies, file.Go.Version)
	}
	if file.Toolchain != nil {
		m.dependencies = keyOf(m.dependencies, file.Toolchain.Name)
	}
	roots := []string{dir}
	for _, replace := range file.Replace {
		if path := replace.New.Path; filepath.IsAbs(path) {
			roots = append(roots, path)
		} else if replace.New.Version == "" {
			roots = append(roots, filepath.Join(dir, path))
		}
	}
	if m.snapshot, err = takeSnapshot(ctx, roots, skip); err != nil {
		return nil, fmt.Errorf("hash the sources in %s: %w", dir, err)
	}
	return m, nil
}

// unchanged also notices an edit that was undone, which the compiler may have read.
func (m *module) unchanged(ctx context.Context) bool {
	now, err := readModule(ctx, m.dir, m.skip)
	return err == nil && now.snapshot == m.snapshot
}
