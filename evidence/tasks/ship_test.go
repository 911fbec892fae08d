package tasks

import (
	"testing"

	"msp-verify/internal/testtime"
)

func (f fixture) obstacles(pr int) (codes []string) {
	// With no repository named, an eligible merge stops before it could call gh.
	m, _ := f.AutoMerge(f.t.Context(), slug, pr, "", "")
	if m.Reasons == nil {
		f.t.Fatal("the merge was not evaluated")
	}
	for _, reason := range m.Reasons {
		codes = append(codes, reason.Code)
	}
	return codes
}

func (f fixture) ack(v Verdict) error {
	_, err := f.Ack(f.t.Context(), slug, v.ID, []string{"Read it"})
	return err
}

func TestLintAloneDoesNotShip(t *testing.T) {
	t.Parallel()
	f := proven(t, "")
	must(f.Block(t.Context(), slug, "Stuck"))
	same(t, must(f.Verify(t.Context(), slug)).State, "ready")
	f.wantNoShip("has no verdict")

	f.wantVerdict("PASS")
	f.commit("src/a.go", "changed")
	f.wantNoShip("for another tree")
	f.run("ac-1", "false")
	f.wantVerdict("FAIL", "evidence-failing", "proof-map-incomplete")
	must(f.Verify(t.Context(), slug))
	f.wantNoShip("newest verdict is FAIL")
}

func TestPassMustStillHoldAtShipping(t *testing.T) {
	testtime.Slow(t)
	t.Parallel()
	for want, since := range map[string]func(fixture){
		"for another tree": func(f fixture) { f.git.Write("extra.go", "") },
		"raised by a bug":  func(f fixture) { f.record(review("bug", veto)) },
		"secrets": func(f fixture) {
			f.commit("leak", awsKey)
			f.git.Remove("leak")
			f.commit()
		},
		"was stopped: Unsure": func(f fixture) {
			must(f.Escalate(t.Context(), slug, "human", "Unsure"))
			must(f.Verify(t.Context(), slug))
		},
	} {
		f := proven(t, "")
		f.wantVerdict("PASS")
		since(f)
		f.wantNoShip(want)
	}
}

func TestHarnessChangeNeedsItsDelta(t *testing.T) {
	t.Parallel()
	f := claimed(t, "")
	f.change("skills/a/x.go", "", "hooks/pre", "")
	f.wantVerdict("PASS")
	delta := Claim{Kind: "harness-delta", Category: "workflow", ImpactScope: "One skill", Paths: []string{"skills/**"}}
	f.record(delta)
	f.wantNoShip("no harness-delta row names hooks/pre")
	delta.Paths = nil
	f.record(delta)
	f.wantShip()
}

func TestAckIsBoundToAVerdictAndItsTree(t *testing.T) {
	testtime.Slow(t)
	t.Parallel()
	f := proven(t, "risk_class: high")
	first := f.wantVerdict("HUMAN", "auto-merge-not-allowed")
	f.wantNoShip("nobody has acknowledged")
	same(t, f.ack(first), nil)
	f.wantVerdict("HUMAN", "auto-merge-not-allowed")
	f.wantNoShip("nobody has acknowledged")

	f.change("src/a.go", "changed")
	wantError(t, f.ack(first), "not-proven", "for another tree")
	same(t, f.ack(f.wantVerdict("HUMAN", "auto-merge-not-allowed")), nil)
	f.record(review("security", veto))
	f.wantNoShip("no longer holds")

	same(t, f.ack(f.wantVerdict("HUMAN", "effective-risk-critical")), nil)
	f.wantShip()
}

func TestAckAtCriticalRiskDoesNotCoverALaterVeto(t *testing.T) {
	testtime.Slow(t)
	t.Parallel()
	f := proven(t, "risk_class: critical")
	same(t, f.ack(f.wantVerdict("HUMAN", "effective-risk-critical")), nil)
	f.record(review("security", veto))
	f.wantNoShip("a security review has found an error since")
	same(t, f.ack(f.wantVerdict("HUMAN", "effective-risk-critical")), nil)
	f.wantShip()
}

