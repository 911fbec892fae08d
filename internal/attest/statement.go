package attest

import (
	"path/filepath"
	"strings"
	"time"

	"msp-verify/evidence"
)

// The types of https://github.com/in-toto/attestation/tree/main/spec/v1. The predicate's ends in its version.
const (
	payloadType   = "application/vnd.in-toto+json"
	statementType = "https://in-toto.io/Statement/v1"
	PredicateType = "urn:msp-verify:run:v1"
)

// Statement is what a signature says.
type Statement struct {
	Type          string    `json:"_type"`
	Subjects      []Subject `json:"subject"`
	PredicateType string    `json:"predicateType"`
	Predicate     Predicate `json:"predicate"`
}

// Predicate is a run in brief. It follows from the run's files alone, so all signers sign the same bytes.
type Predicate struct {
	Slug    string `json:"slug"`
	Version string `json:"version,omitempty"`
	Folder
	StartedAt  time.Time `json:"started_at"`
	FinishedAt time.Time `json:"finished_at"`
	// Git is nil outside git.
	Git      *Git                 `json:"git,omitempty"`
	Verifier Verifier             `json:"verifier"`
	Runtime  Runtime              `json:"runtime"`
	Seal     evidence.EgressGuard `json:"seal"`
	// Binaries is all that the run hashed, which beside the subjects may be an interpreter and dependencies.
	Binaries map[string]string `json:"binaries"`
	// Command is how a standalone server was started.
	Command         []string          `json:"command,omitempty"`
	InputsKey       string            `json:"inputs_key,omitempty"`
	Features        map[string]Result `json:"features"`
	HarnessProblems []string          `json:"harness_problems"`
	ExitCode        int               `json:"exit_code"`
	// ReusedFrom is the run that drove the subjects, when this one did not.
	ReusedFrom *Folder `json:"reused_from,omitempty"`
}

// Folder identifies a run folder.
type Folder struct {
	// Run is the name that the run gave its folder.
	Run      string `json:"run"`
	Manifest string `json:"manifest_sha256"`
}

// Git is the state of the checkout, or of a standalone server's working folder.
type Git struct {
	// Commit has only 12 digits for a run that recorded no more.
	Commit string `json:"commit"`
	// Dirty says that tracked files differed from it.
	Dirty bool `json:"dirty"`
}

// Verifier is the msp-verify that made the run.
type Verifier struct {
	SHA256              string `json:"sha256"`
	CanFailDemonstrated bool   `json:"can_fail_demonstrated"`
}

// Runtime is where the subjects were driven.
type Runtime struct {
	Name    string `json:"name"`
	Network string `json:"network,omitempty"`
	ImageID string `json:"image_id,omitempty"`
	Host    string `json:"host"`
}

// Result is that of a feature or a sub-check.
type Result struct {
	Verdict  evidence.Verdict  `json:"verdict"`
	Coverage *Coverage         `json:"coverage,omitempty"`
	Checks   map[string]Result `json:"checks,omitempty"`
}

// Coverage leaves the gaps' names to verdict.json.
type Coverage struct {
	Exercised int `json:"exercised"`
	Total     int `json:"total"`
}

// Renamed reports whether runDir has another name than the run gave it. Runs are ordered by name, so an old one could pass for the newest.
func (s *Statement) Renamed(runDir string) bool {
	path, err := filepath.Abs(runDir)
	return err != nil || filepath.Base(path) != s.Predicate.Run
}

// newStatement takes a run whose RunDir is the one on record.
func newStatement(run *evidence.Run, manifestSum string) *Statement {
	p := Predicate{
		Slug: run.Slug, Version: run.ConnectorVersion, Folder: Folder{filepath.Base(run.RunDir), manifestSum},
		StartedAt: run.StartedAt, FinishedAt: run.FinishedAt, Git: gitOf(run),
		Verifier: Verifier{run.Verifier, run.CanFailDemonstrated}, Runtime: Runtime{run.Runtime, run.Network, run.ImageID, run.Host},
		Seal: run.EgressGuard, Binaries: run.Binaries, InputsKey: run.InputsKey,
		Features: map[string]Result{}, HarnessProblems: append([]string{}, run.HarnessProblems...), ExitCode: run.ExitCode(),
	}
	if run.Source != nil {
		p.Command = run.Source.Command
	}
	for id, feature := range run.Features {
		p.Features[id] = resultOf(feature.Outcome, feature.Checks)
	}
	subjects := subjectsOf(run)
	if len(subjects) == 0 { // a statement must have one
		subjects = []Subject{{evidence.ManifestFile, map[string]string{"sha256": manifestSum}}}
	}
	return &Statement{statementType, subjects, PredicateType, p}
}

func gitOf(run *evidence.Run) *Git {
	commit, dirty := strings.CutSuffix(run.Head, " (dirty)")
	if commit == "" || commit == "unknown" {
		return nil
	}
	if strings.HasPrefix(run.Commit, commit) {
		commit = run.Commit
	}
	return &Git{commit, dirty}
}

func resultOf(outcome evidence.Outcome, checks map[string]evidence.Outcome) Result {
	result := Result{Verdict: outcome.Verdict}
	if c := outcome.Coverage; c != nil {
		result.Coverage = &Coverage{c.Exercised, c.Total}
	}
	if len(checks) > 0 {
		result.Checks = map[string]Result{}
	}
	for name, check := range checks {
		result.Checks[name] = resultOf(check, nil)
	}
	return result
}
