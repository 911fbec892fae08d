// Package proof works out what a task's rows show about one tree.
package proof

import (
	"slices"

	"msp-verify/evidence/tasks/internal/rank"
	"msp-verify/evidence/tasks/internal/row"
)

// Standing is the evidence that counts now. Each row has the level that it can be trusted at.
type Standing struct {
	// Current holds all rows about the tree.
	Current []row.Row
	// Failing holds, for each command that stands failed on the tree, its newest failure.
	Failing []row.Row
	// Vetoes holds the reviews with errors that still stand, whichever tree they saw.
	Vetoes []row.Row

	runs map[invocation]history
}

type invocation struct{ dir, command string }

type history struct {
	// failure is the newest one that stands, and doubt the level needed to clear it.
	failure string
	doubt   rank.Level
	// best is the level of the strongest pass.
	best rank.Level
}

// Weigh judges rows, oldest first, against a tree. job names the CI job that asks, if one does.
func Weigh(rows []row.Row, fingerprint, job string) Standing {
	s := Standing{runs: map[invocation]history{}, Vetoes: vetoes(rows, fingerprint)}
	for _, r := range rows {
		if r.Fingerprint != fingerprint {
			continue
		}
		// Anyone can set the variables of CI, so a row is believed only inside the job that made it.
		if r.Level == rank.ByCI && (job == "" || r.CIJob != job) {
			r.Level = rank.Claimed
		}
		s.Current = append(s.Current, r)
	}
	for r, run := range row.Of[row.Command](s.Current) {
		h := s.runs[invocationOf(run)]
		switch {
		case run.Exit != 0 && !run.NothingRan:
			h.failure, h.doubt = r.ID, max(h.doubt, r.Level)
		case passed(run):
			h.best = max(h.best, r.Level)
			// A claim does not undo a failure that was seen.
			if r.Level >= h.doubt {
				h.failure, h.doubt = "", 0
			}
		}
		s.runs[invocationOf(run)] = h
	}
	for r, run := range row.Of[row.Command](s.Current) {
		if s.runs[invocationOf(run)].failure == r.ID {
			s.Failing = append(s.Failing, r)
		}
	}
	return s
}

func invocationOf(run row.Command) invocation { return invocation{run.Dir, run.Command} }

func passed(run row.Command) bool { return run.Exit == 0 && run.Unproven == "" }

// vetoes keeps each veto until its reviewer has looked at another tree. Going back to the vetoed tree revives it.
func vetoes(rows []row.Row, fingerprint string) (standing []row.Row) {
	seenLater := map[string]map[string]bool{}
	for _, r := range slices.Backward(rows) {
		review, ok := r.Payload.(row.Review)
		if !ok {
			continue
		}
		if seenLater[review.Reviewer] == nil {
			seenLater[review.Reviewer] = map[string]bool{}
		}
		trees := seenLater[review.Reviewer]
		trees[r.Fingerprint] = true
		if review.Vetoes() && (r.Fingerprint == fingerprint || len(trees) == 1) {
			standing = append(standing, r)
		}
	}
	slices.Reverse(standing)
	return standing
}

// supports reports whether a current row speaks for the work.
func (s Standing) supports(r row.Row) bool {
	switch payload := r.Payload.(type) {
	case row.Command:
		return passed(payload) && s.runs[invocationOf(payload)].failure == ""
	case row.Review:
		return false
	}
	return true
}

// Below lists the current rows under a level. A command that has passed at that level is not among them.
func (s Standing) Below(level rank.Level) (weak []row.Row) {
	for _, r := range s.Current {
		run, isRun := r.Payload.(row.Command)
		if r.Level < level && (!isRun || s.runs[invocationOf(run)].best < level) {
			weak = append(weak, r)
		}
	}
	return weak
}

// Raise applies the vetoes, and then any conflict with other pull requests, to a class.
func (s Standing) Raise(class rank.Class) rank.Class {
	for _, review := range row.Of[row.Review](s.Vetoes) {
		if class = class.Raised(1); review.Reviewer == "security" {
			class = rank.Critical
		}
	}
	if row.Has[row.Conflict](s.Current) {
		class = class.Raised(1)
	}
	return class
}

// FailedLookup returns the newest look-up of conflicting pull requests, if that failed.
func (s Standing) FailedLookup() (id string, failed row.ConflictLookup) {
	for r, lookup := range row.Of[row.ConflictLookup](s.Current) {
		if id, failed = "", lookup; lookup.Error != "" {
			id = r.ID
		}
	}
	return id, failed
}

// Rollback returns the id of the newest run of command, if that passed and was witnessed.
func (s Standing) Rollback(command string) (id string) {
	for r, run := range row.Of[row.Rollback](s.Current) {
		if run.Command != command {
			continue
		}
		if id = ""; run.Exit == 0 && r.Level >= rank.ByCI {
			id = r.ID
		}
	}
	return id
}
