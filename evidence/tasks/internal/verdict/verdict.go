// Package verdict decides whether a task is proven well enough to ship.
package verdict

import (
	"slices"
	"time"

	"msp-verify/evidence/tasks/internal/contract"
	"msp-verify/evidence/tasks/internal/policy"
	"msp-verify/evidence/tasks/internal/proof"
	"msp-verify/evidence/tasks/internal/rank"
	"msp-verify/evidence/tasks/internal/row"
	"msp-verify/evidence/tasks/internal/trust"
)

// SchemaVersion is the version of a verdict.
const SchemaVersion = 1

// Decision is what may happen to a task.
type Decision string

// The decisions, best first.
const (
	Pass  Decision = "PASS"
	Human Decision = "HUMAN"
	Fail  Decision = "FAIL"
	Block Decision = "BLOCK"
)

// ExitCode is 0 for PASS, 1 for FAIL, 2 for HUMAN and 3 for BLOCK.
func (d Decision) ExitCode() int { return slices.Index([]Decision{Pass, Fail, Human, Block}, d) }

// WorseThan reports whether d is further from shipping.
func (d Decision) WorseThan(other Decision) bool {
	order := []Decision{Pass, Human, Fail, Block}
	return slices.Index(order, d) > slices.Index(order, other)
}

// Reason is one ground for a decision.
type Reason struct {
	Category string `json:"category"`
	Code     string `json:"code"`
	Message  string `json:"message"`
	// Fix says what would clear it.
	Fix           string   `json:"fix,omitempty"`
	EvidenceIDs   []string `json:"evidenceIds,omitempty"`
	FindingChecks []string `json:"findingChecks,omitempty"`
	FindingPaths  []string `json:"findingPaths,omitempty"`
}

// Subject is what was judged.
type Subject struct {
	TreeSHA     string `json:"tree_sha"`
	Fingerprint string `json:"tree_fingerprint"`
	Commit      string `json:"commit"`
	// Base is empty for the empty tree.
	Base string `json:"base"`
	PR   int    `json:"pr,omitempty"`
	// PRHead is the pull request's own commit, when Commit is CI's trial merge of it.
	PRHead string `json:"pr_head,omitempty"`
}

// Trust sums up the eight checks.
type Trust struct {
	FindingsCount int             `json:"findingsCount"`
	Errors        int             `json:"errors"`
	Warns         int             `json:"warns"`
	Infos         int             `json:"infos"`
	Findings      []trust.Finding `json:"findings"`
}

// Verdict is a decision with all that it rests on.
type Verdict struct {
	SchemaVersion       int                `json:"schemaVersion"`
	ID                  string             `json:"id"`
	TaskID              string             `json:"taskId"`
	Subject             Subject            `json:"subject"`
	ContractVersion     int                `json:"contractVersion"`
	ComputedAt          time.Time          `json:"computedAt"`
	Decision            Decision           `json:"decision"`
	ProposedRiskClass   rank.Class         `json:"proposedRiskClass"`
	EffectiveRiskClass  rank.Class         `json:"effectiveRiskClass"`
	Reasons             []Reason           `json:"reasons"`
	ProofMap            proof.Map          `json:"proofMap"`
	CheckChain          *Chain             `json:"checkChain,omitempty"`
	EvidenceConsulted   []string           `json:"evidenceConsulted"`
	PoliciesConsulted   []policy.Consulted `json:"policiesConsulted"`
	TrustVerifier       Trust              `json:"trustVerifier"`
	Cost                contract.Cost      `json:"cost"`
	CostBudgetExhausted bool               `json:"costBudgetExhausted"`
	CostBudgetReason    string             `json:"costBudgetReason,omitempty"`
}

// Key places the verdict in the store.
func (v Verdict) Key() string { return v.TaskID + "/" + v.ID }

// Outdated returns the reasons of a later judgement that someone who accepted v has not seen.
func (v Verdict) Outdated(later Verdict) []Reason {
	if later.Decision == Pass || v.Decision.WorseThan(later.Decision) {
		return nil
	}
	if later.EffectiveRiskClass > v.EffectiveRiskClass {
		return later.Reasons
	}
	return slices.DeleteFunc(slices.Clone(later.Reasons), func(r Reason) bool {
		return slices.ContainsFunc(v.Reasons, func(seen Reason) bool { return seen.Code == r.Code })
	})
}

func summarise(findings []trust.Finding) Trust {
	count := map[string]int{}
	for _, finding := range findings {
		count[finding.Severity]++
	}
	return Trust{len(findings), count[row.Error], count[row.Warn], count[row.Info], findings}
}
