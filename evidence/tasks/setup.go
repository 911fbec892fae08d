package tasks

import (
	"fmt"
	"os"
	"path"
	"path/filepath"

	"go.yaml.in/yaml/v3"

	"msp-verify/evidence/tasks/internal/contract"
	"msp-verify/evidence/tasks/internal/fault"
	"msp-verify/evidence/tasks/internal/scaffold"
	"msp-verify/evidence/tasks/internal/spec"
	"msp-verify/internal/atomicfile"
)

// Init makes the folders, the default policies and init.sh, and keeps each file that exists.
// With claude, it also installs the skill, registers the MCP server and denies the agent a person's commands.
func (p *Project) Init(claude bool) (scaffold.Setup, error) { return scaffold.Install(p.root, claude) }

// SpecDraft is the front matter of a new spec.
type SpecDraft struct {
	Slug      string   `yaml:"slug"`
	Title     string   `yaml:"title,omitempty"`
	RiskClass string   `yaml:"risk_class,omitempty"`
	Criteria  []string `yaml:"acceptance_criteria"`
	NonGoals  []string `yaml:"non_goals"`
	Scope     struct {
		Expected  []string `yaml:"files_expected"`
		Forbidden []string `yaml:"files_forbidden"`
	} `yaml:"scope"`
}

// SpecSummary is what a task made from a spec would promise.
type SpecSummary struct {
	Path     string               `json:"path"`
	Spec     *spec.Spec           `json:"spec"`
	Criteria []contract.Criterion `json:"criteria"`
	// Score must be 1 for an automatic merge.
	Score float64 `json:"score"`
}

// NewSpec writes a spec into the project's specs folder.
func (p *Project) NewSpec(draft SpecDraft) (SpecSummary, error) {
	matter, err := yaml.Marshal(draft)
	if err != nil {
		return SpecSummary{}, err
	}
	text := fmt.Appendf(nil, "---\n%s---\n", matter)
	if _, err := spec.Parse("the new spec", text); err != nil {
		return SpecSummary{}, fault.Arg("spec", "%v", err)
	}
	file := filepath.Join(p.root, path.Join(scaffold.Specs, draft.Slug+".md"))
	if exists(file) {
		return SpecSummary{}, fault.Arg("slug", "%s exists; edit it, or choose another slug", p.name(file))
	}
	if err := atomicfile.Write(file, text, 0o644); err != nil {
		return SpecSummary{}, err
	}
	return p.CheckSpec(file)
}

// CheckSpec reads a spec, and stores nothing.
func (p *Project) CheckSpec(file string) (SpecSummary, error) {
	s, err := spec.Read(p.abs(file))
	if err != nil {
		return SpecSummary{}, err
	}
	return SpecSummary{p.name(file), s, contract.Criteria(s), s.Score()}, nil
}

func exists(file string) bool {
	_, err := os.Lstat(file)
	return err == nil
}
