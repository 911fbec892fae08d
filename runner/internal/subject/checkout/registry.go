package checkout

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"msp-verify/internal/textfile"
	"msp-verify/runner/internal/subject/profile"
)

const (
	registryFile = "tools/maintainer/skills.json"
	// The installer's own defaults.
	defaultOwner = "servosity"
	defaultRepo  = "msp-skills"
)

type registry struct {
	Owner  string                   `json:"owner"`
	Repo   string                   `json:"repo"`
	Skills map[string]registryEntry `json:"skills"`
}

type registryEntry struct {
	CLIBinary    string `json:"cli_binary"`
	MCPBinary    string `json:"mcp_binary"`
	SourceDir    string `json:"source_dir"`
	MarkdownOnly bool   `json:"markdown_only"`
	Version      string `json:"version"`

	// unlisted marks a generated folder, for which the file has no entry.
	unlisted bool
}

func (e registryEntry) folder(slug string) string { return cmp.Or(e.SourceDir, slug) }

// readRegistry checks the names that listing needs. The rest are checked with
// their connector, so that one bad entry does not stop the fleet.
func readRegistry(path string) (registry, error) {
	var r registry
	if err := textfile.ReadEditedJSON(path, &r); err != nil {
		return r, err
	}
	if r.Skills == nil {
		return r, fmt.Errorf(`%s has no "skills" object, which lists the connectors by slug`, path)
	}
	r.Owner, r.Repo = cmp.Or(r.Owner, defaultOwner), cmp.Or(r.Repo, defaultRepo)
	err := cmp.Or(profile.CheckName("owner", r.Owner), profile.CheckName("repo", r.Repo))
	for _, slug := range slices.Sorted(maps.Keys(r.Skills)) {
		err = cmp.Or(err, profile.CheckName("slug", slug), checkSourceDir(r.Skills[slug].folder(slug)))
	}
	if err != nil {
		return r, fmt.Errorf("%s: %w", path, err)
	}
	return r, nil
}

// describe gives what the registry knows of a connector.
func (c *Checkout) describe(slug string) *Connector {
	entry := c.registry.Skills[slug]
	connector := layOut(c.dir(slug), !entry.unlisted)
	connector.Slug, connector.Version = slug, entry.Version
	connector.Owner, connector.Repo = c.registry.Owner, c.registry.Repo
	connector.CLI, connector.MCP = entry.CLIBinary, entry.MCPBinary
	if entry.unlisted {
		connector.Notes = []string{registryFile + " does not list it, so it is verified as generated, with no installer"}
	}
	return connector
}

// packaged is a folder laid out like skills/<slug>.
func packaged(dir string) *Connector {
	return &Connector{Dir: dir, ModuleDir: filepath.Join(dir, moduleFolder), Installer: filepath.Join(dir, installerFile)}
}
