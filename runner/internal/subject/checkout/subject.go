package checkout

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"golang.org/x/mod/semver"

	"msp-verify/runner/internal/subject"
)

const (
	// originPress is the first press whose servers check the Origin header.
	originPress = "v4.34.2"
	// winRMSlug is the one connector of msp-skills whose vendor is a Windows host.
	winRMSlug = "windows-server"
	// ReleaseAPIVar aims an installer at another release server.
	ReleaseAPIVar = "MSP_SKILLS_API_BASE"
	// maxInstaller keeps a job within one message.
	maxInstaller = 1 << 20
)

// Subject describes the connector in neutral terms. What all connectors have in common by convention is spelt out here.
func (c *Connector) Subject() (subject.Subject, error) {
	s := subject.Subject{
		Slug: c.Slug, Version: c.Version, Server: c.MCP, Variables: c.Variables, HTTPSOnly: c.Kit, CACertVar: c.CACertVar,
		Folders:   []string{c.CLI, c.MCP, c.Slug + "-cli", c.Slug + "-pp-cli"},
		Catalogue: c.Catalogue, Profile: c.Profile,
		Capabilities: subject.Capabilities{
			Confirms: true, ReadOnly: &subject.Mode{Variables: map[string]string{c.Names.ReadOnly: "1"}},
			CLI: &subject.CLI{
				Name: c.CLI, PathVar: c.CLIPathVar, Describe: "agent-context", Doctor: "doctor", Sync: "sync",
				ShowSettings: []string{"auth status", "config show"}, JSONFlag: "--json", DryRunFlag: "--dry-run", YesFlag: "--yes", AllFlag: "--all",
			},
			HTTP: &subject.HTTP{
				TransportFlag: "--transport", AddressFlag: "--addr", Path: "/mcp", TokenVar: c.Names.HTTPToken,
				ChecksOrigin: semver.Compare("v"+c.PressVersion, originPress) >= 0, OriginsWord: "_MCP_HTTP_ALLOWED_ORIGINS",
			},
			Store: &subject.Store{
				OffVar: c.Names.NoLocalData, Purge: "local-data purge", PurgeFlag: "--yes", Fillers: []string{"workflow archive", "fleet-sync"},
				File: "data.db", ConfigFile: "config.toml", CredentialFiles: []string{"credentials.toml", "credentials.json", "credentials.yaml"},
			},
		},
	}
	if c.Slug == winRMSlug {
		s.WinRM = &subject.WinRM{
			UsernameVar: "WINDOWS_SERVER_USERNAME", PasswordVar: "WINDOWS_SERVER_PASSWORD", ConfigVar: "WINDOWS_SERVER_CONFIG", Tool: "volumes_list",
			Config: "[[servers]]\nname = \"verify\"\nhost = \"127.0.0.1\"\nport = %d\nauth = \"basic\"\ncert_sha256 = %q\n",
		}
	}
	if !c.hasAddress() {
		s.MissingAddress = c.Names.Prefix + baseURLEnding
	}
	if c.Installer == "" {
		return s, nil
	}
	script, err := c.InstallScript()
	s.Installer = &subject.Installer{Script: script, Owner: c.Owner, Repo: c.Repo, APIVar: ReleaseAPIVar, NamedIn: registryFile, SaysImmutable: "(sealed)"}
	return s, err
}

// InstallScript keeps the bytes as they are: bash would get the same from a user's download. It is nil for a missing file.
func (c *Connector) InstallScript() ([]byte, error) {
	info, err := os.Stat(c.Installer)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err == nil && info.Size() > maxInstaller:
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB", c.Installer, maxInstaller>>20)
	}
	return os.ReadFile(c.Installer)
}

// Misnamed says how the server, as it ships, fails to find its CLI, or nothing.
func (c *Connector) Misnamed() string {
	if c.SoughtCLI == "" {
		return ""
	}
	return fmt.Sprintf("the server looks for its CLI as %s, which ships as %s, so its mirror tools fail for users who do not set %s", c.SoughtCLI, c.CLI, c.CLIPathVar)
}
