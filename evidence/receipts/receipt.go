// Package receipts stores what a project's checks showed for one exact tree.
package receipts

import (
	"time"

	"msp-verify/internal/selfproof"
	"msp-verify/internal/worktree"
)

// FormatVersion is the version of a stored receipt.
const FormatVersion = 1

// The kinds of receipt. Only KindRun can open the gate.
const (
	KindRun      = "run"
	KindSelftest = "selftest"
	// KindYield records that the gate let an agent stop on a tree without a PASS.
	KindYield = "yield"
)

// maxListed bounds the untracked paths that a receipt names.
const maxListed = 200

// Status is the result of a check, or the verdict of a chain.
type Status string

// A check is Pass, Fail or Skip; a chain is Pass, Fail or NothingDetected.
const (
	Pass            Status = "PASS"
	Fail            Status = "FAIL"
	Skip            Status = "SKIP"
	NothingDetected Status = "NOTHING_DETECTED"
)

// Check is one check of a chain, as it was resolved and as it ended.
type Check struct {
	Name string `json:"name"`
	// Cmd is for display, and is never run again.
	Cmd string `json:"cmd"`
	// Definition is what stands behind Cmd, such as the text of an npm script.
	Definition string `json:"definition,omitempty"`
	// Step is the check's rung on the validation ladder.
	Step     string `json:"step,omitempty"`
	Required bool   `json:"required,omitempty"`
	Status   Status `json:"status"`
	// Exit is nil if the check was skipped, timed out or did not start.
	Exit       *int    `json:"exit"`
	Seconds    float64 `json:"duration_s"`
	SkipReason *string `json:"skip_reason"`
	OutputTail string  `json:"output_tail"`
	// Evidence is the sealed run folder of a connector's check.
	Evidence string `json:"evidence,omitempty"`
}

// Receipt is one run of a chain. What git could not tell is nil.
type Receipt struct {
	FormatVersion  int       `json:"format_version"`
	TaskID         string    `json:"task_id"`
	Kind           string    `json:"kind"`
	Root           string    `json:"cwd"`
	Started        time.Time `json:"started"`
	Finished       time.Time `json:"finished"`
	Head           *string   `json:"head"`
	Dirty          *bool     `json:"dirty"`
	UntrackedCount *int      `json:"untracked_count"`
	// Untracked names the first of them.
	Untracked       []string `json:"untracked,omitempty"`
	Unmerged        []string `json:"unmerged,omitempty"`
	Fingerprint     *string  `json:"tree_fingerprint"`
	FingerprintKind string   `json:"fingerprint_kind"`
	// TrackedFingerprint lets a strict receipt serve a gate that is not strict.
	TrackedFingerprint string  `json:"tracked_fingerprint,omitempty"`
	Checks             []Check `json:"checks"`
	// ChainChanges says how the chain differs from the committed one.
	ChainChanges []string `json:"chain_changes,omitempty"`
	Notes        []string `json:"notes,omitempty"`
	Verdict      Status   `json:"verdict"`
	// Verifier is the SHA-256 of the msp-verify executable.
	Verifier            string `json:"verifier_sha256"`
	CanFailDemonstrated bool   `json:"can_fail_demonstrated"`
}

// Begin starts a receipt. An empty id becomes the time, to which Finish adds a number if that name is taken.
func Begin(kind, id, root string) *Receipt {
	started := now()
	if id == "" {
		id = timeID(kind, started)
	}
	return &Receipt{FormatVersion: FormatVersion, TaskID: id, Kind: kind, Root: root, Started: started, FingerprintKind: worktree.KindTree, Checks: []Check{}}
}

func timeID(kind string, started time.Time) string {
	id := started.Format("20060102T150405Z")
	if kind != KindRun {
		return kind + "-" + id
	}
	return id
}

// Bind ties the receipt to a tree.
func (r *Receipt) Bind(tree worktree.Snapshot) {
	if tree.Head != "" {
		r.Head = &tree.Head
	}
	r.Dirty, r.Fingerprint, r.FingerprintKind = &tree.Dirty, &tree.Fingerprint, tree.Kind
	r.UntrackedCount = new(len(tree.Untracked))
	r.Untracked, r.Unmerged = tree.Untracked[:min(len(tree.Untracked), maxListed)], tree.Unmerged
	if tree.Kind == worktree.KindStrict {
		r.TrackedFingerprint = tree.Tracked
	}
}

// Finish gives the receipt its verdict, stores it, and returns its path.
func (r *Receipt) Finish() (string, error) {
	hash, err := selfproof.ExecutableHash()
	if err != nil {
		return "", err
	}
	r.Finished, r.Verdict = now(), Judge(r.Checks)
	r.Verifier, r.CanFailDemonstrated = hash, selfproof.Checks.Holds()
	return save(r)
}

// ExitCode is 0 for PASS, 3 for NOTHING_DETECTED and otherwise 1.
func (r *Receipt) ExitCode() int {
	switch r.Verdict {
	case Pass:
		return 0
	case NothingDetected:
		return 3
	}
	return 1
}

// Failed reports whether the check fails its chain: all do but a PASS with exit 0 and a SKIP that is not required.
func (c Check) Failed() bool {
	if c.Status == Skip {
		return c.Required
	}
	return c.Status != Pass || c.Exit == nil || *c.Exit != 0
}

// Judge gives the verdict of a chain.
func Judge(checks []Check) Status {
	verdict := NothingDetected
	for _, check := range checks {
		if check.Failed() {
			return Fail
		}
		if check.Status == Pass {
			verdict = Pass
		}
	}
	return verdict
}

func now() time.Time { return time.Now().UTC().Truncate(time.Second) }
