package tasks

import (
	"context"
	"path/filepath"
	"slices"

	"msp-verify/evidence/tasks/internal/change"
	"msp-verify/evidence/tasks/internal/fault"
	"msp-verify/evidence/tasks/internal/github"
	"msp-verify/evidence/tasks/internal/pinned"
	"msp-verify/evidence/tasks/internal/policy"
	"msp-verify/evidence/tasks/internal/proof"
	"msp-verify/evidence/tasks/internal/spec"
	"msp-verify/internal/digest"
	"msp-verify/internal/textfile"
	"msp-verify/internal/worktree"
)

// view is a task, its change and its evidence at one moment.
type view struct {
	task     Task
	contract Contract
	tree     worktree.Snapshot
	// headTree is the id of HEAD's tree.
	headTree string
	span     change.Range
	paths    []string
	loader   *policy.Loader
	policy   policy.Policy
	rows     []Row
	evidence proof.Standing
}

// look gathers a view. An empty base is the commit at which the task was claimed.
func (p *Project) look(ctx context.Context, ref, base string) (v *view, err error) {
	v = &view{loader: p.policies()}
	if v.task, err = p.Task(ref); err != nil {
		return nil, err
	}
	if v.contract, err = p.Contract(v.task.ID, 0); err != nil {
		return nil, err
	}
	if v.tree, err = p.tree(ctx); err != nil {
		return nil, err
	}
	head := v.tree.Head
	if head == "" {
		return nil, fault.New(fault.NoCommits, "the repository has no commits, so there is no change to judge").Hint("Commit the work first.")
	}
	if v.headTree, err = p.repo.Line(ctx, "rev-parse", head+"^{tree}"); err != nil {
		return nil, err
	}
	if base, err = change.Base(ctx, p.repo, head, v.contract.ClaimedAtCommit, base); err != nil {
		return nil, err
	}
	v.span = change.Range{Repo: p.repo, Base: base, Head: head}
	if v.paths, err = p.changedPaths(ctx, v); err != nil {
		return nil, err
	}
	if v.policy, err = v.loader.Load(ctx, head, base); err != nil {
		return nil, err
	}
	if v.rows, err = p.rows.List(v.task.ID); err != nil {
		return nil, err
	}
	v.evidence = p.weigh(v.rows, v.tree.Fingerprint)
	return v, nil
}

// changedPaths leaves out the task's own spec if the change adds it just as it
// was claimed: that is the terms of the work, and no part of it.
func (p *Project) changedPaths(ctx context.Context, v *view) ([]string, error) {
	paths, err := v.span.Paths(ctx)
	own := slices.Index(paths, v.task.SpecPath)
	if err != nil || own < 0 {
		return paths, err
	}
	if before, err := p.specSum(ctx, v.span.Base, v.task.SpecPath); err != nil || before != "" {
		return paths, err
	}
	after, err := p.specSum(ctx, v.span.Head, v.task.SpecPath)
	if after == v.contract.Spec.SHA256 {
		paths = slices.Delete(paths, own, own+1)
	}
	return paths, err
}

// specSum is the hash that a spec has in a commit, or empty if it is not there.
func (p *Project) specSum(ctx context.Context, commit, path string) (string, error) {
	if !filepath.IsLocal(path) {
		return "", nil
	}
	if found, err := change.Files(ctx, p.repo, commit, path); len(found) == 0 {
		return "", err
	}
	text, err := p.repo.Output(ctx, "cat-file", "blob", commit+":"+path)
	return digest.Bytes(textfile.Decode(text)), err
}

// weigh first withdraws the proof of each run whose receipt or run folder has changed since it was recorded.
func (p *Project) weigh(rows []Row, fingerprint string) proof.Standing {
	auditor := pinned.Auditor{Root: p.root}
	for i, r := range rows {
		if run, ok := r.Payload.(Command); ok && r.Fingerprint == fingerprint && run.Exit == 0 && run.Unproven == "" {
			run.Unproven = auditor.Damage(run)
			rows[i].Payload = run
		}
	}
	return proof.Weigh(rows, fingerprint, github.Job())
}

// owners reads who may sign off from before the change: at the claim, at the
// fork from the main line, and at the base. So a base can only narrow the lists.
func (v *view) owners(ctx context.Context) (owners policy.Owners, approversNamed bool, err error) {
	trunk, err := change.Trunk(ctx, v.span.Repo, v.span.Head)
	if err != nil {
		return policy.Owners{}, false, err
	}
	commits := []string{v.contract.ClaimedAtCommit, v.span.Base}
	if trunk != "" {
		commits = append(commits, trunk)
	}
	return v.loader.Owners(ctx, slices.Compact(commits)...)
}

// deploySpec is the spec as claimed. Only deploy fields that it lacked come from the file as it is now.
func (p *Project) deploySpec(t Task, c Contract) (*spec.Spec, error) {
	s := c.Spec
	if s.Rollout != nil && s.Signals != nil || !exists(p.file(t.SpecPath)) {
		return &s, nil
	}
	current, err := spec.Read(p.file(t.SpecPath))
	if err != nil {
		return nil, err
	}
	if s.Rollout == nil {
		s.Rollout = current.Rollout
	}
	if s.Signals == nil {
		s.Signals = current.Signals
	}
	return &s, nil
}
