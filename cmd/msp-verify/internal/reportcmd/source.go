package reportcmd

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"msp-verify/evidence"
	"msp-verify/evidence/baseline"
	"msp-verify/evidence/report"
	"msp-verify/internal/git"
)

// source says where the evidence is and what it should cover.
type source struct {
	// roots is empty for the default root in repoDir.
	roots      []string
	repoDir    string
	inCheckout bool
	options    report.Options
}

func (s *source) load(ctx context.Context, baselinePath string) (*report.Report, error) {
	roots := s.roots
	if len(roots) == 0 {
		root := filepath.Join(s.repoDir, evidence.DefaultRoot)
		if _, err := os.Stat(root); !errors.Is(err, fs.ErrNotExist) {
			roots = []string{root}
		} else if !s.inCheckout {
			return nil, errors.New("this is no msp-skills checkout, and has no " + evidence.DefaultRoot + "; name one with --repo, or name the evidence with --evidence-root")
		}
	}
	options := s.options
	if s.inCheckout && baselinePath != "" {
		options.SameCode = sameCode(ctx, s.repoDir, locate(baselinePath, s.repoDir))
	}
	return report.Load(roots, options)
}

var cleanCommit = regexp.MustCompile(`^[0-9a-f]{12}$`)

// sameCode tests whether a commit differs from the working tree only in the
// baselines, so that committing a baseline does not void the results that it came from.
func sameCode(ctx context.Context, repoDir, baselinePath string) func(commit string) bool {
	var baselines []os.FileInfo
	for _, path := range append(baseline.Paths(baselinePath), baseline.DetailPath(baselinePath)) {
		if info, err := os.Stat(path); err == nil {
			baselines = append(baselines, info)
		}
	}
	repo, answers := git.Repo{Dir: repoDir}, map[string]bool{}
	top, topErr := repo.Line(ctx, "rev-parse", "--show-toplevel")
	isCode := func(name string) bool {
		info, err := os.Lstat(filepath.Join(top, name))
		return err != nil || !slices.ContainsFunc(baselines, func(b os.FileInfo) bool { return os.SameFile(b, info) })
	}
	return func(commit string) bool {
		if _, known := answers[commit]; !known && topErr == nil && cleanCommit.MatchString(commit) {
			changed, err := repo.Fields(ctx, "diff", "--name-only", "-z", "--no-renames", "--no-relative", "--ignore-submodules=none", commit+"^{commit}", "--")
			answers[commit] = err == nil && !slices.ContainsFunc(changed, isCode)
		}
		return answers[commit]
	}
}

// shortest names path from the working folder if it is below it.
func shortest(path string) string {
	here, err := os.Getwd()
	if err != nil {
		return path
	}
	return strings.TrimPrefix(path, here+string(filepath.Separator))
}
