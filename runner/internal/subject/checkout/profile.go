package checkout

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/agnivade/levenshtein"
	"go.yaml.in/yaml/v3"
	"golang.org/x/net/publicsuffix"

	"msp-verify/internal/textfile"
	"msp-verify/internal/yamlfile"
	"msp-verify/runner/internal/subject"
)

const (
	profileFile    = "verify.yaml"
	profileVersion = 1
)

var (
	yamlName = regexp.MustCompile(`(?i)^(.+?)\.ya?ml(\.ya?ml|\.txt)?$`)
	dnsName  = regexp.MustCompile(`^[a-z0-9_-]+(\.[a-z0-9_-]+)*$`)
)

// profile is verify.yaml. A field is a node where an error has to give its line.
type profile struct {
	Version   int            `yaml:"version"`
	Replies   []profileReply `yaml:"replies"`
	Variables yaml.Node      `yaml:"variables"`
	Read      *profileRead   `yaml:"read"`
	Hosts     []yaml.Node    `yaml:"hosts"`
	Envelope  string         `yaml:"envelope"`
	Effects   yaml.Node      `yaml:"effects"`
	Programs  []yaml.Node    `yaml:"programs"`
	Folders   []yaml.Node    `yaml:"folders"`
	Files     []yaml.Node    `yaml:"files"`
	Spec      string         `yaml:"spec"`
}

type profileRead struct {
	Tool      string    `yaml:"tool"`
	Arguments yaml.Node `yaml:"arguments"`
}

func at(node *yaml.Node, err error) error { return fmt.Errorf("line %d: %w", node.Line, err) }

func (c *Connector) readProfile(known settings) error {
	path := filepath.Join(c.Dir, profileFile)
	for _, dir := range []string{c.Dir, c.ModuleDir} {
		if err := checkStrayProfile(dir, path); err != nil {
			return err
		}
	}
	if found, err := c.input(path); !found {
		return err
	}
	text, err := textfile.Read(path)
	if err != nil {
		return err
	}
	return c.parseProfile(path, text, known)
}

// checkStrayProfile refuses a file that was meant to be the profile and would be ignored.
func checkStrayProfile(dir, profilePath string) error {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		path, parts := filepath.Join(dir, entry.Name()), yamlName.FindStringSubmatch(entry.Name())
		// macOS keeps a file's attributes in ._name on foreign disks.
		if parts == nil || path == profilePath || strings.HasPrefix(entry.Name(), "._") {
			continue
		}
		if levenshtein.ComputeDistance(strings.ToLower(parts[1]), "verify") <= 2 {
			return fmt.Errorf("%s would be ignored; the profile is read from %s only, so rename or remove it", path, profilePath)
		}
	}
	return err
}

func (c *Connector) parseProfile(path string, text []byte, known settings) error {
	p := profile{Version: profileVersion}
	err := yamlfile.Parse(path, text, &p)
	// A newer version explains unknown keys, so it is reported first.
	if p.Version != profileVersion {
		return fmt.Errorf("%s has version %d, and this msp-verify reads version %d; correct it or update msp-verify", path, p.Version, profileVersion)
	}
	if err != nil {
		return err
	}
	if err := c.applyProfile(p, known); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func (c *Connector) applyProfile(p profile, known settings) error {
	if c.Profile.Envelope = p.Envelope; p.Spec != "" {
		if !filepath.IsLocal(p.Spec) || strings.Contains(p.Spec, "://") {
			return fmt.Errorf("spec %q must be a file in the connector's folder, named from there", p.Spec)
		}
		c.Spec = filepath.Join(c.Dir, p.Spec)
	}
	for i, r := range p.Replies {
		if r.Path.IsZero() {
			return fmt.Errorf("reply %d needs a path", i+1)
		}
		reply, err := r.reply(c.Catalogue)
		if err != nil {
			return at(&r.Path, err)
		}
		c.Profile.Replies = append(c.Profile.Replies, reply)
	}
	for _, node := range p.Hosts {
		host, err := allowedHost(resolved(&node).Value)
		if err != nil {
			return at(&node, err)
		}
		c.Profile.Hosts = append(c.Profile.Hosts, host)
	}
	if p.Read != nil {
		var err error
		if c.Profile.Read, err = p.Read.call(); err != nil {
			return err
		}
	}
	if err := c.applyUses(p); err != nil {
		return err
	}
	if err := c.applyEffects(&p.Effects); err != nil {
		return err
	}
	return c.applyVariables(&p.Variables, known)
}

func allowedHost(text string) (string, error) {
	host := strings.TrimSuffix(strings.ToLower(text), ".")
	domain, wildcard := strings.CutPrefix(host, "*.")
	if !dnsName.MatchString(domain) {
		return "", fmt.Errorf("host %q is not allowed: give one name, such as login.example.com or *.example.com, with no scheme or port", text)
	}
	if suffix, _ := publicsuffix.PublicSuffix(domain); wildcard && suffix == domain {
		return "", fmt.Errorf("host %q would allow nearly anyone; name the vendor's own domain", text)
	}
	return host, nil
}

func (r profileRead) call() (*subject.ToolCall, error) {
	if r.Tool == "" {
		return nil, errors.New("read needs the name of a tool")
	}
	call := &subject.ToolCall{Tool: r.Tool, Arguments: map[string]any{}}
	if isNull(&r.Arguments) {
		return call, nil
	}
	text, err := toJSON(&r.Arguments)
	if err != nil {
		return nil, at(&r.Arguments, err)
	}
	if json.Unmarshal([]byte(text), &call.Arguments) != nil {
		return nil, at(&r.Arguments, errors.New("arguments must map names to values"))
	}
	if _, confirms := call.Arguments["confirm"]; confirms {
		return nil, at(&r.Arguments, errors.New("only a write takes confirm; name a call that reads"))
	}
	return call, nil
}
