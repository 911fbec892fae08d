package checkout

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"msp-verify/evidence"
	"msp-verify/internal/apispec"
	"msp-verify/internal/textfile"
	"msp-verify/runner/internal/subject"
	"msp-verify/runner/internal/subject/profile"
)

const (
	skillsFolder  = "skills"
	moduleFolder  = "cli"
	installerFile = "install.sh"
	manifestFile  = "manifest.json"
	pressFile     = ".printing-press.json"
	catalogueFile = "tools-manifest.json"
)

// Connector is a connector and the places of its files. Paths are absolute.
type Connector struct {
	Slug, Version string
	// PressVersion is X.Y.Z or "unknown".
	PressVersion string
	// Owner and Repo are where the installer looks for releases.
	Owner, Repo string
	// CLI and MCP are the binaries' names.
	CLI, MCP string
	// CLIPathVar, when set, must hold the CLI's path for the server to find it.
	CLIPathVar string
	Names      evidence.EnvNames
	Variables  []subject.Variable
	// Kit says that it has the credential kit, which sends credentials over https only.
	Kit       bool
	CACertVar string
	Catalogue []subject.Endpoint
	// VendorURL and FixedHeaders are the catalogue's, and Spec is the file that verify.yaml names.
	VendorURL, Spec string
	FixedHeaders    []apispec.Setting
	Profile         subject.Profile

	Dir, ModuleDir string
	// Module is the module path in go.mod.
	Module string
	// CLIPackage and MCPPackage are relative to ModuleDir, as in ./cmd/x.
	CLIPackage, MCPPackage string
	// SoughtCLI is set when the server looks for its CLI under this name and not under the one it ships as.
	SoughtCLI string
	// Installer is empty only for a freshly generated folder that no registry lists. The file may be missing.
	Installer string
	// Inputs are the existing files, besides the module's source, that a verdict depends on.
	Inputs []string
	// Notes tell how the connector was read, and belong in its verdict.
	Notes []string

	// fresh says that it is as the generator wrote it: its manifest lies beside go.mod, and its programs keep their names.
	fresh bool
}

// read completes a connector of which the folders, and perhaps some names, are known.
// The source supplies what the manifest leaves out.
func (c *Connector) read() error {
	var m manifest
	if err := c.readManifest(&m); err != nil {
		return err
	}
	if err := c.readModule(); err != nil {
		return err
	}
	var press pressRecord
	if err := c.readJSON(filepath.Join(c.ModuleDir, pressFile), &press); err != nil {
		return err
	}
	if err := c.chooseCommands(m, press); err != nil {
		return err
	}
	version := cmp.Or(m.Version, c.Version)
	if c.fresh {
		version = cmp.Or(c.Version, m.Version) // the generator's is a placeholder
	}
	c.Version, c.PressVersion = cmp.Or(version, "0.0.0"), m.pressVersion(press)
	c.deriveNames(m, press)
	if err := c.checkNames(); err != nil {
		return fmt.Errorf("%s: %w", c.Dir, err)
	}
	facts, err := scanSource(c.ModuleDir)
	if err != nil {
		return err
	}
	c.Kit = isFolder(filepath.Join(c.ModuleDir, "internal", "credkit"))
	c.CACertVar, c.CLIPathVar = facts.caCertVar, facts.cliPathVar
	if folder := path.Base(c.CLIPackage); facts.seeksCLIAs(folder) && !facts.seeksCLIAs(c.CLI) {
		c.SoughtCLI = folder
	}
	declared, err := c.declared(m)
	if err != nil {
		return err
	}
	settings := c.withURLs(declared, facts.urlVars)
	if err := c.wire(settings, facts); err != nil {
		return fmt.Errorf("%s: %w", c.Dir, err)
	}
	if err := c.readCatalogue(); err != nil {
		return err
	}
	if c.Installer != "" {
		if _, err := c.input(c.Installer); err != nil {
			return err
		}
	}
	if err := c.readProfile(settings); err != nil {
		return err
	}
	if m.absent {
		c.noteUnlisted()
	}
	return nil
}

// deriveNames fills in what a registry would have said.
func (c *Connector) deriveNames(m manifest, press pressRecord) {
	cli, mcp := path.Base(c.CLIPackage), path.Base(c.MCPPackage)
	if c.fresh {
		c.CLI, c.MCP, c.Slug = cmp.Or(c.CLI, cli), cmp.Or(c.MCP, mcp), cmp.Or(c.Slug, press.APIName)
	}
	c.Slug = cmp.Or(c.Slug, stem(m.Name, "-mcp"), stem(cli, "-cli"), filepath.Base(c.Dir))
	c.CLI, c.MCP = cmp.Or(c.CLI, c.Slug+"-cli"), cmp.Or(c.MCP, c.Slug+"-mcp")
}

func (c *Connector) checkNames() error {
	if strings.EqualFold(c.CLI, c.MCP) {
		return fmt.Errorf("cli_binary and mcp_binary are both %q; give each its own name", c.CLI)
	}
	return cmp.Or(profile.CheckName("slug", c.Slug), profile.CheckName("version", c.Version), profile.CheckName("cli_binary", c.CLI), profile.CheckName("mcp_binary", c.MCP))
}

// input says whether an optional file is there, and if so lists it in Inputs.
func (c *Connector) input(path string) (bool, error) {
	if !exists(path) {
		return false, nil
	}
	// Reading a pipe or a device might never end.
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false, fmt.Errorf("%s is not a regular file, nor a link to one", path)
	}
	c.Inputs = append(c.Inputs, path)
	return true, nil
}

// readJSON leaves v alone when the file is absent.
func (c *Connector) readJSON(path string, v any) error {
	if found, err := c.input(path); !found {
		return err
	}
	return textfile.ReadEditedJSON(path, v)
}

func (c *Connector) cataloguePath() string {
	if path := filepath.Join(c.Dir, "press", catalogueFile); c.Dir != c.ModuleDir && exists(path) {
		return path
	}
	return filepath.Join(c.ModuleDir, catalogueFile)
}

func (c *Connector) readCatalogue() error {
	var catalogue struct {
		Tools   []subject.Endpoint `json:"tools"`
		BaseURL string             `json:"base_url"`
		Headers []apispec.Setting  `json:"required_headers"`
	}
	err := c.readJSON(c.cataloguePath(), &catalogue)
	c.VendorURL, c.FixedHeaders = catalogue.BaseURL, catalogue.Headers
	for _, endpoint := range catalogue.Tools {
		endpoint.Method = strings.ToUpper(endpoint.Method)
		c.Catalogue = append(c.Catalogue, endpoint)
	}
	return err
}
