package verdict

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"msp-verify/evidence/receipts"
	"msp-verify/evidence/tasks/internal/contract"
	"msp-verify/evidence/tasks/internal/policy"
	"msp-verify/evidence/tasks/internal/proof"
	"msp-verify/evidence/tasks/internal/rank"
	"msp-verify/evidence/tasks/internal/risk"
	"msp-verify/evidence/tasks/internal/row"
	"msp-verify/evidence/tasks/internal/trust"
)

const thisTree = "this"

// world is facts whose rows are yet to be weighed.
type world struct {
	Facts
	rows []row.Row
}

func (w *world) add(level rank.Level, tree string, payload row.Payload) {
	w.rows = append(w.rows, row.Row{ID: fmt.Sprint("evd-", len(w.rows)), Level: level, Fingerprint: tree, CIJob: "job", Payload: payload})
}

func (w world) decide() Verdict {
	w.Evidence = proof.Weigh(w.rows, thisTree, "job")
	return Decide(w.Facts)
}

func passing() world {
	w := world{Facts: Facts{
		Contract: contract.Contract{
			DoneWhen: []contract.Criterion{{ID: "ac-1"}}, RiskClass: rank.Low,
			AmendmentBudget: contract.AmendmentBudget{MaxAmendments: 4}, CostBudget: contract.CostBudget{MaxRetries: 5},
		},
		Rules: policy.Rules{
			AutoMerge: map[rank.Class]bool{rank.Low: true, rank.Medium: true, rank.High: true, rank.Critical: true},
			Witness:   map[rank.Class]rank.Level{rank.Low: rank.Claimed, rank.High: rank.ByVerifier},
			Release:   policy.Release{RequireProofMapComplete: true},
		},
		Derived: risk.Row{Class: rank.Low},
	}}
	w.add(rank.Claimed, thisTree, row.Command{Command: "test", Link: row.Link{CriterionID: "ac-1"}})
	return w
}

// Each step keeps those before it, so the order of the table is tested too.
func TestFirstMatchWins(t *testing.T) {
	w := passing()
	for _, step := range []struct {
		want  string
		apply func()
	}{
		{"PASS all-checks-passed", func() { w.Findings = []trust.Finding{{Severity: row.Warn}, {Severity: row.Info}} }},
		{"PASS all-checks-passed", func() { w.Contract.Amendments, w.Cost.RetryCount = make([]contract.Amendment, 3), 4 }},
		{"HUMAN auto-merge-not-allowed", func() { w.Rules.AutoMerge[rank.Low] = false }},
		{"HUMAN proof-map-incomplete", func() { w.Contract.DoneWhen = append(w.Contract.DoneWhen, contract.Criterion{ID: "ac-2"}) }},
		{"HUMAN auto-merge-not-allowed proof-map-incomplete", func() { w.Rules.RequireProofMapComplete = false }},
		{"HUMAN evidence-witness-level-insufficient proof-map-incomplete", func() { w.Contract.RiskClass = rank.High }},
		{"HUMAN effective-risk-critical proof-map-incomplete", func() { w.add(rank.ByCI, thisTree, row.Conflict{}) }},
		{"HUMAN threat-model-required effective-risk-critical proof-map-incomplete", func() { w.Derived = risk.Default[0] }},
		{"HUMAN amendment-budget-high proof-map-incomplete", func() { w.Contract.Amendments = make([]contract.Amendment, 4) }},
		{"FAIL evidence-failing proof-map-incomplete", func() { w.add(rank.Claimed, thisTree, row.Command{Exit: 1}) }},
		{"FAIL trust-findings-error uncommitted-changes untracked-source evidence-failing proof-map-incomplete", func() {
			w.Findings, w.Dirty, w.Untracked = []trust.Finding{{Check: "scope", Severity: row.Error, Fix: "revert"}}, true, []string{"a.go"}
		}},
		{"BLOCK cost-budget-exhausted", func() { w.Cost.RetryCount = 5 }},
	} {
		step.apply()
		v := w.decide()
		got := []string{string(v.Decision)}
		for _, reason := range v.Reasons {
			if got = append(got, reason.Code); reason.Fix == "" && v.Decision != Pass {
				t.Errorf("%s does not say what would clear it", reason.Code)
			}
		}
		if strings.Join(got, " ") != step.want {
			t.Fatalf("got %v, want %s", got, step.want)
		}
	}
}

func TestRaisesAddUp(t *testing.T) {
	bug := row.Review{Reviewer: "bug", Findings: []row.ReviewFinding{{Severity: row.Error}}}
	for want, payloads := range map[rank.Class][]row.Payload{
		rank.Low:      {row.Review{Reviewer: "security"}},
		rank.Medium:   {row.Conflict{}, row.Conflict{}},
		rank.High:     {bug, bug},
		rank.Critical: {bug, bug, bug, row.Conflict{}},
	} {
		w := passing()
		for _, payload := range payloads {
			w.add(rank.Claimed, thisTree, payload)
		}
		if got := w.decide().EffectiveRiskClass; got != want {
			t.Errorf("%v: got %s, want %s", payloads, got, want)
		}
	}
}

