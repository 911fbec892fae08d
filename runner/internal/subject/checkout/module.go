package checkout

import (
	"fmt"
	"path/filepath"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"msp-verify/internal/textfile"
)

func (c *Connector) readModule() error {
	path := filepath.Join(c.ModuleDir, "go.mod")
	text, err := textfile.Read(path)
	if err != nil {
		return fmt.Errorf("a connector must be a Go module: %w", err)
	}
	// The module path becomes part of a linker flag.
	c.Module = modfile.ModulePath(text)
	if err := module.CheckImportPath(c.Module); err != nil {
		return fmt.Errorf("%s needs a valid module line: %w", path, err)
	}
	return nil
}

// replacedFolders lists the folders that a module takes in place of downloaded ones.
func replacedFolders(moduleDir string) ([]string, error) {
	path := filepath.Join(moduleDir, "go.mod")
	text, err := textfile.Read(path)
	if err != nil {
		return nil, err
	}
	file, err := modfile.Parse(path, text, nil)
	if err != nil {
		return nil, err
	}
	var folders []string
	for _, replace := range file.Replace {
		switch target := replace.New.Path; {
		case filepath.IsAbs(target):
			folders = append(folders, filepath.Clean(target))
		case modfile.IsDirectoryPath(target):
			folders = append(folders, filepath.Join(moduleDir, target))
		}
	}
	return folders, nil
}
