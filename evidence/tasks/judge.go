package tasks

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"msp-verify/evidence/tasks/internal/change"
	"msp-verify/evidence/tasks/internal/fault"
	"msp-verify/evidence/tasks/internal/policy"
	"msp-verify/evidence/tasks/internal/rank"
	"msp-verify/evidence/tasks/internal/row"
	"msp-verify/evidence/tasks/internal/store"
	"msp-verify/evidence/tasks/internal/task"
	"msp-verify/evidence/tasks/internal/verdict"
)

const verbVerify = "task:verify"

var stateAfter = map[verdict.Decision]task.State{
	verdict.Pass: task.Ready, verdict.Fail: task.Verifying, verdict.Human: task.Verifying, verdict.Block: task.Blocked,
}

// Verification is the result of Verify.
type Verification struct {
	ID         string              `json:"id"`
	State      task.State          `json:"state"`
	Verdict    verdict.Decision    `json:"verdict"`
	Violations []row.LintViolation `json:"violations"`
}

// Verify runs the architecture lint. Its PASS is no verdict, and does not allow shipping.
func (p *Project) Verify(ctx context.Context, ref string) (Verification, error) {
	result := Verification{Verdict: verdict.Pass}
	t, err := p.locked(ctx, ref, func(t *Task) error {
		if err := checkJudgeable(t); err != nil {
			return err
		}
		rules, err := p.policyOf(ctx, t.ID)
		if err != nil {
			return err
		}
		if result.Violations, err = p.lint(ctx, rules); err != nil {
			return err
		}
		if len(result.Violations) > 0 {
			result.Verdict = verdict.Fail
			tree, err := p.tree(ctx)
			if err != nil {
				return err
			}
			if _, err := p.append(t.ID, rowsOf(Row{Level: rank.Claimed, Fingerprint: tree.Fingerprint}, result.Violations...)...); err != nil {
				return err
			}
		}
		return p.route(t, row.Transition{To: stateAfter[result.Verdict], TriggerVerb: verbVerify, Verdict: string(result.Verdict)})
	})
	result.ID, result.State = t.ID, t.State
	return result, err
}

// Escalate skips the lint and calls for a person (human) or blocks the task (block). It voids earlier verdicts.
func (p *Project) Escalate(ctx context.Context, ref, decision, reason string) (Verification, error) {
	called := verdict.Decision(strings.ToUpper(decision))
	if called != verdict.Human && called != verdict.Block {
		return Verification{}, fault.Arg("verdict", "the verdict is %q; only human or block can be given by hand", decision)
	}
	if err := needText("reason", reason); err != nil {
		return Verification{}, err
	}
	t, err := p.locked(ctx, ref, func(t *Task) error {
		if err := p.route(t, row.Transition{To: task.Verifying, TriggerVerb: verbVerify}); err != nil {
			return err
		}
		step := row.Transition{From: t.State, To: stateAfter[called], TriggerVerb: verbVerify, Verdict: string(called), Reason: reason}
		if step.To != t.State {
			return p.move(t, step)
		}
		_, err := p.append(t.ID, Row{Payload: step})
		return err
	})
	return Verification{t.ID, t.State, called, []row.LintViolation{}}, err
}

// policyOf is a task's policy, also before the first commit.
func (p *Project) policyOf(ctx context.Context, taskID string) (policy.Policy, error) {
	c, err := p.Contract(taskID, 0)
	if err != nil {
		return policy.Policy{}, err
	}
	head, err := change.Head(ctx, p.repo)
	if err != nil {
		return policy.Policy{}, err
	}
	return p.policies().Load(ctx, head, c.ClaimedAtCommit)
}

// RequestVerdict judges a task, stores the verdict and moves the task. A FAIL, HUMAN or BLOCK is not an error.
// See WithChain for the project's checks.
func (p *Project) RequestVerdict(ctx context.Context, ref, base string) (Verdict, error) {
	return p.request(ctx, ref, base, verdict.Subject{})
}