var (
	classes = rapid.SampledFrom([]rank.Class{rank.Low, rank.Low, rank.Low, rank.Medium, rank.Medium, rank.High, rank.Critical})
	levels  = rapid.SampledFrom([]rank.Level{rank.ByVerifier, rank.ByVerifier, rank.ByCI, rank.Claimed, rank.Statement})
	rarely  = rapid.SampledFrom([]bool{false, false, false, false, false, false, false, true})
)

// anyWorld leans towards PASS, where there is the most to lose. Its policy need not be sensible.
func anyWorld(t *rapid.T) world {
	w := passing()
	w.Contract.RiskClass, w.Derived.Class = classes.Draw(t, "proposed"), classes.Draw(t, "derived")
	w.Dirty, w.Rules.RequireProofMapComplete = rarely.Draw(t, "dirty"), !rarely.Draw(t, "lax")
	for class := rank.Low; class <= rank.Critical; class++ {
		w.Rules.AutoMerge[class], w.Rules.Witness[class] = !rarely.Draw(t, "denied"), levels.Draw(t, "required")
	}
	w.rows[0].Level = levels.Draw(t, "level")
	for range rapid.IntRange(0, 6).Draw(t, "rows") {
		link := row.Link{CriterionID: rapid.SampledFrom([]string{"ac-1", ""}).Draw(t, "link")}
		command := rapid.SampledFrom([]string{"test", "lint"}).Draw(t, "command")
		reviewer := rapid.SampledFrom([]string{"bug", "security"}).Draw(t, "reviewer")
		w.add(levels.Draw(t, "level"), rapid.SampledFrom([]string{thisTree, thisTree, "other"}).Draw(t, "tree"), rapid.SampledFrom([]row.Payload{
			row.Command{Command: command, Link: link}, row.Command{Command: command, Link: link, Exit: 1}, row.Note{Link: link},
			row.Review{Reviewer: reviewer, Link: link}, row.Review{Reviewer: reviewer, Link: link, Findings: []row.ReviewFinding{{Severity: row.Error}}},
		}).Draw(t, "payload"))
	}
	return w
}

// badNews lists each world that differs from w by one new finding, one weaker witness or one higher risk.
func badNews(w world) map[string]world {
	worse := map[string]world{}
	with := func(name string, change func(*world)) {
		next := w
		next.rows = slices.Clone(w.rows)
		change(&next)
		worse[name] = next
	}
	for _, severity := range []string{row.Info, row.Warn, row.Error} {
		with(severity+" finding", func(w *world) { w.Findings = []trust.Finding{{Severity: severity}} })
	}
	with("failure", func(w *world) { w.add(rank.Statement, thisTree, row.Command{Command: "test", Exit: 1}) })
	with("conflict", func(w *world) { w.add(rank.ByCI, thisTree, row.Conflict{}) })
	with("failed look-up", func(w *world) { w.add(rank.ByCI, thisTree, row.ConflictLookup{Error: "HTTP 403"}) })
	with("failed chain", func(w *world) { w.Chain = &Chain{Verdict: receipts.Fail} })
	with("skipped chain", func(w *world) { w.Chain = &Chain{Verdict: receipts.NothingDetected} })
	with("proposed risk", func(w *world) { w.Contract.RiskClass = w.Contract.RiskClass.Raised(1) })
	with("derived risk", func(w *world) { w.Derived.Class = w.Derived.Class.Raised(1) })
	for i, r := range w.rows {
		if review, ok := r.Payload.(row.Review); ok {
			review.Findings = []row.ReviewFinding{{Severity: row.Error}}
			with("error in "+r.ID, func(w *world) { w.rows[i].Payload = review })
		}
		// The witness of a failure speaks against the work, so weakening that one is no bad news.
		if run, _ := r.Payload.(row.Command); run.Exit == 0 && r.Level > rank.Statement {
			with("weaker "+r.ID, func(w *world) { w.rows[i].Level-- })
		}
	}
	return worse
}

func TestBadNewsNeverImprovesADecision(t *testing.T) {
	for name, value := range map[string]string{"rapid.seed": "7", "rapid.checks": "2000", "rapid.nofailfile": "true"} {
		if f := flag.Lookup(name); f.Value.String() == f.DefValue {
			_ = f.Value.Set(value)
		}
	}
	seen := map[Decision]int{}
	rapid.Check(t, func(t *rapid.T) {
		w := anyWorld(t)
		before := w.decide()
		seen[before.Decision]++
		for name, next := range badNews(w) {
			if after := next.decide(); before.Decision.WorseThan(after.Decision) || after.EffectiveRiskClass < before.EffectiveRiskClass {
				t.Fatalf("%s turned %s at %s into %s at %s", name, before.Decision, before.EffectiveRiskClass, after.Decision, after.EffectiveRiskClass)
			}
		}
	})
	if len(seen) < 3 {
		t.Errorf("the worlds were too alike to show anything: %v", seen)
	}
}
