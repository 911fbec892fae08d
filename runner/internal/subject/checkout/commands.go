package checkout

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"msp-verify/runner/internal/subject/profile"
)

// program is one of a connector's two, and what its files say of it.
type program struct {
	ending string
	// names are tried in order. Some may be empty.
	names []string
	// namedBy says where a maintainer can name it.
	namedBy string
}

// chooseCommands finds the two programs in cmd/.
func (c *Connector) chooseCommands(m manifest, press pressRecord) error {
	dir := filepath.Join(c.ModuleDir, "cmd")
	entries, err := os.ReadDir(dir)
	if err != nil {
		return fmt.Errorf("a connector needs a cmd folder that holds its two programs: %w", err)
	}
	mcpNamedBy := "server.entry_point in " + manifestFile
	if m.absent {
		mcpNamedBy = "mcp_binary in " + pressFile
	}
	mcp, err := program{
		ending:  "mcp",
		names:   []string{path.Base(m.Server.EntryPoint), path.Base(m.Server.MCPConfig.Command), m.Name, c.MCP, press.MCP, c.Slug + "-mcp"},
		namedBy: mcpNamedBy,
	}.folder(dir, entries)
	if err != nil {
		return err
	}
	cliNamedBy := "cli_binary in " + registryFile
	if c.Slug == "" {
		cliNamedBy = "cli_name in " + pressFile
	}
	cli, err := program{
		ending:  "cli",
		names:   []string{c.CLI, press.CLI, strings.TrimSuffix(mcp, "mcp") + "cli", c.Slug + "-cli"},
		namedBy: cliNamedBy,
	}.folder(dir, entries)
	if err != nil {
		return err
	}
	c.CLIPackage, c.MCPPackage = "./cmd/"+cli, "./cmd/"+mcp
	return nil
}

func (p program) folder(dir string, entries []os.DirEntry) (string, error) {
	var folders []string
	for _, entry := range entries {
		if entry.IsDir() && strings.HasSuffix(entry.Name(), p.ending) {
			folders = append(folders, entry.Name())
		}
	}
	if len(folders) == 0 {
		return "", fmt.Errorf("%s has no folder whose name ends in %q; a connector needs both a CLI and an MCP server", dir, p.ending)
	}
	name, decided := p.choose(folders)
	if !decided {
		return "", fmt.Errorf("%s has the folders %q, and nothing says which one is the connector's; name it as %s", dir, folders, p.namedBy)
	}
	if err := profile.CheckName("folder", name); err != nil {
		return "", fmt.Errorf("%s: %w", dir, err)
	}
	if strings.Contains(name, "...") {
		return "", fmt.Errorf("%s: Go reads folder %q as a pattern; rename it", dir, name)
	}
	return name, nil
}

func (p program) choose(folders []string) (folder string, decided bool) {
	if len(folders) == 1 {
		return folders[0], true
	}
	ending := "-" + p.ending
	for _, name := range p.names {
		name = strings.TrimSuffix(name, ".exe")
		spellings := []string{name}
		// A release drops the generator's -pp from the name, and seldom from the folder.
		if short := stem(name, ending); short != "" {
			spellings = append(spellings, short+"-pp"+ending, short+ending)
		}
		for _, spelling := range spellings {
			if slices.Contains(folders, spelling) {
				return spelling, true
			}
		}
	}
	return "", false
}

// stem gives x for both x-cli and x-pp-cli, and "" for a name without the ending.
func stem(name, ending string) string {
	if name, found := strings.CutSuffix(name, ending); found {
		return strings.TrimSuffix(name, "-pp")
	}
	return ""
}
