package tasks

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"msp-verify/evidence/tasks/internal/rank"
	"msp-verify/internal/term"
	"msp-verify/internal/testtime"
)

func TestCallerCanOnlyLowerTheWitnessLevel(t *testing.T) {
	t.Parallel()
	f := claimed(t, "")
	claim := Claim{Command: "make test", Exit: new(0), Criterion: "ac-1"}
	for _, claim.Witness = range []string{"witnessed-by-verifier", "witnessed-by-ci"} {
		_, err := f.Record(t.Context(), slug, claim)
		wantError(t, err, "INVALID_ARG", "cannot be claimed")
	}
	_, err := f.Record(t.Context(), slug, Claim{Kind: "manual-note", Note: "Trust me", Witness: "agent-claimed-locally"})
	wantError(t, err, "INVALID_ARG", "cannot be claimed")

	f.commit("a.go", "")
	claim.Witness = "agent-claimed-and-not-reproducible"
	same(t, f.record(claim).Level, rank.Statement)
	same(t, f.wantVerdict("HUMAN", "proof-map-incomplete").ProofMap[0].Status, "under-witnessed")
	same(t, f.run("ac-1", "true").Level, rank.ByVerifier)
	f.wantVerdict("PASS")
}

func TestCILevelCountsOnlyInsideItsJob(t *testing.T) {
	f := proven(t, "rollout_plan: {rollback_command: 'test -f src/a.go'}")
	t.Setenv("GITHUB_ACTIONS", "true")
	t.Setenv("GITHUB_RUN_ID", "1")
	rollbackHolds := func() bool {
		return must(f.DeployGate(t.Context(), slug, "")).Payload.(Readiness).Checks.Rollback.OK
	}
	same(t, f.record(Claim{Command: "make", Exit: new(0)}).Level, rank.Claimed)
	same(t, must(f.Rollback(t.Context(), slug, "", nil)).Level, rank.ByCI)
	same(t, rollbackHolds(), true)
	t.Setenv("GITHUB_RUN_ID", "2")
	same(t, rollbackHolds(), false)
	t.Setenv("GITHUB_ACTIONS", "")
	same(t, rollbackHolds(), false)
}

func TestFailingEvidenceIsNoProof(t *testing.T) {
	testtime.Slow(t)
	t.Parallel()
	f := claimed(t, "")
	f.commit("a.go", "")
	marker := filepath.Join(t.TempDir(), "healthy")
	flaky := []string{"test", "-d", marker}
	f.run("ac-1", flaky...)
	f.wantVerdict("FAIL", "evidence-failing", "proof-map-incomplete")

	f.run("ac-1", "true")
	f.record(Claim{Command: term.Command(flaky...), Exit: new(0), Criterion: "ac-1"})
	f.wantVerdict("FAIL", "evidence-failing")

	same(t, os.Mkdir(marker, 0o755), nil)
	f.run("", flaky...)
	f.wantVerdict("PASS")
	same(t, os.Remove(marker), nil)
	f.run("", flaky...)
	f.wantNoShip("no longer holds")
}

func TestReviewWithAnErrorCoversNothing(t *testing.T) {
	t.Parallel()
	f := claimed(t, "risk_class: low")
	f.commit("README.md", "Hello")
	claim := review("bug", veto)
	claim.Criterion = "ac-1"
	f.record(claim)
	same(t, f.wantVerdict("HUMAN", "proof-map-incomplete").EffectiveRiskClass, rank.Medium)
}

func TestNothingPassesWithoutProof(t *testing.T) {
	t.Parallel()
	f := claimed(t, "risk_class: low")
	f.commit("README.md", "Hello")
	f.run("", "true")
	f.wantVerdict("HUMAN", "proof-map-incomplete")

	f = proven(t, "")
	must(f.Abandon(t.Context(), slug, "Its spec is replaced"))
	f.commit(specPath, "---\nslug: the-task\n---\n")
	f.claim()
	f.commit("b.go", "")
	if v := f.wantVerdict("HUMAN", "proof-map-incomplete"); !strings.Contains(v.Reasons[0].Message, "no acceptance criteria") {
		t.Errorf("got %q", v.Reasons[0].Message)
	}
}

func TestEvidenceIsTiedToATree(t *testing.T) {
	t.Parallel()
	f := claimed(t, "risk_class: high")
	f.commit("a.go", "one")
	f.record(Claim{Kind: "manual-note", Note: "Looks right", Criterion: "ac-1"})
	f.run("ac-1", "true")
	f.wantVerdict("HUMAN", "evidence-witness-level-insufficient")

	f.commit("a.go", "two")
	f.wantVerdict("HUMAN", "proof-map-incomplete")

	// Proof of uncommitted work holds once it is committed, and a claim is outdone by a witnessed run.
	f.git.Write("new.go", "three")
	f.record(Claim{Command: "true", Exit: new(0), Criterion: "ac-1"})
	f.run("ac-1", "true")
	f.commit()
	f.wantVerdict("HUMAN", "auto-merge-not-allowed")
}

