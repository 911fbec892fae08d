// Package trust holds the eight checks that every change must stand. Each is a pure function of the change.
package trust

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"msp-verify/evidence/tasks/internal/change"
	"msp-verify/evidence/tasks/internal/contract"
	"msp-verify/evidence/tasks/internal/glob"
	"msp-verify/evidence/tasks/internal/policy"
	"msp-verify/evidence/tasks/internal/row"
	"msp-verify/evidence/tasks/internal/store"
	"msp-verify/internal/pick"
	"msp-verify/internal/term"
)

// Change is all that the checks look at.
type Change struct {
	// Paths changed between the base and HEAD; Files are all of HEAD's.
	Paths, Files []string
	Commits      []change.Commit
	Patches      []byte
	// Scripts are the names in the root's package.json.
	Scripts       []string
	Violations    []row.LintViolation
	Scope         contract.Scope
	Sensitive     glob.Set
	Generated     []policy.Generated
	RequireSigned bool
}

// Finding is what one check saw. Only an error fails a verdict.
type Finding struct {
	Check    string   `json:"check"`
	Severity string   `json:"severity"`
	Paths    []string `json:"paths"`
	Details  string   `json:"details"`
	// Fix says what would clear an error.
	Fix string `json:"fix,omitempty"`
}

var checks = []struct {
	name string
	run  func(Change) []Finding
}{
	{"non-empty-diff", nonEmptyDiff},
	{"scope", scope},
	{"lockfile", lockfile},
	{"generated", generated},
	{"sensitive-paths", sensitivePaths},
	{"commit-metadata", commitMetadata},
	{"secrets", secrets},
	{"architecture-lints", architecture},
}

// Verify runs all the checks, in order.
func Verify(c Change) []Finding {
	findings := []Finding{}
	for _, check := range checks {
		for _, finding := range check.run(c) {
			finding.Check, finding.Paths = check.name, append([]string{}, finding.Paths...)
			findings = append(findings, finding)
		}
	}
	return findings
}

// about makes a finding if there are paths.
func about(paths []string, severity, details, fix string) []Finding {
	if len(paths) == 0 {
		return nil
	}
	return []Finding{{Severity: severity, Paths: paths, Details: details, Fix: fix}}
}

func nonEmptyDiff(c Change) []Finding {
	if len(c.Paths) > 0 {
		return nil
	}
	return []Finding{{Severity: row.Error, Details: "nothing changed between the base and HEAD", Fix: "commit the work; if it was committed before the claim, give an older --base"}}
}

func scope(c Change) []Finding {
	var forbidden, outside []string
	for _, file := range c.Paths {
		switch {
		case store.IsLocal(file):
		case c.Scope.FilesForbidden.Match(file):
			forbidden = append(forbidden, file)
		case !c.Scope.FilesExpected.Match(file):
			outside = append(outside, file)
		}
	}
	return slices.Concat(
		about(forbidden, row.Error, "the contract forbids these paths", "revert them"),
		about(outside, row.Error, "these paths are outside the contract's scope", "revert them, or widen the scope with `msp-verify contract amend --add`"),
	)
}

var lockfilesOf = map[string][]string{
	"package.json": {"bun.lock", "package-lock.json", "pnpm-lock.yaml"},
	"go.mod":       {"go.sum"},
}

func lockfile(c Change) (findings []Finding) {
	changed, present := setOf(c.Paths), setOf(c.Files)
	for _, manifest := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(c.Files, c.Paths)))) {
		var locks, changedLocks []string
		for _, name := range lockfilesOf[path.Base(manifest)] {
			switch lock := path.Join(path.Dir(manifest), name); {
			case changed[lock]:
				changedLocks = append(changedLocks, lock)
			case present[lock]:
				locks = append(locks, lock)
			}
		}
		const fix = "commit the manifest and its lockfile together, or revert the one that changed; an edit that needs only one of them must be committed before the claim"
		switch {
		case !changed[manifest]:
			findings = append(findings, about(changedLocks, row.Error, "the lockfile changed and "+manifest+" did not", fix)...)
		case len(changedLocks) == 0 && len(locks) > 0:
			findings = append(findings, about([]string{manifest}, row.Error, "the manifest changed and "+strings.Join(locks, ", ")+" did not", fix)...)
		}
	}
	return findings
}

func setOf(paths []string) map[string]bool {
	set := make(map[string]bool, len(paths))
	for _, file := range paths {
		set[file] = true
	}
	return set
}

func generated(c Change) (findings []Finding) {
	for _, pair := range c.Generated {
		isSource := func(file string) bool { return pair.Sources.Match(file) && !pair.Generated.Match(file) }
		if !slices.ContainsFunc(c.Paths, isSource) {
			details := "generated files changed and their sources (" + strings.Join(pair.Sources, ", ") + ") did not"
			findings = append(findings, about(pair.Generated.Filter(c.Paths), row.Error, details, "edit the sources and generate again, or revert these files")...)
		}
	}
	if syncs := pick.Only(c.Scripts, func(name string) bool { return strings.HasPrefix(name, "sync:") }); len(syncs) > 0 {
		findings = append(findings, Finding{Severity: row.Info, Details: "package.json has generators that may need to run: " + strings.Join(syncs, ", ")})
	}
	return findings
}

func sensitivePaths(c Change) []Finding {
	return about(c.Sensitive.Filter(c.Paths), row.Warn, "these paths are sensitive", "")
}

var conventional = regexp.MustCompile(`^[A-Za-z]+(\([^()]+\))?!?: \S`)

func commitMetadata(c Change) (findings []Finding) {
	report := func(applies func(change.Commit) bool, severity, what, fix string) {
		var ids []string
		for _, commit := range c.Commits {
			if applies(commit) {
				ids = append(ids, fmt.Sprintf("%.12s", commit.ID))
			}
		}
		if len(ids) > 0 {
			findings = append(findings, Finding{Severity: severity, Details: what + ": " + Some(ids), Fix: fix})
		}
	}
	unsigned := func(commit change.Commit) bool { return !commit.Signed }
	if c.RequireSigned {
		report(unsigned, row.Error, "release.yaml requires signatures, and these commits have none", "sign them: git rebase --force-rebase --gpg-sign BASE")
		report(func(commit change.Commit) bool { return commit.Signed && !commit.Verified }, row.Error,
			"git cannot verify the signatures of these commits", "give git the signers' keys (for SSH, gpg.ssh.allowedSignersFile)")
	} else {
		report(unsigned, row.Info, "unsigned commits", "")
	}
	report(func(commit change.Commit) bool { return !commit.Merge && !conventional.MatchString(commit.Subject) }, row.Info, "subjects that are not Conventional Commits", "")
	return findings
}

func architecture(c Change) (findings []Finding) {
	for _, v := range c.Violations {
		findings = append(findings, about([]string{v.File}, row.Error, fmt.Sprintf("%s: line %d: %s", v.RuleID, max(v.Line, 1), v.Message), v.Remediation)...)
	}
	return findings
}

// Some names the first few of many things.
func Some(names []string) string { return term.Some(names, 10) }