func (p *Project) request(ctx context.Context, ref, base string, subject verdict.Subject) (result Verdict, err error) {
	chain, err := p.runChain(ctx, ref, base)
	if err != nil {
		return Verdict{}, err
	}
	_, err = p.locked(ctx, ref, func(t *Task) error {
		v, err := p.look(ctx, t.ID, base)
		if err == nil {
			err = cmp.Or(checkJudgeable(t), chain.checkSaw(p.root, v))
		}
		if err != nil {
			return err
		}
		facts, err := p.facts(ctx, v)
		if err != nil {
			return err
		}
		if facts.Cost, err = p.cost(t.ID, v.rows); err != nil {
			return err
		}
		last, err := p.verdicts.Last(t.ID)
		if err != nil {
			return err
		}
		result = verdict.Decide(facts)
		subject.TreeSHA, subject.Fingerprint, subject.Commit, subject.Base = v.headTree, v.tree.Fingerprint, v.span.Head, v.span.Base
		result.Subject, result.PoliciesConsulted, result.ComputedAt = subject, v.policy.Consulted(), now()
		result.ID = store.NewID("vrd", result.ComputedAt, last)
		if err := p.verdicts.Add(result); err != nil {
			return err
		}
		return p.route(t, row.Transition{
			To: stateAfter[result.Decision], TriggerVerb: "verdict:request", Verdict: string(result.Decision), Reason: result.Reasons[0].Message,
		})
	})
	return result, err
}

// StoredVerdict is a verdict with the sign-offs that name it.
type StoredVerdict struct {
	Verdict
	Overrides []Row `json:"overrides"`
	Acks      []Row `json:"acks"`
}

// ShowVerdict returns the verdict with an id; else, given a pull request, the newest for it on HEAD's tree; else the newest.
func (p *Project) ShowVerdict(ctx context.Context, ref, id string, pr int) (StoredVerdict, error) {
	t, err := p.Task(ref)
	if err != nil {
		return StoredVerdict{}, err
	}
	found, err := p.findVerdict(ctx, t.ID, id, pr)
	if err != nil {
		return StoredVerdict{}, err
	}
	rows, err := p.rows.List(t.ID)
	shown := StoredVerdict{found, []Row{}, []Row{}}
	for r, override := range row.Of[row.Override](rows) {
		if override.VerdictID == found.ID {
			shown.Overrides = append(shown.Overrides, r)
		}
	}
	for r, ack := range row.Of[row.Ack](rows) {
		if ack.VerdictID == found.ID {
			shown.Acks = append(shown.Acks, r)
		}
	}
	return shown, err
}

func (p *Project) findVerdict(ctx context.Context, taskID, id string, pr int) (Verdict, error) {
	all, err := p.verdicts.List(taskID)
	if err != nil {
		return Verdict{}, err
	}
	var headTree string
	if pr != 0 {
		if headTree, err = p.repo.Line(ctx, "rev-parse", "--revs-only", "HEAD^{tree}"); err != nil {
			return Verdict{}, err
		}
	}
	for _, v := range slices.Backward(all) {
		switch {
		case id != "" && v.ID != id, pr != 0 && v.Subject.TreeSHA != headTree:
		case pr != 0 && v.Subject.PR != 0 && v.Subject.PR != pr:
			return Verdict{}, fault.New(fault.VerdictNotFound, "verdict %s is for pull request %d, not %d", v.ID, v.Subject.PR, pr)
		default:
			return v, nil
		}
	}
	wanted := strings.TrimSpace("verdict " + id)
	if pr != 0 {
		wanted += " for HEAD's tree"
	}
	return Verdict{}, fault.New(fault.VerdictNotFound, "task %s has no %s", taskID, wanted).Hint("Request one: msp-verify verdict request --task %s", taskID)
}

// rowsOf makes a row like template for each payload.
func rowsOf[T row.Payload](template Row, payloads ...T) []Row {
	rows := make([]Row, len(payloads))
	for i, payload := range payloads {
		rows[i] = template
		rows[i].Payload = payload
	}
	return rows
}