func TestVetoLastsUntilThatReviewerSeesANewerTree(t *testing.T) {
	testtime.Slow(t)
	t.Parallel()
	f := proven(t, "budget: {max_retries: 9}")
	f.record(review("security", veto))
	f.record(review("security", "[]"))
	f.wantVerdict("HUMAN", "effective-risk-critical")

	f.change("src/a.go", "package b\n")
	f.record(review("bug", "[]"))
	f.wantVerdict("HUMAN", "effective-risk-critical")
	f.record(review("security", `[{"severity": "WARN", "message": "Odd"}]`))
	f.wantVerdict("PASS")

	f.change("src/a.go", "package a\n")
	f.wantVerdict("HUMAN", "effective-risk-critical")
}

func TestRunThatChangesTheTreeProvesNothing(t *testing.T) {
	t.Parallel()
	f := claimed(t, "")
	f.commit("a.go", "broken")
	f.run("ac-1", "sh", "-c", "echo fixed > a.go")
	f.git.Write("a.go", "broken")
	if note := f.wantVerdict("HUMAN", "proof-map-incomplete").ProofMap[0].Note; !strings.Contains(note, "changed during the run (a.go)") {
		t.Errorf("got note %q", note)
	}
}

func TestRunRecordsHowACommandEnded(t *testing.T) {
	t.Parallel()
	f := claimed(t, "")
	run := f.run("", "sh", "-c", "echo out; echo err >&2; kill -TERM $$").Payload.(Command)
	same(t, run.Exit, 143)
	same(t, len(f.git.Read(run.LogPath)), len("out\nerr\n"))

	slow := must(f.Run(t.Context(), slug, Execution{Argv: []string{"sleep", "600"}, Timeout: time.Millisecond}))
	same(t, slow.Payload.(Command).Exit, 124)

	_, err := f.Run(t.Context(), slug, Execution{Argv: []string{"./no-such-program"}})
	wantError(t, err, "", "nothing was recorded")
	same(t, len(must(f.Evidence(Filter{Kind: "command"}))), 2)
}

func TestBadClaimsAreRefused(t *testing.T) {
	t.Parallel()
	f := claimed(t, "")
	for want, claim := range map[string]Claim{
		"the task has: ac-1":         {Command: "x", Exit: new(0), Criterion: "ac-2"},
		"give the exit code":         {Command: "x"},
		"give the command":           {},
		"belongs to kind manual":     {Command: "x", Exit: new(0), Note: "both"},
		"must not be blank":          {Kind: "manual-note", Note: " "},
		"cannot be recorded by hand": {Kind: "review-ack"},
		"a clean review is []":       review("bug", ""),
		"use one of bug":             review("style", "[]"),
		"use one of info":            review("bug", `[{"severity": "fatal", "message": "x"}]`),
		"must be a list":             review("bug", `{"findings": []}`),
		"from 0 to 1":                {Kind: "ai-review", Reviewer: "bug", Findings: "[]", Confidence: new(1.5)},
		"committed no change under":  {Kind: "harness-delta", Category: "policy", ImpactScope: "All"},
	} {
		_, err := f.Record(t.Context(), slug, claim)
		wantError(t, err, "INVALID_ARG", want)
	}
	same(t, len(must(f.Evidence(Filter{}))), 1)
}

func TestHollowThreatModelIsRefused(t *testing.T) {
	t.Parallel()
	f := claimed(t, "")
	f.change("src/auth/login.go", "package auth\n")
	f.wantVerdict("HUMAN", "threat-model-required", "effective-risk-critical")

	claim := Claim{Kind: "threat-model", ThreatModelFile: "threats.yaml"}
	const start = "residualRisk: low\nassets: [Sessions]\nthreatCategories: [Spoofing]\n"
	for text, want := range map[string]string{
		"{assets: [], threatCategories: [], mitigations: [], residualRisk: low}": "at least one entry",
		start + "mitigations: [{threat: Replay, mitigation: ' '}]":               "needs both",
	} {
		f.git.Write("threats.yaml", text)
		_, err := f.Record(t.Context(), slug, claim)
		wantError(t, err, "", want)
	}
	f.git.Write("threats.yaml", start+"mitigations: [{threat: Replay, mitigation: Nonces}]")
	f.record(claim)
	f.run("ac-1", "true")
	f.wantVerdict("HUMAN", "effective-risk-critical")
}

func TestOnlyTheClaimedRollbackCommandCounts(t *testing.T) {
	t.Parallel()
	f := proven(t, "rollout_plan: {rollback_command: 'exit 7'}")
	_, err := f.Rollback(t.Context(), slug, "true", nil)
	wantError(t, err, "not-proven", "exit 7")

	f.git.Write(specPath, strings.Replace(f.git.Read(specPath), "exit 7", "true", 1))
	same(t, must(f.Rollback(t.Context(), slug, "", nil)).Payload.(Rollback).Exit, 7)
	same(t, must(f.DeployGate(t.Context(), slug, "")).Payload.(Readiness).Checks.Rollback.OK, false)
}
