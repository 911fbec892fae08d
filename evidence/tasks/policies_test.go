package tasks

import (
	"fmt"
	"testing"

	"msp-verify/evidence/tasks/internal/rank"
	"msp-verify/internal/testtime"
)

const allowHigh = "auto_merge_allowed: {low: true, medium: true, high: true}\n"

func (f fixture) pending() (rules []string) {
	for _, l := range must(f.PendingPolicy(f.t.Context())) {
		rules = append(rules, fmt.Sprintf("%s %s>%s committed=%t", l.Rule, l.From, l.To, l.Commit != ""))
	}
	return rules
}

func TestDefaultPolicyPassesACleanTask(t *testing.T) {
	t.Parallel()
	f := proven(t, "")
	same(t, f.wantVerdict("PASS").Cost.RetryCount, 0)
	same(t, f.pending(), nil)
}

func TestChangeCannotLoosenItsOwnPolicy(t *testing.T) {
	t.Parallel()
	f := initialised(t, "")
	f.commitAged(100)
	f.claim()
	f.commitAged(90, "src/auth/a.go", "")
	loose := []string{
		policies + "sensitive-paths.yaml", "paths: []", policies + "autopilot.yaml", allowHigh,
		policies + "risk.yaml", "rows: [{signal: diff-source-only, derived_class: low}]",
	}
	f.git.Write(loose...)
	same(t, must(f.CheckPolicy(t.Context(), slug, "")).EffectiveRiskClass, rank.Critical)
	// Even with a date that puts the wait behind it.
	f.commitAged(80)
	f.run("ac-1", "true")
	f.wantVerdict("HUMAN", "threat-model-required", "effective-risk-critical")
}

func TestTighteningAppliesAtOnce(t *testing.T) {
	t.Parallel()
	f := proven(t, "")
	f.git.Write(policies+"sensitive-paths.yaml", "paths: [src/*.go]")
	same(t, must(f.CheckPolicy(t.Context(), slug, "")).SensitivePaths.MatchedPaths, []string{"src/a.go"})
}

func TestLooseningWaitsThirtyDays(t *testing.T) {
	testtime.Slow(t)
	t.Parallel()
	for name, c := range map[string]struct {
		first, loosened int
		onBranch        bool
		want            []string
	}{
		"waiting":                     {100, 29, false, []string{"HUMAN", "auto-merge-not-allowed"}},
		"over":                        {100, 31, false, []string{"PASS"}},
		"dated before its parent":     {1, 31, false, []string{"HUMAN", "auto-merge-not-allowed"}},
		"not yet on the project line": {100, 31, true, []string{"HUMAN", "auto-merge-not-allowed"}},
	} {
		t.Run(name, func(t *testing.T) {
			f := initialised(t, "risk_class: high")
			f.commitAged(c.first)
			if c.onBranch {
				f.git.Git("checkout", "-qb", "feature")
			}
			f.commitAged(c.loosened, policies+"autopilot.yaml", allowHigh)
			f.claim()
			f.change("a.go", "")
			f.wantVerdict(c.want...)
		})
	}
}

func TestBrokenEditionDoesNotShortenTheWait(t *testing.T) {
	t.Parallel()
	f := initialised(t, "")
	f.commitAged(100)
	f.commitAged(50, policies+"autopilot.yaml", "[")
	f.commit(policies+"autopilot.yaml", allowHigh)
	same(t, f.pending(), []string{"auto_merge_allowed.high false>true committed=true"})
}

func TestPendingSeesEachKindOfLoosening(t *testing.T) {
	t.Parallel()
	f := initialised(t, "",
		policies+"sensitive-paths.yaml", "paths: [a/**, b/x.go]", policies+"release.yaml", "require_signed_commits: true",
		policies+"risk.yaml", "rows: [{signal: diff-modifies-migrations, derived_class: high}, {signal: diff-modifies-build-config, derived_class: low}]")
	f.commit()
	f.commit(policies+"sensitive-paths.yaml", "paths: [b/**]", policies+"release.yaml", "require_proof_map_complete: false",
		policies+"risk.yaml", "rows: [{signal: diff-modifies-build-config, derived_class: low}, {signal: diff-modifies-migrations, derived_class: high}, {signal: diff-docs-only, derived_class: low}]")
	f.git.Write(policies+"autopilot.yaml", "required_witness_level: {high: witnessed-by-ci}")
	same(t, f.pending(), []string{
		"required_witness_level.high witnessed-by-verifier>witnessed-by-ci committed=false",
		"diff-modifies-migrations high>low committed=true",
		"diff-docs-only medium>low committed=true",
		"require_proof_map_complete true>false committed=true",
		"require_signed_commits true>false committed=true",
		"a/** sensitive>removed committed=true",
	})
}

