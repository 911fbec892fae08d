// Package checkout reads connectors from an msp-skills checkout or from a
// freshly generated folder. A pull request can edit every file that it reads,
// so each name is checked before it can reach a path, a flag or an environment.
package checkout

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// ErrNoCheckout says that no folder from the start upward has a registry.
var ErrNoCheckout = errors.New("no msp-skills checkout")

// Checkout is an msp-skills tree. It is safe for concurrent use.
type Checkout struct {
	// Root is absolute.
	Root     string
	registry registry
}

// Find opens the checkout that holds the folder start.
func Find(start string) (*Checkout, error) {
	start, err := folder(start)
	if err != nil {
		return nil, fmt.Errorf("%w: %w; pass the checkout's folder with --repo DIR", ErrNoCheckout, err)
	}
	for dir := start; ; dir = filepath.Dir(dir) {
		if path := filepath.Join(dir, registryFile); exists(path) {
			registry, err := readRegistry(path)
			if err != nil {
				return nil, err
			}
			c := &Checkout{dir, registry}
			c.addGenerated()
			return c, nil
		}
		if dir == filepath.Dir(dir) {
			return nil, fmt.Errorf("%w: neither %s nor a folder above it has %s; pass --repo DIR, "+
				"verify a generated folder with `msp-verify run --dir PATH`, or try `msp-verify demo`", ErrNoCheckout, start, registryFile)
		}
	}
}

// Slugs lists the connectors, sorted.
func (c *Checkout) Slugs() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(c.registry.Skills)), func(slug string) bool { return c.Check(slug) != nil })
}

// Incomplete says what is wrong with each entry or folder that should be a connector and is not.
func (c *Checkout) Incomplete() []string {
	var faults []string
	for _, slug := range slices.Sorted(maps.Keys(c.registry.Skills)) {
		if err := c.Check(slug); err != nil && !c.registry.Skills[slug].MarkdownOnly {
			faults = append(faults, err.Error())
		}
	}
	for _, name := range c.unlistedFolders() {
		if fault := c.leftOut(name); fault != "" {
			faults = append(faults, fault)
		}
	}
	return faults
}

// UnknownSlugError says that a slug names no connector.
type UnknownSlugError struct {
	Slug string
	// Reason gives the cause and the cure.
	Reason string
}

func (e *UnknownSlugError) Error() string {
	return fmt.Sprintf("%q is not a connector: %s", e.Slug, e.Reason)
}

// Check returns an *UnknownSlugError unless slug names a connector.
func (c *Checkout) Check(slug string) error {
	entry, listed := c.registry.Skills[slug]
	switch {
	case !listed && slices.Contains(c.unlistedFolders(), slug) && c.leftOut(slug) != "":
		return &UnknownSlugError{slug, c.leftOut(slug)}
	case !listed:
		return &UnknownSlugError{slug, registryFile + " does not list it; " + c.suggest(slug)}
	case entry.MarkdownOnly:
		return &UnknownSlugError{slug, "it is markdown-only, so it has no binaries to verify"}
	case !isFolder(c.describe(slug).ModuleDir):
		return &UnknownSlugError{slug, fmt.Sprintf("skills/%s has no cli folder; add it, or mark the entry markdown_only", entry.folder(slug))}
	}
	return nil
}

func (c *Checkout) suggest(slug string) string {
	slugs := c.Slugs()
	if len(slugs) == 0 {
		return "this checkout has no connectors"
	}
	typed := strings.ToLower(slug)
	distance := func(known string) int {
		// Half a name, such as "eset", is nearer to its connector than any other short slug is.
		if len(typed) > 2 && strings.Contains(known, typed) {
			return 1
		}
		return 2 * levenshtein.ComputeDistance(typed, known)
	}
	return fmt.Sprintf("did you mean %q?", slices.MinFunc(slugs, func(a, b string) int { return distance(a) - distance(b) }))
}

// Connector reads one connector.
func (c *Checkout) Connector(slug string) (*Connector, error) {
	if err := c.Check(slug); err != nil {
		return nil, err
	}
	connector := c.describe(slug)
	if err := connector.read(); err != nil {
		return nil, err
	}
	return connector, nil
}

// CatalogueSize is a quick measure of how much a connector offers: that file's bytes, or zero.
func (c *Checkout) CatalogueSize(slug string) int64 {
	info, err := os.Stat(c.describe(slug).cataloguePath())
	if err != nil {
		return 0
	}
	return info.Size()
}

func (c *Checkout) dir(slug string) string {
	return filepath.Join(c.Root, skillsFolder, c.registry.Skills[slug].folder(slug))
}

// folder returns the absolute path of a folder that exists.
func folder(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err == nil && !isFolder(path) {
		err = fmt.Errorf("%s is not a folder", path)
	}
	return path, err
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// exists counts a dangling link, so that reading it fails aloud.
func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
