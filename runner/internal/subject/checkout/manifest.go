package checkout

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"golang.org/x/mod/semver"
)

const unknownPress = "unknown"

var userConfigReference = regexp.MustCompile(`^\$\{user_config\.([^}]+)\}$`)

type manifest struct {
	// absent is for a generated folder that was published without one.
	absent bool

	Name         string `json:"name"`
	Version      string `json:"version"`
	PressVersion string `json:"printing_press_version"`
	Provenance   struct {
		PressVersion string `json:"printing_press_version"`
	} `json:"press_provenance"`
	Server struct {
		EntryPoint string `json:"entry_point"`
		MCPConfig  struct {
			Command string      `json:"command"`
			Env     manifestEnv `json:"env"`
		} `json:"mcp_config"`
	} `json:"server"`
	UserConfig map[string]struct {
		Required  bool `json:"required"`
		Sensitive bool `json:"sensitive"`
	} `json:"user_config"`
}

// pressRecord is what the generator notes of its work, beside go.mod.
type pressRecord struct {
	Version string `json:"printing_press_version"`
	APIName string `json:"api_name"`
	CLI     string `json:"cli_name"`
	MCP     string `json:"mcp_binary"`
}

// manifestEnv keeps the order of its keys, which decides the prefix.
type manifestEnv struct {
	names  []string
	values map[string]string
}

func (e *manifestEnv) UnmarshalJSON(data []byte) error {
	*e = manifestEnv{}
	if json.Unmarshal(data, &e.values) != nil {
		return errors.New("server.mcp_config.env must be an object whose values are strings")
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	_, err := decoder.Token()
	for err == nil && decoder.More() {
		var key json.Token
		if key, err = decoder.Token(); err != nil {
			break
		}
		e.names = append(e.names, fmt.Sprint(key))
		_, err = decoder.Token()
	}
	return err
}

func (c *Connector) readManifest(m *manifest) error {
	path := filepath.Join(c.Dir, manifestFile)
	if c.fresh {
		path = filepath.Join(c.ModuleDir, manifestFile)
	}
	// The manifest of a connector that ships is what users install.
	if m.absent = !exists(path); m.absent && c.Installer != "" {
		return fmt.Errorf("%s is missing; it lists the connector's variables, so restore or regenerate it", path)
	}
	return c.readJSON(path, m)
}

func (m manifest) pressVersion(press pressRecord) string {
	if version := pressVersion(cmp.Or(m.PressVersion, m.Provenance.PressVersion)); version != unknownPress {
		return version
	}
	return pressVersion(press.Version)
}

// pressVersion gives X.Y.Z, or unknownPress for text that is no version.
func pressVersion(text string) string {
	version := semver.Canonical("v" + strings.TrimPrefix(strings.TrimSpace(text), "v"))
	return cmp.Or(strings.TrimPrefix(version, "v"), unknownPress)
}

// declared lists the variables that the connector says it reads.
func (c *Connector) declared(m manifest) (settings, error) {
	if m.absent {
		return c.unlistedSettings()
	}
	return m.settings(), nil
}

func (m manifest) settings() settings {
	var all settings
	env := m.Server.MCPConfig.Env
	for _, name := range env.names {
		s := setting{name: name}
		if reference := userConfigReference.FindStringSubmatch(env.values[name]); reference != nil {
			entry := m.UserConfig[reference[1]]
			s.optional, s.sensitive = !entry.Required, entry.Sensitive
		}
		all = append(all, s)
	}
	return all
}
