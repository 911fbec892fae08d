package tasks

import (
	"testing"

	"msp-verify/evidence/tasks/internal/contract"
	"msp-verify/evidence/tasks/internal/glob"
	"msp-verify/internal/testtime"
)

func TestContractTakesItsTermsFromTheSpec(t *testing.T) {
	t.Parallel()
	f := claimed(t, "scope: {files_expected: [src/**]}\nbudget: {max_tokens: 100}")
	c := must(f.Contract(slug, 0))
	same(t, c.ClaimedAtCommit, f.git.Git("rev-parse", "HEAD"))
	same(t, c.Scope.FilesExpected, glob.Set{"src/**"})
	same(t, c.CostBudget, contract.CostBudget{MaxRetries: 5, MaxWallClockSeconds: 1800, MaxTokens: 100})
	_, err := f.Contract(slug, 2)
	wantError(t, err, "CONTRACT_VERSION_NOT_FOUND", "newest is 1")
}

func TestEachCounterExhaustsTheBudgetUntilItIsRaised(t *testing.T) {
	testtime.Slow(t)
	t.Parallel()
	f := claimed(t, "budget: {max_retries: 1, max_wall_clock_seconds: 1, max_tokens: 100}")
	f.commit("a.go", "")
	f.wantVerdict("HUMAN", "proof-map-incomplete")
	f.run("ac-1", "sleep", "1")
	must(f.ReportTokens(t.Context(), slug, 60))
	same(t, must(f.ReportTokens(t.Context(), slug, 40)).TokensUsed, 100)

	for _, step := range []struct {
		reason string
		raise  contract.CostBudget
	}{
		{"max-retries", contract.CostBudget{MaxRetries: 9}},
		{"max-wall-clock-seconds", contract.CostBudget{MaxWallClockSeconds: 9000}},
		{"max-tokens", contract.CostBudget{MaxTokens: 101}},
	} {
		v := f.wantVerdict("BLOCK", "cost-budget-exhausted")
		same(t, []string{v.CostBudgetReason, v.Reasons[0].FindingChecks[0]}, []string{step.reason, step.reason})
		same(t, must(f.Task(slug)).State, "blocked")
		must(f.Amend(t.Context(), slug, Amendment{Limits: step.raise, Reason: "More is needed"}))
	}
	f.wantVerdict("HUMAN", "amendment-budget-high")
	_, err := f.Amend(t.Context(), slug, Amendment{Limits: contract.CostBudget{MaxRetries: 99}, Reason: "Again"})
	wantError(t, err, "budget_exhausted", "all 3 amendments")
}

func TestAmendments(t *testing.T) {
	testtime.Slow(t)
	t.Parallel()
	f := claimed(t, "scope: {files_expected: [lib/**], files_forbidden: [core/**]}", "app/secrets/a.txt", "")
	for _, c := range []struct {
		add, remove []string
		code        string
	}{
		{nil, nil, "VALIDATION_ERROR"},
		{nil, []string{"lib/**"}, "VALIDATION_ERROR"},
		{[]string{"../x"}, nil, "INVALID_ARG"},
		{[]string{"lib/a/*.go"}, []string{"absent"}, "NO_SCOPE_CHANGES"},
		{[]string{"lib/**"}, []string{"lib/**"}, "NO_SCOPE_CHANGES"},
		{[]string{"a", "b", "c", "d", "e", "package.json"}, nil, "budget_exhausted"},
		{[]string{"src/auth/a.go"}, nil, "forbidden_path"},
		{[]string{"src/**"}, nil, "forbidden_path"},
		{[]string{"**"}, nil, "forbidden_path"},
		{[]string{"app/**"}, nil, "forbidden_path"},
		{[]string{"core/a.go"}, nil, "forbidden_path"},
	} {
		_, err := f.Amend(t.Context(), slug, Amendment{Add: c.add, Remove: c.remove, Reason: "Needed"})
		wantError(t, err, c.code, "")
	}
	same(t, len(must(f.Evidence(Filter{Kind: "contract-amendment-blocked"}))), 6)

	f.change("docs/a.md", "")
	f.wantFailure("scope")
	amended := must(f.Amend(t.Context(), slug, Amendment{Add: []string{"docs/", "docs/a.md"}, Remove: []string{"lib/**"}, Reason: "Needed"}))
	same(t, amended, Amended{"amd-1", 2, []string{"docs/a.md"}})
	same(t, f.wantVerdict("PASS").ContractVersion, 2)
	same(t, must(f.Contract(slug, 1)).Scope.FilesExpected, glob.Set{"lib/**"})
}