func TestDamagedPolicyStopsTheVerdict(t *testing.T) {
	t.Parallel()
	f := proven(t, "")
	for _, c := range []struct{ file, text, want string }{
		{"sensitive-paths.yaml", "paths: [", "line 1"},
		{"sensitive-paths.yaml", "", "paths is missing"},
		{"sensitive-paths.yaml", "globs: [a]", `unknown key "globs"`},
		{"sensitive-paths.yaml", "paths: src/**", `"paths" must be a list`},
		{"sensitive-paths.yaml", `paths: ['src\auth\**']`, "must use /"},
		{"sensitive-paths.yml", "paths: []", "would be ignored"},
		{"autopilot.yaml", "auto_merge_allowed: {severe: true}", `unknown risk class "severe"`},
		{"autopilot.yaml", "auto_merge_allowed: {low: maybe}", `"low" must be true or false, not "maybe"`},
		{"autopilot.yaml", "auto_merge_allowed: {low: false, Low: true}", `"Low" means the same`},
		{"autopilot.yaml", "required_witness_level: {low: seen}", "unknown witness level"},
		{"autopilot.yaml", "required_witness_level:\n  high:\n", "has no value"},
		{"release.yaml", "version: 2", "reads version 1"},
		{"risk.yaml", "rows: [{signal: diff-big, derived_class: low}]", "unknown signal"},
		{"risk.yaml", "rows: [{signal: diff-docs-only}]", "derived_class is missing"},
		{"generated.yaml", "pairs: [{generated: [a]}]", "needs both"},
		{"architecture.yaml", "layers: ['src/*']", "must be a folder"},
	} {
		f.git.Write(policies+c.file, c.text)
		_, err := f.RequestVerdict(t.Context(), slug, "")
		wantError(t, err, "", policies+c.file)
		wantError(t, err, "", c.want)
		f.git.Remove(policies + c.file)
	}
	_, err := f.ShowVerdict(t.Context(), slug, "", 0)
	wantError(t, err, "VERDICT_NOT_FOUND", "no verdict")
}

func TestPlanCheckSharesTheVerdictsView(t *testing.T) {
	t.Parallel()
	f := claimed(t, "scope: {files_expected: [src/**, docs/**, svc/**], files_forbidden: [src/core/**]}", "svc/go.mod", "",
		policies+"risk.yaml", "rows: [{signal: diff-intersects-sensitive-security, derived_class: critical}, "+
			"{signal: diff-modifies-dependency-manifests, derived_class: high}, {signal: diff-docs-only, derived_class: high}]")
	for intended, want := range map[string][]string{
		"src/a.go":        nil,
		"src/util/*.go":   nil,
		"src/auth/new.go": {"risk-class-too-low"},
		"docs/a.md":       {"risk-class-too-low"},
		"svc/*":           {"risk-class-too-low"},
		"src/core/a.go":   {"scope-widens"},
		"*/a.go":          {"scope-widens"},
		"src/**":          {"scope-widens", "risk-class-too-low"},
	} {
		const file = ".msp-verify/runs/plan.yaml"
		f.git.Write(file, fmt.Sprintf("{intendedFiles: [%q], riskClass: Medium, proofSet: [{criterionId: ac-1, evidenceKinds: [command]}]}", intended))
		var got []string
		for _, finding := range must(f.CheckPlan(t.Context(), slug, file)).Findings {
			got = append(got, finding.Check)
		}
		if fmt.Sprint(got) != fmt.Sprint(want) {
			t.Errorf("%s: got %v, want %v", intended, got, want)
		}
	}
}
