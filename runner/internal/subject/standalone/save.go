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

// Save writes, in the working folder, the verify.yaml that repeats a request, and returns its path. spec may be empty.
func Save(r Request, spec string) (path string, err error) {
	var file struct {
		Version        int `yaml:"version"`
		profile.Server `yaml:",inline"`
		Variables      yaml.Node `yaml:"variables,omitempty"`
		Spec           string    `yaml:"spec,omitempty"`
	}
	here := absolute(".")
	file.Version, file.Image, file.VendorHosts = profile.Version, r.Image, r.VendorHosts
	for _, word := range r.Command {
		file.Command = append(file.Command, strings.Replace(word, here+"/", "./", 1))
	}
	if len(r.Names) > 1 {
		return "", errors.New("--save takes at most one --slug")
	}
	file.Name = strings.Join(r.Names, "")
	for _, named := range []struct {
		path string
		into *string
	}{{r.Bundle, &file.Bundle}, {r.MCPConfig, &file.MCPConfig}, {spec, &file.Spec}} {
		if *named.into = strings.TrimPrefix(absolute(named.path), here+"/"); filepath.IsAbs(*named.into) {
			return "", fmt.Errorf("%s can name only files in its own folder; copy %s here", profile.FileName, named.path)
		}
	}
	var s Server
	if err := s.addFlags(r); err != nil {
		return "", err
	}
	for _, v := range s.Variables {
		value := &yaml.Node{Kind: yaml.ScalarNode, Tag: map[bool]string{true: "!!null", false: "!!str"}[v.Value == ""], Value: v.Value}
		file.Variables.Kind, file.Variables.Content = yaml.MappingNode, append(file.Variables.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: v.Name}, value)
	}
	text, err := yaml.Marshal(file)
	if err != nil {
		return "", err
	}
	path = filepath.Join(here, profile.FileName)
	if old, err := os.ReadFile(path); !errors.Is(err, fs.ErrNotExist) && !bytes.Equal(old, text) {
		return "", fmt.Errorf("%s is there already, and --save would lose what it says; edit it, or remove it first", path)
	}
	return path, os.WriteFile(path, text, 0o644)
}
