package row

import "slices"

// The severities of findings.
const (
	Info  = "info"
	Warn  = "warn"
	Error = "error"
)

// Link ties a row to an acceptance criterion.
type Link struct {
	CriterionID string `json:"criterion_id,omitempty" yaml:"-"`
}

func (l Link) criterion() string { return l.CriterionID }

// Command is one run of something that can pass or fail.
type Command struct {
	Command string `json:"command"`
	// Dir is where it ran, if not at the root.
	Dir        string `json:"dir,omitempty"`
	Exit       int    `json:"exit"`
	LogPath    string `json:"log_path,omitempty"`
	DurationMS int64  `json:"duration_ms,omitempty"`
	// ResultsFile is the report of a CI job from which the row was read.
	ResultsFile string `json:"results_file,omitempty"`
	Link
	// Unproven says why the run covers no criterion, whatever its exit code.
	Unproven string `json:"unproven,omitempty"`
	// NothingRan marks a check chain with no check to run, which neither passed nor failed.
	NothingRan bool `json:"nothing_ran,omitempty"`
	// Runs are the folders of connector runs, each with the hash of its manifest.
	Runs    []Pin `json:"runs,omitempty"`
	Receipt *Pin  `json:"receipt,omitempty"`
}

// Pin holds fast, by its hash, evidence that is kept elsewhere.
type Pin struct {
	Path   string `json:"path"`
	SHA256 string `json:"sha256"`
}

// Note is a statement.
type Note struct {
	Note string `json:"note"`
	Link
}

// Review is what a model found. It can only veto.
type Review struct {
	Reviewer   string          `json:"reviewer"`
	Findings   []ReviewFinding `json:"findings"`
	Confidence float64         `json:"confidence"`
	SourceFile string          `json:"source_file,omitempty"`
	Link
}

// ReviewFinding is one remark of a review.
type ReviewFinding struct {
	Severity   string   `json:"severity" yaml:"severity"`
	Message    string   `json:"message" yaml:"message"`
	Paths      []string `json:"paths,omitempty" yaml:"paths"`
	Suggestion string   `json:"suggestion,omitempty" yaml:"suggestion"`
}

// Vetoes reports whether the review holds an error.
func (r Review) Vetoes() bool {
	return slices.ContainsFunc(r.Findings, func(f ReviewFinding) bool { return f.Severity == Error })
}

// ThreatModel is what could go wrong, and what is done about it.
type ThreatModel struct {
	Assets           []string     `json:"assets" yaml:"assets"`
	ThreatCategories []string     `json:"threatCategories" yaml:"threatCategories"`
	Mitigations      []Mitigation `json:"mitigations" yaml:"mitigations"`
	ResidualRisk     string       `json:"residualRisk" yaml:"residualRisk"`
	SourceFile       string       `json:"source_file" yaml:"-"`
	Link             `yaml:"-"`
}

// Mitigation answers one threat.
type Mitigation struct {
	Threat     string `json:"threat" yaml:"threat"`
	Mitigation string `json:"mitigation" yaml:"mitigation"`
}

// HarnessDelta describes a change to what steers or judges the work.
type HarnessDelta struct {
	Paths       []string `json:"paths"`
	Category    string   `json:"category"`
	ImpactScope string   `json:"impactScope"`
}

func (Command) Kind() string      { return "command" }
func (Note) Kind() string         { return "manual-note" }
func (Review) Kind() string       { return "ai-review" }
func (ThreatModel) Kind() string  { return "threat-model" }
func (HarnessDelta) Kind() string { return "harness-delta" }
