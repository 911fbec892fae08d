package checkout

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
)

// OpenDir reads a freshly generated folder, or one laid out like skills/<slug>.
func OpenDir(path string) (*Connector, error) {
	dir, err := folder(path)
	if err != nil {
		return nil, fmt.Errorf("%w; --dir takes the folder that the generator wrote", err)
	}
	c, err := describeDir(dir)
	if err != nil {
		return nil, err
	}
	c.Owner, c.Repo = cmp.Or(c.Owner, defaultOwner), cmp.Or(c.Repo, defaultRepo)
	if err := c.read(); err != nil {
		return nil, err
	}
	if err := c.CheckAddress(); err != nil {
		return nil, err
	}
	return c, nil
}

func describeDir(dir string) (*Connector, error) {
	if exists(filepath.Join(dir, "go.mod")) {
		return &Connector{Dir: dir, ModuleDir: dir, fresh: true}, nil
	}
	if !exists(filepath.Join(dir, moduleFolder, "go.mod")) {
		return nil, fmt.Errorf("%s holds neither go.mod nor cli/go.mod; --dir takes one connector's folder, and --repo a whole checkout", dir)
	}
	// A registry above the folder knows the names that its installer expects.
	checkout, err := Find(dir)
	if errors.Is(err, ErrNoCheckout) {
		return packaged(dir), nil
	}
	if err != nil {
		return nil, err
	}
	for _, slug := range checkout.Slugs() {
		if checkout.dir(slug) == dir {
			return checkout.describe(slug), nil
		}
	}
	return packaged(dir), nil
}
