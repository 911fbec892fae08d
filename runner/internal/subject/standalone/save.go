package standalone

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"

	"msp-verify/runner/internal/subject/profile"
)

// Draft is a verify.yaml that is yet to be written.
type Draft struct {
	Path string
	text []byte
}

// Write saves it.
func (d Draft) Write() error { return os.WriteFile(d.Path, d.text, 0o644) }

// NewDraft spells the verify.yaml, in the working folder, that repeats a request. spec may be empty.
func NewDraft(r Request, spec string) (d Draft, err error) {
	if err := checkRepeatable(r); err != nil {
		return d, fmt.Errorf("--save: %w", err)
	}
	var file struct {
		Version        int `yaml:"version"`
		profile.Server `yaml:",inline"`
		Variables      yaml.Node `yaml:"variables,omitempty"`
		Spec           string    `yaml:"spec,omitempty"`
	}
	here := absolute(".")
	local := func(word string) string {
		if word == here {
			return "."
		}
		return strings.Replace(word, here+"/", "./", 1)
	}
	file.Version, file.Image, file.VendorHosts = profile.Version, r.Image, r.VendorHosts
	for _, word := range r.Command {
		file.Command = append(file.Command, local(word))
	}
	if len(r.Names) > 1 {
		return d, errors.New("--save takes at most one --slug")
	}
	file.Name = strings.Join(r.Names, "")
	for _, named := range []struct {
		path string
		into *string
	}{{r.Bundle, &file.Bundle}, {r.MCPConfig, &file.MCPConfig}, {spec, &file.Spec}} {
		if *named.into = strings.TrimPrefix(absolute(named.path), here+"/"); filepath.IsAbs(*named.into) || named.path != "" && !profile.Holds(here, absolute(named.path)) {
			return d, fmt.Errorf("%s can name only files in its own folder; copy %s here", profile.FileName, named.path)
		}
	}
	var s Server
	if err := s.addFlags(r); err != nil {
		return d, err
	}
	for _, v := range s.Variables {
		value := &yaml.Node{Kind: yaml.ScalarNode, Tag: map[bool]string{true: "!!null", false: "!!str"}[v.Value == ""], Value: local(v.Value)}
		file.Variables.Kind, file.Variables.Content = yaml.MappingNode, append(file.Variables.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: v.Name}, value)
	}
	d.Path = filepath.Join(here, profile.FileName)
	if d.text, err = yaml.Marshal(file); err != nil {
		return d, err
	}
	if old, err := os.ReadFile(d.Path); !errors.Is(err, fs.ErrNotExist) && !bytes.Equal(old, d.text) {
		return d, fmt.Errorf("%s is there already, and --save would lose what it says; edit it, or remove it first", d.Path)
	}
	return d, nil
}

// checkRepeatable refuses what only a command line may name.
func checkRepeatable(r Request) error {
	c, err := Open(r)
	for _, s := range c.Servers {
		if err == nil && s.Problem == nil {
			err = s.checkInside(Resolved(c.Root))
		}
	}
	return err
}
