package verdict

import (
	"slices"

	"msp-verify/evidence/tasks/internal/contract"
	"msp-verify/evidence/tasks/internal/policy"
	"msp-verify/evidence/tasks/internal/proof"
	"msp-verify/evidence/tasks/internal/rank"
	"msp-verify/evidence/tasks/internal/risk"
	"msp-verify/evidence/tasks/internal/row"
	"msp-verify/evidence/tasks/internal/trust"
)

// Facts is all that a decision depends on.
type Facts struct {
	Contract contract.Contract
	Cost     contract.Cost
	Rules    policy.Rules
	// Derived is the risk row that the diff met.
	Derived  risk.Row
	Findings []trust.Finding
	Evidence proof.Standing
	// Chain is nil if the project has none, or the policy does not ask for it.
	Chain *Chain
	// Dirty says that tracked files differ from HEAD; Uncommitted names those that differ on disk.
	Dirty       bool
	Uncommitted []string
	// Untracked is source that the checks saw, and that would not ship.
	Untracked []string
}

// Class is the effective risk class. Nothing lowers it.
func (f Facts) Class() rank.Class {
	return f.Evidence.Raise(max(f.Contract.RiskClass, f.Derived.Class))
}

// judge is the facts with what follows from them. Its methods return their reasons, or none.
type judge struct {
	Facts
	class    rank.Class
	required rank.Level
	proofs   proof.Map
}

// Decide is a pure function. The caller adds the verdict's id, time, subject and policies.
func Decide(f Facts) Verdict {
	j := judge{Facts: f, class: f.Class()}
	j.required = f.Rules.Requires(j.class)
	j.proofs = f.Evidence.Map(f.Contract.DoneWhen, j.required)

	decision, reasons := j.firstMatch()
	// Whoever signs off must see what could not be found out, whatever else calls for them.
	switch unknown := slices.Concat(j.chainNotRun(), j.conflictsUnknown()); {
	case decision == Human:
		reasons = append(reasons, unknown...)
	case decision == Pass && len(unknown) > 0:
		decision, reasons = Human, unknown
	}
	if (decision == Fail || decision == Human) && reasons[0].Code != codeProofMap && len(j.proofs.Gaps()) > 0 {
		reasons = append(reasons, j.proofGaps())
	}
	limit, _ := f.Contract.CostBudget.Exhausted(f.Cost)
	consulted := row.IDs(slices.Concat(f.Evidence.Current, f.Evidence.Vetoes))
	slices.Sort(consulted)
	return Verdict{
		SchemaVersion: SchemaVersion, TaskID: f.Contract.TaskID, ContractVersion: f.Contract.Version,
		Decision: decision, Reasons: reasons, ProposedRiskClass: f.Contract.RiskClass, EffectiveRiskClass: j.class,
		ProofMap: j.proofs, CheckChain: f.Chain, EvidenceConsulted: slices.Compact(consulted), TrustVerifier: summarise(f.Findings),
		Cost: f.Cost, CostBudgetExhausted: limit != "", CostBudgetReason: limit,
	}
}

func (j judge) firstMatch() (Decision, []Reason) {
	for _, rule := range []struct {
		decision Decision
		reasons  []Reason
	}{
		{Block, j.costBudgetExhausted()},
		{Fail, slices.Concat(j.trustErrors(), j.uncommittedWork(), j.untrackedSource(), j.failingCommands(), j.chainFailing())},
		{Human, j.amendmentsHigh()},
		{Human, j.criticalRisk()},
		{Human, j.weakEvidenceAtHighRisk()},
		{Human, j.proofMapIncomplete()},
		{Human, j.autoMergeNotAllowed()},
	} {
		if len(rule.reasons) > 0 {
			return rule.decision, rule.reasons
		}
	}
	return Pass, []Reason{{Category: "policy", Code: "all-checks-passed", Message: "all checks passed"}}
}
