package checkout

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"msp-verify/runner/internal/subject/profile"
)

// recordedVariable is a credential as the generator's records describe it.
type recordedVariable struct {
	Name      string `json:"name"`
	Required  bool   `json:"required"`
	Sensitive bool   `json:"sensitive"`
	Inferred  bool   `json:"inferred"`
}

// variableRecords are the parts of pressFile and catalogueFile from which the generator writes a manifest.
type variableRecords struct {
	Described []recordedVariable `json:"auth_env_var_specs"`
	Named     []string           `json:"auth_env_vars"`
	Optional  bool               `json:"auth_optional"`
	Headers   []struct {
		Variable recordedVariable `json:"env_var"`
	} `json:"auth_additional_headers"`
	// Auth is the catalogue's.
	Auth struct {
		Described []recordedVariable `json:"env_var_specs"`
		Named     []string           `json:"env_vars"`
	} `json:"auth"`
}

func (r variableRecords) settings() settings {
	// The catalogue also has the generator's guesses, which the manifest does not follow.
	stated := slices.DeleteFunc(slices.Clone(r.Auth.Described), func(v recordedVariable) bool { return v.Inferred })
	described := slices.Concat(r.Described, secrets(r.Named), stated, secrets(r.Auth.Named))
	for _, header := range r.Headers {
		described = append(described, header.Variable)
	}
	var all settings
	for _, v := range described {
		all = all.plus(setting{name: v.Name, optional: !v.Required || r.Optional, sensitive: v.Sensitive})
	}
	return all
}

func secrets(names []string) (described []recordedVariable) {
	for _, name := range names {
		described = append(described, recordedVariable{Name: name, Required: true, Sensitive: true})
	}
	return described
}

// plus keeps what was first said of a name.
func (all settings) plus(more ...setting) settings {
	for _, s := range more {
		if _, listed := all.named(s.name); !listed && s.name != "" {
			all = append(all, s)
		}
	}
	return all
}

// unlistedSettings are the variables of a generated folder that has no manifest.
func (c *Connector) unlistedSettings() (settings, error) {
	var records variableRecords
	inputs := len(c.Inputs)
	for _, name := range []string{pressFile, catalogueFile} {
		if err := c.readJSON(filepath.Join(c.ModuleDir, name), &records); err != nil {
			return nil, err
		}
	}
	c.Inputs = c.Inputs[:inputs] // their main readers list them
	inConfig, err := settingsReadIn(filepath.Join(c.ModuleDir, configFolder), false)
	if err != nil {
		return nil, err
	}
	// The generator lists all that the client reads as credentials, since hand-written logins go there.
	inClient, err := settingsReadIn(filepath.Join(c.ModuleDir, "internal", "client"), true)
	return records.settings().plus(inConfig...).plus(inClient...), err
}

// noteUnlisted names the variables, so that a reader can see one that was missed.
func (c *Connector) noteUnlisted() {
	var names []string
	for _, v := range c.Variables {
		names = append(names, v.Name)
	}
	note := fmt.Sprintf("there is no %s, so the variables were read from source: %s", manifestFile, strings.Join(names, ", "))
	if !c.hasCredential() {
		note += fmt.Sprintf("; none is a credential, so if it takes one, name that in %s", profile.FileName)
	}
	c.Notes = append(c.Notes, note)
}