func TestOnlyAnAuthorisedAckAllowsAMerge(t *testing.T) {
	testtime.Slow(t)
	t.Parallel()
	for approvers, want := range map[string][]string{
		osUser(): nil,
		"":       {"verdict-not-pass", "review-ack-missing"},
	} {
		f := claimed(t, "", policies+"owners.yaml", "policy_approver: ["+approvers+"]")
		f.commit("a.go", "")
		v := f.wantVerdict("HUMAN", "proof-map-incomplete")
		same(t, f.obstacles(1), []string{"verdict-not-pass", "review-ack-missing"})
		same(t, f.ack(v), nil)
		same(t, f.obstacles(1), want)
	}
}

func TestNobodyPromotesThemselves(t *testing.T) {
	testtime.Slow(t)
	t.Parallel()
	promotion := "policy_approver: [" + osUser() + "]\nsensitive_waiver: [" + osUser() + "]\n"
	for name, promote := range map[string]func(fixture){
		"in the change": func(f fixture) {
			f.claim()
			f.commit(policies+"owners.yaml", promotion)
		},
		"on the branch, before the claim": func(f fixture) {
			f.git.Git("checkout", "-qb", "feature")
			f.commit(policies+"owners.yaml", promotion)
			f.claim()
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := initialised(t, "risk_class: high")
			f.commit(policies+"owners.yaml", promotion)
			f.commit(policies+"owners.yaml", "policy_approver: [someone-else]")
			promote(f)
			f.change("a.go", "")
			wantError(t, f.ack(f.wantVerdict("HUMAN", "auto-merge-not-allowed")), "not-authorized", "policy_approver")
			// The user was a waiver in the first commit.
			for base, code := range map[string]string{"": "not-authorized", "HEAD~3": "not-authorized", "HEAD": "INVALID_ARG"} {
				_, err := f.Override(t.Context(), slug, Waiver{PR: 1, Reason: "Mine", Base: base})
				wantError(t, err, code, "")
			}
		})
	}
}

func TestOverrideIsBoundToAVerdictAndPullRequest(t *testing.T) {
	testtime.Slow(t)
	t.Parallel()
	f := claimed(t, "", policies+"owners.yaml", "sensitive_waiver: ["+osUser()+"]", policies+"risk.yaml", "rows: []")
	f.change("src/auth/a.go", "")
	unwaived := []string{"sensitive-paths-untouched-without-waiver"}
	f.wantVerdict("PASS")
	same(t, f.obstacles(1), unwaived)
	must(f.Override(t.Context(), slug, Waiver{PR: 1, Reason: "A comment only"}))
	same(t, len(must(f.ShowVerdict(t.Context(), slug, "", 1)).Overrides), 1)
	same(t, f.obstacles(1), nil)
	same(t, f.obstacles(2), unwaived)
	f.wantVerdict("PASS")
	same(t, f.obstacles(1), unwaived)
}

func TestMergeReportsAllItsObstaclesInOrder(t *testing.T) {
	t.Parallel()
	f := initialised(t, "")
	f.commit(specPath, "---\nslug: the-task\nscope: {files_forbidden: [src/**]}\nrollout_plan: {feature_flag: x}\n---\n")
	f.claim()
	f.commit("src/auth/a.go", "")
	f.record(Claim{Command: "make", Exit: new(0)})
	f.wantFailure("scope")
	same(t, f.obstacles(1), []string{
		"verdict-not-pass", "auto-merge-class-disabled", "evidence-witness-too-weak", "forbidden-paths-touched",
		"sensitive-paths-untouched-without-waiver", "rollback-not-witnessed", "spec-score-below-threshold",
	})
	f.commit("b.go", "")
	_, err := f.AutoMerge(t.Context(), slug, 1, "", "")
	wantError(t, err, "VERDICT_NOT_FOUND", "for HEAD's tree")
}
