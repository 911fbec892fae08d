package checkout

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"msp-verify/internal/git"
	"msp-verify/runner/internal/subject/profile"
)

// generatedModule finds what the generator wrote in dir/cli, or else in dir itself. A folder with an installer has none, since it ships.
func generatedModule(dir string) (moduleDir string, found bool) {
	if moduleDir = filepath.Join(dir, moduleFolder); !isFolder(moduleDir) {
		moduleDir = dir
	}
	has := func(name string) bool { return exists(filepath.Join(moduleDir, name)) }
	return moduleDir, has("go.mod") && (has(pressFile) || has(catalogueFile)) && !exists(filepath.Join(dir, installerFile))
}

// holdsOnlyModule tells a folder that was never packaged from one that has lost its manifest.
func holdsOnlyModule(dir string) bool {
	entries, err := os.ReadDir(dir)
	return err == nil && !slices.ContainsFunc(entries, func(e os.DirEntry) bool {
		return e.Name() != moduleFolder && e.Name() != profile.FileName && !strings.HasPrefix(e.Name(), ".")
	})
}

// layOut says where the files of the connector in dir are. One that the registry lists, or that has a
// manifest for its users, owes an installer: else losing that file would turn an ERROR into a SKIP.
func layOut(dir string, listed bool) *Connector {
	c := packaged(dir)
	moduleDir, found := generatedModule(dir)
	if !found || moduleDir != dir && (exists(filepath.Join(dir, manifestFile)) || listed && !holdsOnlyModule(dir)) {
		return c
	}
	if c.ModuleDir, c.fresh = moduleDir, true; !listed {
		c.Installer = ""
	}
	return c
}

// unlistedFolders names the folders in skills/ that no entry of the registry stands for.
func (c *Checkout) unlistedFolders() (names []string) {
	listed := map[string]bool{}
	for slug := range c.registry.Skills {
		listed[c.dir(slug)] = true
	}
	folders, _ := os.ReadDir(filepath.Join(c.Root, skillsFolder)) // without it, every entry is incomplete
	for _, folder := range folders {
		if !listed[filepath.Join(c.Root, skillsFolder, folder.Name())] {
			names = append(names, folder.Name())
		}
	}
	return names
}

// addGenerated makes a connector of each generated folder that has no entry yet.
func (c *Checkout) addGenerated() {
	for _, name := range c.unlistedFolders() {
		_, taken := c.registry.Skills[name]
		if _, found := generatedModule(c.dir(name)); found && !taken && profile.CheckName("slug", name) == nil {
			c.registry.Skills[name] = registryEntry{unlisted: true}
		}
	}
}

// leftOut says why a Go module in skills/name is no connector. It is empty for any other folder.
func (c *Checkout) leftOut(name string) string {
	dir := filepath.Join(c.Root, skillsFolder, name)
	cure := "add an entry"
	switch {
	case exists(filepath.Join(dir, moduleFolder, "go.mod")):
	case exists(filepath.Join(dir, "go.mod")):
		cure = "move the module to its " + moduleFolder + " folder, and add an entry"
	default:
		return ""
	}
	return fmt.Sprintf("skills/%s is not verified, since %s does not list it; %s", name, registryFile, cure)
}

// uncommitted reports whether the connector has no entry, and git does not track it. No tracked file then shows that it is there.
func (c *Checkout) uncommitted(ctx context.Context, slug string) bool {
	if !c.registry.Skills[slug].unlisted {
		return false
	}
	files, err := git.Repo{Dir: c.Root}.Fields(ctx, "--literal-pathspecs", "ls-files", "-z", "--", filepath.Join(skillsFolder, slug))
	return err != nil || len(files) == 0
}
