// Package subject is what gets verified, in no maker's terms: how to start it, its variables,
// its operations and its capabilities. An adapter, such as checkout, makes one.
// A Subject holds no path of the host, and travels into a box as JSON.
package subject

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"msp-verify/internal/apispec"
	"msp-verify/internal/pick"
	"msp-verify/internal/redact"
	"msp-verify/vendorsim"
)

// Subject is an MCP server, and whatever comes with it.
type Subject struct {
	Slug, Version string
	// Server is the name of the server's binary.
	Server string
	// Launch, in its place, starts a server that we did not build.
	Launch *Launch `json:",omitempty"`
	// Variables are in the order of their declaration. Those that stay unset are left out.
	Variables []Variable
	// MissingAddress, when no variable aims it at the simulated vendor, names the one that should.
	MissingAddress string
	// HTTPSOnly says that it sends credentials over https only, also to loopback.
	HTTPSOnly bool
	// CACertVar, when set, names its own trust variable.
	CACertVar string
	// Folders are the names under which it keeps files in a user's config, data and cache folders.
	Folders []string
	// Catalogue lists the vendor's endpoints, if the subject comes with such a list.
	Catalogue []Endpoint
	// API is what its spec and its catalogue say of the vendor. Only the deep features get it.
	API     *apispec.API `json:",omitempty"`
	Profile Profile
	Capabilities
}

// Credentials names the variables that hold one.
func (s Subject) Credentials() (names []string) {
	for _, v := range s.Variables {
		if v.Kind == Credential {
			names = append(names, v.Name)
		}
	}
	return names
}

// AccountNames lists the credentials that say who logs in and prove nothing. With no other beside them, they are the secret.
func (s Subject) AccountNames() []string {
	all := s.Credentials()
	names := pick.Only(all, accountVariable.MatchString)
	if len(names) == len(all) {
		return nil
	}
	return names
}

var accountVariable = regexp.MustCompile(`(?i)_(CLIENT_ID|TENANT_ID|USER|USER_?NAME|E_?MAIL)$`)

// CarriesSecret reports whether a request holds a credential or a token that proves something.
func (s Subject) CarriesSecret(r vendorsim.Request) bool {
	return slices.ContainsFunc(r.Credentials, func(name string) bool { return !slices.Contains(s.AccountNames(), name) })
}

// Value is that of a variable, or empty.
func (s Subject) Value(name string) string {
	if i := slices.IndexFunc(s.Variables, func(v Variable) bool { return v.Name == name }); i >= 0 {
		return s.Variables[i].Value
	}
	return ""
}

// Binaries names its programs.
func (s Subject) Binaries() []string {
	if s.CLI == nil {
		return []string{s.Server}
	}
	return []string{s.CLI.Name, s.Server}
}

// Kind says where a variable's value comes from.
type Kind string

// The first three point at the vendor, and are filled in for each session.
const (
	TokenURL   Kind = "token-url"
	VendorURL  Kind = "vendor-url"
	VendorHost Kind = "vendor-host"
	Credential Kind = "credential"
	Plain      Kind = "plain"
)

// Variable is one entry of the subject's environment.
type Variable struct {
	Name string
	Kind Kind
	// Value is the whole value of a Plain or Credential variable, and a path to append for a URL.
	// A Credential has none until stand-ins are drawn.
	Value string
	// InCommand says that it is not set, and takes the place of its Mark in the command.
	InCommand bool `json:",omitempty"`
}

// Mark is described at InCommand.
func (v Variable) Mark() string { return "{{" + v.Name + "}}" }

// Endpoint is an entry of the catalogue.
type Endpoint struct {
	Name   string  `json:"name"`
	Method string  `json:"method"`
	Path   string  `json:"path"`
	Params []Param `json:"params"`
	// NoAuth says that the vendor wants no credential for it.
	NoAuth bool `json:"no_auth"`
}

// Param is an endpoint's argument. Location is path, query, header or body.
type Param struct {
	Name string `json:"name"`
	// WireName, when set, is its name in the request. In a body it may be a path with dots.
	WireName string `json:"wire_name,omitempty"`
	Type     string `json:"type"`
	Location string `json:"location"`
	Required bool   `json:"required"`
}

// Field is where the argument goes.
func (p Param) Field() apispec.Field {
	name := cmp.Or(p.WireName, p.Name)
	f := apispec.Field{Param: apispec.Param{Name: name, In: apispec.Location(strings.ToLower(p.Location)), Required: p.Required, Schema: apispec.Named(p.Type)}, Path: []string{name}}
	if f.In == apispec.InBody && p.WireName != "" && !strings.Contains(name, "@") {
		f.Path = strings.Split(name, ".")
	}
	return f
}

// Profile is what verify.yaml says of an odd vendor.
type Profile struct {
	Replies []vendorsim.Reply
	// Read is tried before any other read call.
	Read *ToolCall
	// Arguments are given to each tool in place of those that would be derived.
	Arguments map[string]map[string]any `json:",omitempty"`
	// Hosts are the names that the subject may ask for; a leading "*." covers subdomains.
	Hosts []string
	// Envelope is the key under which this vendor serves records.
	Envelope string
	// Settled are the GETs and POSTs whose effect a maintainer has looked up.
	Settled []Settled
	Uses    Uses
}

// Settled says whether an endpoint writes. Path may have {name} parts.
type Settled struct {
	Method, Path string
	Writes       bool
}

func (s Settled) String() string {
	if s.Writes {
		return s.Method + " " + s.Path + " a write"
	}
	return s.Method + " " + s.Path + " a read"
}

// ToolCall is a tool and its arguments, whose shape only the subject knows.
type ToolCall struct {
	Tool      string
	Arguments map[string]any
}

// StandIns are a run's random values, apart from those in Variables.
type StandIns struct {
	// HTTPToken and WrongHTTPToken are 64 hex digits each.
	HTTPToken, WrongHTTPToken string
	Tokens                    vendorsim.Tokens
	// Marker is served in vendor records, and is no secret.
	Marker string
	// Secrets lists every credential and token of the run.
	Secrets []redact.Secret
	// Decoys has the random part of each Decoy.
	Decoys []redact.Secret `json:",omitempty"`
}

// Decoy is the random part of the one of that name.
func (s StandIns) Decoy(name string) string {
	if i := slices.IndexFunc(s.Decoys, func(d redact.Secret) bool { return d.Name == name }); i >= 0 {
		return s.Decoys[i].Value
	}
	return ""
}
