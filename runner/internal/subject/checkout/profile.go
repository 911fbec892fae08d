package checkout

import (
	"errors"
	"fmt"
	"path/filepath"
	"reflect"

	"msp-verify/internal/textfile"
	"msp-verify/runner/internal/subject/profile"
)

func (c *Connector) readProfile(known settings) error {
	path := filepath.Join(c.Dir, profile.FileName)
	if c.fresh && !exists(path) {
		path = filepath.Join(c.ModuleDir, profile.FileName)
	}
	for _, dir := range []string{c.Dir, c.ModuleDir} {
		if err := profile.CheckStray(dir, path); err != nil {
			return err
		}
	}
	if found, err := c.input(path); !found {
		return err
	}
	text, err := textfile.Read(path)
	if err != nil {
		return err
	}
	return c.parseProfile(path, text, known)
}

func (c *Connector) parseProfile(path string, text []byte, known settings) error {
	f, err := profile.Parse(path, text)
	if err != nil {
		return err
	}
	if err := c.applyProfile(f, filepath.Dir(path), known); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func (c *Connector) applyProfile(f profile.File, dir string, known settings) (err error) {
	if !reflect.ValueOf(f.Server).IsZero() || !f.Arguments.IsZero() {
		return errors.New("name, command, args, image, bundle, mcp_config, vendor_hosts, read_only, http and arguments are for a standalone server, " +
			"which needs one of command, image, bundle and mcp_config; a generated connector takes none of them")
	}
	if c.Spec, err = profile.Local(dir, "spec", f.Spec); err != nil {
		return err
	}
	if c.Profile, err = f.Profile(c.Catalogue); err != nil {
		return err
	}
	return c.applyVariables(&f.Variables, known)
}
