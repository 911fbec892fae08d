// Package policy reads a project's rules, from the working tree and from history, and applies the strictest.
package policy

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"msp-verify/evidence/tasks/internal/archlint"
	"msp-verify/evidence/tasks/internal/glob"
	"msp-verify/evidence/tasks/internal/rank"
	"msp-verify/evidence/tasks/internal/risk"
	"msp-verify/evidence/tasks/internal/store"
	"msp-verify/internal/digest"
	"msp-verify/internal/yamlfile"
)

// Dir holds the policies, relative to a project's root.
const Dir = store.Dir + "/policies"

// The files that can be loosened.
const (
	riskFile      = "risk.yaml"
	autopilotFile = "autopilot.yaml"
	releaseFile   = "release.yaml"
	sensitiveFile = "sensitive-paths.yaml"
)

const formatVersion = "1"

// Release says what every change must show.
type Release struct {
	RequireProofMapComplete bool `yaml:"require_proof_map_complete" json:"requireProofMapComplete"`
	RequireSignedCommits    bool `yaml:"require_signed_commits" json:"requireSignedCommits"`
	RequireCheckChain       bool `yaml:"require_check_chain" json:"requireCheckChain"`
}

// Owners lists the users who may sign off.
type Owners struct {
	PolicyApprover  []string `yaml:"policy_approver"`
	SensitiveWaiver []string `yaml:"sensitive_waiver"`
	DeployApprover  []string `yaml:"deploy_approver"`
}

// Generated pairs files with those they are made from.
type Generated struct {
	Generated glob.Set `yaml:"generated"`
	Sources   glob.Set `yaml:"sources"`
}

// Consulted is one file that was read.
type Consulted struct {
	File    string `json:"file"`
	Version string `json:"version"`
	SHA256  string `json:"sha256"`
}

// edition is the policies as they stood in one place.
type edition struct {
	files        []Consulted
	risk         risk.Table
	autoMerge    map[rank.Class]bool
	witness      map[rank.Class]rank.Level
	release      Release
	sensitive    glob.Set
	owners       Owners
	generated    []Generated
	architecture *archlint.Rules
}

var readers = map[string]func(*edition, source) error{
	riskFile:      (*edition).readRisk,
	autopilotFile: (*edition).readAutopilot,
	releaseFile:   func(e *edition, s source) error { return decode(s, &e.release) },
	sensitiveFile: (*edition).readSensitive,
	"owners.yaml": func(e *edition, s source) error { return decode(s, &e.owners) },

	"generated.yaml":    (*edition).readGenerated,
	"architecture.yaml": (*edition).readArchitecture,
}

// source is a file's text, and its name for messages.
type source struct {
	name string
	text []byte
}

func (s source) errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %w", s.name, fmt.Errorf(format, args...))
}

func isPolicy(name string) bool {
	extension := strings.ToLower(path.Ext(name))
	return !strings.HasPrefix(name, ".") && (extension == ".yaml" || extension == ".yml")
}

// parse reads the files of one edition, given by name. Messages put where before each path.
func parse(where string, texts map[string][]byte) (*edition, error) {
	e := &edition{
		risk:      risk.Default,
		autoMerge: map[rank.Class]bool{},
		witness:   map[rank.Class]rank.Level{rank.Low: rank.Claimed, rank.Medium: rank.Claimed, rank.High: rank.ByVerifier, rank.Critical: rank.ByVerifier},
		release:   Release{RequireProofMapComplete: true, RequireCheckChain: true},
	}
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		s := source{where + path.Join(Dir, name), texts[name]}
		if readers[name] == nil {
			return nil, s.errorf("no policy has this name, so it would be ignored; rename it to one of %s", strings.Join(slices.Sorted(maps.Keys(readers)), ", "))
		}
		if err := readers[name](e, s); err != nil {
			return nil, err
		}
		e.files = append(e.files, Consulted{path.Join(Dir, name), formatVersion, digest.Bytes(s.text)})
	}
	return e, nil
}

// decode reads a file over the defaults in into.
func decode[T any](s source, into *T) error {
	file := struct {
		Version string `yaml:"version"`
		Body    T      `yaml:",inline"`
	}{formatVersion, *into}
	err := yamlfile.Parse(s.name, s.text, &file)
	if strings.TrimSuffix(file.Version, ".0") != formatVersion {
		return s.errorf("version is %q, and this msp-verify reads version %s of the format", file.Version, formatVersion)
	}
	*into = file.Body
	return err
}

func (e *edition) readRisk(s source) error {
	var file struct {
		Rows *risk.Table `yaml:"rows"`
	}
	if err := decode(s, &file); err != nil {
		return err
	}
	if file.Rows == nil {
		return s.errorf("rows is missing; list them, or remove the file for the default rows")
	}
	var signals []string
	for _, row := range risk.Default {
		signals = append(signals, string(row.Signal))
	}
	for i, row := range *file.Rows {
		if !slices.Contains(signals, string(row.Signal)) {
			return s.errorf("row %d: unknown signal %q; use one of %s", i+1, row.Signal, strings.Join(signals, ", "))
		}
		if row.Class == 0 {
			return s.errorf("row %d: derived_class is missing", i+1)
		}
	}
	e.risk = *file.Rows
	return nil
}

func (e *edition) readAutopilot(s source) error {
	file := struct {
		AutoMerge map[rank.Class]bool       `yaml:"auto_merge_allowed"`
		Witness   map[rank.Class]rank.Level `yaml:"required_witness_level"`
	}{}
	if err := decode(s, &file); err != nil {
		return err
	}
	for class, level := range file.Witness {
		if level == 0 {
			return s.errorf("required_witness_level.%s has no value", class)
		}
	}
	maps.Copy(e.autoMerge, file.AutoMerge)
	maps.Copy(e.witness, file.Witness)
	return nil
}

func (e *edition) readSensitive(s source) (err error) {
	var file struct {
		Paths *[]string `yaml:"paths"`
	}
	if err := decode(s, &file); err != nil {
		return err
	}
	if file.Paths == nil {
		return s.errorf("paths is missing; write `paths: []` if nothing is sensitive")
	}
	if e.sensitive, err = glob.Parse(*file.Paths); err != nil {
		return s.errorf("paths: %w", err)
	}
	return nil
}

func (e *edition) readGenerated(s source) error {
	var file struct {
		Pairs []Generated `yaml:"pairs"`
	}
	if err := decode(s, &file); err != nil {
		return err
	}
	for i, pair := range file.Pairs {
		generated, generatedErr := glob.Parse(pair.Generated)
		sources, sourcesErr := glob.Parse(pair.Sources)
		if err := errors.Join(generatedErr, sourcesErr); err != nil {
			return s.errorf("pair %d: %w", i+1, err)
		}
		if len(generated) == 0 || len(sources) == 0 {
			return s.errorf("pair %d needs both generated and sources", i+1)
		}
		e.generated = append(e.generated, Generated{generated, sources})
	}
	return nil
}

func (e *edition) readArchitecture(s source) error {
	e.architecture = new(archlint.Rules)
	if err := decode(s, e.architecture); err != nil {
		return err
	}
	if err := e.architecture.Check(); err != nil {
		return s.errorf("%w", err)
	}
	return nil
}
