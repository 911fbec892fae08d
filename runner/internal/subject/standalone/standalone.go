// Package standalone reads what a user says of an MCP server that no generator made: by flags, in verify.yaml or in a client's configuration.
package standalone

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"msp-verify/runner/internal/subject"
	"msp-verify/runner/internal/subject/packages"
	"msp-verify/runner/internal/subject/profile"
)

// Request is what the user gave. The other fields override what verify.yaml says.
type Request struct {
	// Dir is a folder whose verify.yaml names the server.
	Dir string
	// Names pick servers of a client's configuration. One may also name any other server.
	Names                    []string
	Command                  []string
	Image, Bundle, MCPConfig string
	// Env has NAME or NAME=VALUE.
	Env, VendorHosts []string
}

// Starts reports whether the request itself names a server.
func (r Request) Starts() bool { return len(r.Command) > 0 || r.Image+r.Bundle+r.MCPConfig != "" }

// Flags spells the request, apart from its folder, its names and its command.
func (r Request) Flags() (words []string) {
	for _, flag := range []struct {
		name   string
		values []string
	}{{"--image", []string{r.Image}}, {"--bundle", []string{r.Bundle}}, {"--mcp-config", []string{r.MCPConfig}}, {"--env", r.Env}, {"--vendor-host", r.VendorHosts}} {
		for _, value := range flag.values {
			if value != "" {
				words = append(words, flag.name, value)
			}
		}
	}
	return words
}

// Server is one that is to be verified. Paths are absolute.
type Server struct {
	Slug string
	// Folder is the working folder. It is empty when the server needs none.
	Folder string
	// Outside lets a script that lies elsewhere bring its Project. A pull request can edit verify.yaml, so that may not.
	Outside       bool
	Project       string
	Command, Args []string
	// Entrypoint, when set, takes the place of the image's.
	Image, Entrypoint, Bundle string
	Variables                 []subject.Setting
	VendorHosts               []string
	ReadOnly                  *profile.Mode
	HTTP                      *profile.HTTPMode
	Profile                   subject.Profile
	// Spec is the file that verify.yaml names. Private are those that hold real values.
	Spec     string
	Private  []string
	envFiles []string
	Notes    []string
	// Problem says why a server of a client's configuration cannot be verified.
	Problem error
}

// Choice is the servers of a request.
type Choice struct {
	// Root is the folder in which the evidence is kept.
	Root    string
	Servers []*Server
	// Omissions name the servers that are left alone.
	Omissions []string
}

// Open reads the verify.yaml of r.Dir, or for a command that of the working folder, and what that or r names.
func Open(r Request) (c Choice, err error) {
	if c.Root, err = filepath.Abs(cmp.Or(r.Dir, ".")); err != nil {
		return c, err
	}
	if info, err := os.Stat(c.Root); err != nil || !info.IsDir() {
		return c, fmt.Errorf("%s is not a folder; --dir takes the server's own", c.Root)
	}
	s, config := &Server{Folder: c.Root, Private: []string{filepath.Join(c.Root, profile.FileName)}}, ""
	if r.Dir != "" || len(r.Command) > 0 {
		f, err := readProfile(c.Root)
		if err != nil && (r.Dir != "" && !r.Starts() || !errors.Is(err, fs.ErrNotExist)) {
			return c, err
		}
		if config, err = s.take(f); err != nil {
			return c, fmt.Errorf("%s: %w", filepath.Join(c.Root, profile.FileName), err)
		}
	}
	switch {
	case r.Image != "" && len(r.Command) == 0 && r.Bundle+r.MCPConfig+config == "":
		s.Image = r.Image
	case r.Starts():
		s.Command, s.Args, s.Image, s.Bundle, s.Outside, config = r.Command, nil, r.Image, absolute(r.Bundle), true, absolute(r.MCPConfig)
	}
	if err := s.addFlags(r); err != nil {
		return c, err
	}
	if info, err := os.Stat(s.Bundle); s.Bundle != "" && (err != nil || info.IsDir()) {
		return c, fmt.Errorf("the bundle %s is no file; name a packed .mcpb file", s.Bundle)
	}
	names := r.Names
	if len(names) == 0 && s.Slug != "" {
		names = []string{s.Slug}
	}
	switch {
	case s.Bundle != "" && (len(s.Command) > 0 || config != ""), config != "" && (len(s.Command) > 0 || s.Image != ""):
		return c, errors.New("give one of a command, a bundle and a client's configuration; an image may go with the first two")
	case config != "":
		return c, c.addConfigured(s, config, names)
	case len(s.Command) == 0 && s.Image+s.Bundle == "":
		return c, fmt.Errorf("%s names no server; give it one of command, image, bundle and mcp_config", filepath.Join(c.Root, profile.FileName))
	case len(names) > 1:
		return c, errors.New("there is one server to name, so give --slug once")
	case len(names) == 1:
		s.Slug = names[0]
	}
	c.Servers = []*Server{s}
	return c, s.complete(c.Root, len(s.Command) > 0)
}

func absolute(path string) string {
	if whole, err := filepath.Abs(path); err == nil && path != "" {
		return whole
	}
	return path
}

func (s *Server) addFlags(r Request) error {
	s.VendorHosts = append(s.VendorHosts, r.VendorHosts...)
	for _, entry := range r.Env {
		name, value, _ := strings.Cut(entry, "=")
		given := subject.Setting{Name: name, Value: value}
		if _, err := variableOf(given); err != nil {
			return fmt.Errorf("--env: %w", err)
		}
		s.Variables = merged(s.Variables, given)
	}
	return nil
}

// complete turns a launcher's command into what it would start, and names the server. needsFolder holds also if no word of the command names a file there.
func (s *Server) complete(root string, needsFolder bool) error {
	own := filepath.Base(s.Folder)
	s.resolveFolder()
	if err := cmp.Or(s.dropEnvFiles(), s.unwrapDocker(), s.unwrapUV(), s.checkCommand()); err != nil {
		return err
	}
	request, isPackage, err := packages.Parse(s.Command)
	if err != nil {
		return err
	}
	switch {
	case isPackage:
		own, needsFolder = request.Name(), false
	case s.Bundle != "":
		own = strings.TrimSuffix(filepath.Base(s.Bundle), filepath.Ext(s.Bundle))
	case len(s.Command) == 0:
		own, _, _ = strings.Cut(strings.ReplaceAll(path.Base(s.Image), "@", ":"), ":")
		needsFolder = false
	}
	if s.Slug = cmp.Or(s.Slug, slugOf(own)); !s.Outside {
		if err := s.checkInside(Resolved(root)); err != nil {
			return err
		}
	} else if s.Image == "" {
		s.findProject()
	}
	if !needsFolder && !s.namesFile() {
		s.Folder = ""
	}
	if s.Folder != "" {
		if err := CheckFolder(s.Folder); err != nil {
			return err
		}
	}
	_, err = s.Subject(s.Command, nil, nil)
	return cmp.Or(profile.CheckName("name", s.Slug), err)
}

var notInSlug = regexp.MustCompile(`[^a-z0-9._+]+`)

func slugOf(name string) string {
	slug := strings.Trim(notInSlug.ReplaceAllString(strings.ToLower(name), "-"), "-._+")
	return cmp.Or(slug[:min(len(slug), 80)], "server")
}
