package receipts

import (
	"cmp"
	"slices"

	"msp-verify/internal/worktree"
)

// Standing returns the newest run receipt for a strict snapshot, and its path; nil if there is none.
// A check that it skipped has the result of the last run that did not, so that a skip clears no failure.
func Standing(root string, tree worktree.Snapshot) (newest *Receipt, path string) {
	found := search(root, worktree.KindTree, tree.Tracked)
	if tree.Fingerprint != tree.Tracked {
		found = slices.Concat(found, search(root, worktree.KindStrict, tree.Fingerprint))
		slices.SortStableFunc(found, byAge)
	}
	for _, s := range found {
		if !s.saw(tree) || s.FormatVersion > FormatVersion || s.Verifier == "" || s.Verdict != Judge(s.Checks) {
			continue
		}
		if newest != nil {
			s.inherit(newest.Checks)
		}
		newest, path = s.Receipt, s.path
	}
	return newest, path
}

// saw reports whether the run had no file that tree lacks. Code may build only with one that was never added.
func (r *Receipt) saw(tree worktree.Snapshot) bool {
	if r.FingerprintKind == worktree.KindStrict {
		return *r.Fingerprint == tree.Fingerprint || *r.Fingerprint == tree.Tracked
	}
	gone := func(path string) bool { return !slices.Contains(tree.Untracked, path) }
	return r.UntrackedCount != nil && *r.UntrackedCount == len(r.Untracked) && !slices.ContainsFunc(r.Untracked, gone)
}

func (r *Receipt) inherit(earlier []Check) {
	for i, check := range r.Checks {
		at := slices.IndexFunc(earlier, func(old Check) bool { return old.Name == check.Name && old.Status != Skip })
		if check.Status == Skip && !check.Failed() && at >= 0 {
			r.Checks[i] = earlier[at]
		}
	}
	r.Verdict = Judge(r.Checks)
}

// tracked is the fingerprint of the tracked files of a receipt that is bound to a tree.
func (r *Receipt) tracked() string { return cmp.Or(r.TrackedFingerprint, *r.Fingerprint) }
