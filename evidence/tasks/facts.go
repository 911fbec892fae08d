package tasks

import (
	"context"
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"msp-verify/evidence/receipts"
	"msp-verify/evidence/tasks/internal/archlint"
	"msp-verify/evidence/tasks/internal/change"
	"msp-verify/evidence/tasks/internal/contract"
	"msp-verify/evidence/tasks/internal/policy"
	"msp-verify/evidence/tasks/internal/rank"
	"msp-verify/evidence/tasks/internal/risk"
	"msp-verify/evidence/tasks/internal/row"
	"msp-verify/evidence/tasks/internal/trust"
	"msp-verify/evidence/tasks/internal/verdict"
	"msp-verify/internal/textfile"
	"msp-verify/internal/worktree"
)

// riskFacts is the part of the facts that needs no further reading.
func (v *view) riskFacts() verdict.Facts {
	return verdict.Facts{Contract: v.contract, Rules: v.policy.Rules(), Derived: v.policy.Derive(v.paths), Evidence: v.evidence}
}

// facts observes all that a verdict rests on, apart from the cost.
func (p *Project) facts(ctx context.Context, v *view) (f verdict.Facts, err error) {
	f = v.riskFacts()
	c := trust.Change{
		Paths: v.paths, Scope: v.contract.Scope, Scripts: p.scripts(),
		Sensitive: v.policy.Sensitive(), Generated: v.policy.Generated(), RequireSigned: f.Rules.RequireSignedCommits,
	}
	if c.Files, err = change.Files(ctx, p.repo, v.span.Head); err != nil {
		return f, err
	}
	if c.Commits, err = v.span.Commits(ctx, c.RequireSigned); err != nil {
		return f, err
	}
	if c.Patches, err = v.span.Patches(ctx, c.Commits); err != nil {
		return f, err
	}
	if c.Violations, err = p.lint(ctx, v.policy); err != nil {
		return f, err
	}
	f.Findings, f.Dirty, f.Untracked = trust.Verify(c), v.tree.Dirty, v.untrackedSource()
	if f.Rules.RequireCheckChain {
		f.Chain = verdict.ChainOf(receipts.Standing(p.root, v.tree))
	}
	if f.Dirty {
		f.Uncommitted, err = worktree.Changed(ctx, p.root, worktree.Snapshot{Tree: v.headTree}, v.tree)
		untracked := slices.Sorted(slices.Values(v.tree.Untracked))
		f.Uncommitted = slices.DeleteFunc(f.Uncommitted, func(path string) bool {
			_, found := slices.BinarySearch(untracked, path)
			return found
		})
	}
	return f, err
}

// untrackedSource spares only notes at the root, and the papers that were handed in for this task.
func (v *view) untrackedSource() []string {
	papers := map[string]bool{v.task.SpecPath: true}
	for _, r := range v.rows {
		switch payload := r.Payload.(type) {
		case Command:
			papers[payload.ResultsFile] = true
			// Nothing parses a log, so only its name says that it is one.
			if filepath.Ext(payload.LogPath) == ".log" {
				papers[payload.LogPath] = true
			}
		case row.PlanCheck:
			papers[payload.PlanFile] = true
		case row.ThreatModel:
			papers[payload.SourceFile] = true
		case row.Review:
			papers[payload.SourceFile] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(v.tree.Untracked), func(path string) bool {
		return papers[path] || !strings.Contains(path, "/") && risk.IsDocumentation(path) && !strings.HasPrefix(path, ".git")
	})
}

func (p *Project) lint(ctx context.Context, rules policy.Policy) ([]row.LintViolation, error) {
	sets := rules.Architecture()
	if len(sets) == 0 {
		return []row.LintViolation{}, nil
	}
	files, err := change.WorkingFiles(ctx, p.repo)
	if err != nil {
		return nil, err
	}
	return archlint.Lint(p.root, files, sets)
}

func (p *Project) scripts() []string {
	var manifest struct{ Scripts map[string]json.RawMessage }
	_ = textfile.ReadJSON(filepath.Join(p.root, "package.json"), &manifest) // they only feed a reminder
	return slices.Sorted(maps.Keys(manifest.Scripts))
}

// cost is counted from the records, so no counter can drift from them.
func (p *Project) cost(taskID string, rows []Row) (cost contract.Cost, err error) {
	verdicts, err := p.verdicts.List(taskID)
	for _, v := range verdicts {
		if v.Decision == verdict.Fail || v.Decision == verdict.Human {
			cost.RetryCount++
		}
	}
	var millis int64
	for _, r := range rows {
		switch payload := r.Payload.(type) {
		case Command:
			if r.Level == rank.ByVerifier {
				millis += payload.DurationMS
			}
		case row.Rollback:
			millis += payload.DurationMS
		case row.Tokens:
			cost.TokensUsed += payload.Tokens
		}
	}
	cost.WallClockElapsedSeconds = float64(millis) / 1000
	return cost, err
}
