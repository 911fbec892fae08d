package subject

// Capabilities are what a subject may have beside a server on stdio. It lacks those that are nil or empty.
// A command is its words, joined by spaces.
type Capabilities struct {
	CLI       *CLI
	Installer *Installer
	HTTP      *HTTP
	Store     *Store
	// Confirms says that its writes are meant to wait until the caller confirms.
	Confirms bool
	// ReadOnly is meant to leave only the tools that read. Its Args are added to the server's.
	ReadOnly *Mode
	// NoVendor is for a standalone server that was given no address and no host.
	NoVendor bool
	// WinRM is for a subject whose vendor is a Windows host, and not an API at a base URL.
	WinRM *WinRM
}

// CLI is a command-line program.
type CLI struct {
	Name string
	// PathVar, when set, must hold the CLI's path for the server to find it.
	PathVar string
	// Describe prints every command, Doctor reports on the settings and the vendor, and Sync copies records to disk.
	Describe, Doctor, Sync string
	// ShowSettings are the commands that, where the CLI has them, print its settings.
	ShowSettings []string
	// JSONFlag asks for JSON, and DryRunFlag for the request in place of its answer.
	JSONFlag, DryRunFlag string
	// YesFlag confirms a write and AllFlag fetches every page, for the commands that have them.
	YesFlag, AllFlag string
}

// Installer is a script that fetches a release's binaries.
type Installer struct {
	// Script is nil when the subject should have one and does not.
	Script []byte
	// Owner and Repo are where it looks for releases, at the address in APIVar.
	Owner, Repo, APIVar string
	// NamedIn is the file that gives those two and the names of the binaries.
	NamedIn string
	// SaysImmutable is what it prints of a release that cannot be changed.
	SaysImmutable string
}

// HTTP is how the server is told to serve HTTP. A build may turn out to lack it.
type HTTP struct {
	// TransportFlag takes the value http, and AddressFlag a host and port.
	TransportFlag, AddressFlag string
	// Mode does so for a standalone server, which may have no TokenVar.
	Mode Mode
	// Path is where MCP is served, and TokenVar holds the bearer token.
	Path, TokenVar string
	// ChecksOrigin says that it is meant to refuse a foreign Origin. So is any server whose binary holds OriginsWord.
	ChecksOrigin bool
	OriginsWord  string
}

// Store is vendor data that the CLI keeps on disk.
type Store struct {
	// OffVar, set to 1, is meant to keep vendor data off the disk.
	OffVar string
	// Purge lists the store's files, and with PurgeFlag removes them.
	Purge, PurgeFlag string
	// Fillers are the commands beside Sync that, where the CLI has them, fill the store.
	Fillers []string
	// File is the store's name in its folder, and ConfigFile that of the settings in theirs.
	File, ConfigFile string
	// CredentialFiles are the names that a file of credentials may have, the usual one first.
	CredentialFiles []string
}

// WinRM is how a subject is aimed at a Windows host.
type WinRM struct {
	UsernameVar, PasswordVar string
	// ConfigVar names a file. Config is its content, with a %d for the port and a %q for the certificate's SHA-256.
	ConfigVar, Config string
	// Tool lists the host's volumes.
	Tool string
}

// Capability names one, as it follows "has no".
type Capability string

// The capabilities that a feature can need.
const (
	HasCLI            Capability = "CLI"
	HasInstaller      Capability = "installer"
	HasHTTP           Capability = "HTTP transport"
	HasStore          Capability = "local store"
	HasConfirm        Capability = "way to confirm a write"
	HasReadOnlySwitch Capability = "read-only switch"
	HasHTTPToken      Capability = "token for HTTP"
	HasVendor         Capability = "vendor"
	HasCredential     Capability = "credential"
	HasFetchAll       Capability = "way to fetch everything"
)

// Has reports whether the subject has the capability.
func (s Subject) Has(capability Capability) bool {
	return map[Capability]bool{
		HasCLI: s.CLI != nil, HasInstaller: s.Installer != nil, HasHTTP: s.HTTP != nil, HasStore: s.Store != nil,
		HasConfirm: s.Confirms, HasReadOnlySwitch: s.ReadOnly != nil,
		HasHTTPToken: s.HTTP != nil && s.HTTP.TokenVar != "", HasVendor: !s.NoVendor, HasFetchAll: !s.Standalone(),
		HasCredential: !s.Standalone() || len(s.Credentials()) > 0 || s.HTTP != nil && s.HTTP.TokenVar != "",
	}[capability]
}
