package row

import (
	"time"

	"msp-verify/evidence/tasks/internal/task"
)

// PlanCheck is the result of checking a plan against the contract.
type PlanCheck struct {
	PlanFile    string        `json:"planFile"`
	PlanFileSHA string        `json:"planFileSha"`
	Findings    []PlanFinding `json:"findings"`
	ErrorCount  int           `json:"errorCount"`
	WarnCount   int           `json:"warnCount"`
}

// PlanFinding is one fault of a plan.
type PlanFinding struct {
	Check        string   `json:"check"`
	Severity     string   `json:"severity"`
	Message      string   `json:"message"`
	Paths        []string `json:"paths,omitempty"`
	CriterionIDs []string `json:"criterionIds,omitempty"`
}

// LintViolation is one breach of the architecture rules.
type LintViolation struct {
	RuleID      string `json:"ruleId"`
	File        string `json:"file"`
	Line        int    `json:"line,omitempty"`
	Message     string `json:"message"`
	Remediation string `json:"remediation"`
}

// Amendment records a change of the contract.
type Amendment struct {
	AmendmentID  string   `json:"amendmentId"`
	AddedPaths   []string `json:"addedPaths"`
	RemovedPaths []string `json:"removedPaths"`
	Reason       string   `json:"reason"`
}

// AmendmentBlocked records a change that was refused.
type AmendmentBlocked struct {
	Reason         string   `json:"reason"`
	AttemptedPaths []string `json:"attemptedPaths"`
	Details        string   `json:"details"`
}

// Ack is a person's sign-off on one verdict.
type Ack struct {
	VerdictID string   `json:"verdictId"`
	AckedBy   string   `json:"ackedBy"`
	Criteria  []string `json:"criteria"`
}

// Override waives the sensitive paths of one verdict and pull request.
type Override struct {
	VerdictID    string `json:"verdictId"`
	OverriddenBy string `json:"overriddenBy"`
	Reason       string `json:"reason"`
	PR           int    `json:"pr"`
}

// Rollback is one run of the spec's rollback command.
type Rollback struct {
	Command    string `json:"command"`
	Exit       int    `json:"exit"`
	DurationMS int64  `json:"duration_ms"`
}

// Readiness is the result of the deploy gate.
type Readiness struct {
	TaskID string `json:"task_id"`
	Checks struct {
		FeatureFlag GateCheck `json:"feature_flag"`
		CanaryPlan  GateCheck `json:"canary_plan"`
		Rollback    GateCheck `json:"rollback"`
		Owner       GateCheck `json:"owner"`
	} `json:"checks"`
	// Gate is pass or fail.
	Gate string `json:"gate"`
}

// Passed reports whether all four checks held.
func (r Readiness) Passed() bool { return r.Gate == "pass" }

// GateCheck is one condition of the deploy gate.
type GateCheck struct {
	OK bool `json:"ok"`
	// Detail is what was found, or what is missing.
	Detail            string `json:"detail"`
	WitnessEvidenceID string `json:"witness_evidence_id,omitempty"`
}

// RuntimeSignal is one reading of a signal.
type RuntimeSignal struct {
	SignalName string `json:"signal_name"`
	Provider   string `json:"provider"`
	Query      string `json:"query"`
	// Value is of the first series that breaks the threshold, else of the first. It is nil when the signal was skipped.
	Value     *float64  `json:"value"`
	Threshold float64   `json:"threshold"`
	Operator  string    `json:"operator"`
	Pass      bool      `json:"pass"`
	SampledAt time.Time `json:"sampled_at"`
	Note      string    `json:"note,omitempty"`
}

// Conflict records other open pull requests that change the same files.
type Conflict struct {
	ThisPR           int      `json:"thisPr"`
	ConflictingPRs   []int    `json:"conflictingPrs"`
	OverlappingPaths []string `json:"overlappingPaths"`
}

// ConflictLookup records that the look-up of other pull requests failed or, with no Error, that it has worked since.
type ConflictLookup struct {
	ThisPR int    `json:"thisPr"`
	Error  string `json:"error,omitempty"`
}

// Transition is one move of the task.
type Transition struct {
	From        task.State `json:"from_state"`
	To          task.State `json:"to_state"`
	TriggerVerb string     `json:"trigger_verb"`
	Verdict     string     `json:"verdict,omitempty"`
	Reason      string     `json:"reason,omitempty"`
}

// Tokens is a report of tokens used since the last one.
type Tokens struct {
	Tokens int `json:"tokens"`
}

func (PlanCheck) Kind() string        { return "plan-check" }
func (LintViolation) Kind() string    { return "lint-violation" }
func (Amendment) Kind() string        { return "contract-amendment" }
func (AmendmentBlocked) Kind() string { return "contract-amendment-blocked" }
func (Ack) Kind() string              { return "review-ack" }
func (Override) Kind() string         { return "verdict-override" }
func (Rollback) Kind() string         { return "rollback-exercised" }
func (Readiness) Kind() string        { return "deploy-readiness" }
func (RuntimeSignal) Kind() string    { return "runtime-signal" }
func (Conflict) Kind() string         { return "cross-task-conflict" }
func (ConflictLookup) Kind() string   { return "conflict-lookup" }
func (Transition) Kind() string       { return "transition" }
func (Tokens) Kind() string           { return "token-usage" }
