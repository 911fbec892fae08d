package tasks

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"msp-verify/evidence/tasks/internal/rank"
	"msp-verify/internal/testtime"
)

func TestDiffCannotBeMadeEmpty(t *testing.T) {
	t.Parallel()
	f := claimed(t, "")
	f.run("ac-1", "true")
	f.wantFailure("non-empty-diff")

	f.change("src/auth/a.go", "one")
	f.change("b.go", "two")
	for _, base := range []string{"HEAD", "HEAD~1"} {
		_, err := f.RequestVerdict(t.Context(), slug, base)
		wantError(t, err, "INVALID_ARG", "newer than the commit at which the task was claimed")
	}
	for _, base := range []string{"mian", "--output=x"} {
		_, err := f.RequestVerdict(t.Context(), slug, base)
		wantError(t, err, "", "names no commit")
	}
	same(t, must(f.RequestVerdict(t.Context(), slug, "HEAD~2")).EffectiveRiskClass, rank.Critical)
}

func TestOlderBaseTakesInWorkFromBeforeTheClaim(t *testing.T) {
	t.Parallel()
	f := initialised(t, "")
	f.commit()
	f.git.Git("checkout", "-qb", "feature")
	f.commit("a.go", "")
	f.claim()
	f.run("ac-1", "true")
	same(t, must(f.RequestVerdict(t.Context(), slug, "main")).Decision, "PASS")
	f.wantShip()
}

func TestUncommittedAndUntrackedWorkCannotPass(t *testing.T) {
	t.Parallel()
	f := proven(t, "", ".gitignore", "*.log\n")
	f.git.Git("update-index", "--assume-unchanged", "src/a.go")
	f.git.Write("src/a.go", "edited", "src/helper.go", "new")
	f.run("ac-1", "true")
	v := f.wantVerdict("FAIL", "uncommitted-changes", "untracked-source")
	same(t, [][]string{v.Reasons[0].FindingPaths, v.Reasons[1].FindingPaths}, [][]string{{"src/a.go"}, {"src/helper.go"}})

	f.git.Git("update-index", "--no-assume-unchanged", "src/a.go")
	f.commit()
	f.git.Write("debug.log", "", "NOTES.md", "", "plan.yaml", "{intendedFiles: [a], riskClass: high}")
	must(f.CheckPlan(t.Context(), slug, "plan.yaml"))
	f.run("ac-1", "true")
	f.wantVerdict("PASS")
}

func TestALogThatWasHandedInIsNotSource(t *testing.T) {
	t.Parallel()
	f := proven(t, "")
	f.git.Write("test.log", "ok", "helper.go", "")
	for _, log := range []string{"test.log", "helper.go"} {
		f.record(Claim{Command: "make", Exit: new(0), Log: log, Criterion: "ac-1"})
	}
	same(t, f.wantVerdict("FAIL", "untracked-source").Reasons[0].FindingPaths, []string{"helper.go"})
}

func TestTaskClaimedBeforeTheFirstCommit(t *testing.T) {
	t.Parallel()
	f := initialised(t, "")
	f.claim()
	_, err := f.RequestVerdict(t.Context(), slug, "")
	wantError(t, err, "NO_COMMITS", "no commits")
	f.change("a.go", awsKey)
	f.wantFailure("secrets")
}

func TestNoPathSlipsThrough(t *testing.T) {
	testtime.Slow(t)
	t.Parallel()
	t.Run("rename", func(t *testing.T) {
		f := claimed(t, "scope: {files_forbidden: [core/]}", "core/näme one.go", "package core\n")
		f.git.Git("mv", "core/näme one.go", "free.go")
		f.change()
		same(t, f.wantFailure("scope")[0].Paths, []string{"core/näme one.go"})
	})
	t.Run("nested manifests", func(t *testing.T) {
		f := claimed(t, "", "svc/go.mod", "module a\n", "svc/go.sum", "")
		f.change("svc/requirements.txt", "flask\n")
		same(t, f.wantVerdict("HUMAN", "auto-merge-not-allowed").EffectiveRiskClass, rank.High)
		f.change("svc/go.mod", "module a\nrequire b v1.0.0\n")
		same(t, f.wantFailure("lockfile")[0].Paths, []string{"svc/go.mod"})
	})
	t.Run("policies and specs", func(t *testing.T) {
		f := claimed(t, "scope: {files_expected: [src/**]}")
		f.change(specPath, f.git.Read(specPath)+"More\n", policies+"owners.yaml", "")
		same(t, f.wantFailure("scope")[0].Paths, []string{policies + "owners.yaml", specPath})
	})
}

func TestOwnSpecMayBeCommittedAsItWasClaimed(t *testing.T) {
	t.Parallel()
	f := initialised(t, "scope: {files_expected: [src/**]}")
	text := f.git.Read(specPath)
	f.git.Remove(specPath)
	f.commit()
	f.git.Write(specPath, text)
	f.claim()
	f.change()
	f.wantFailure("non-empty-diff")
	f.change("src/a.go", "")
	f.wantVerdict("PASS")
	f.change(specPath, text+"Edited\n")
	f.wantFailure("scope")
}

// In two parts, so that this file holds no secret itself.
const (
	awsKey     = "AKIA" + "0123456789ABCDEF"
	privateKey = "-----BEGIN " + "PRIVATE KEY-----"
)

func TestSecretsAreFoundInEachCommit(t *testing.T) {
	t.Parallel()
	f := claimed(t, "", "old.txt", awsKey+"\n", ".gitattributes", "*.pem binary\n")
	f.commit("conf/sp ace\"é.pem", "one\n++ two\n"+privateKey+"\n", "old.txt", awsKey+"\nmore\n", "vendor/x.go", awsKey)
	f.git.Remove("conf")
	f.commit()
	// A merge that adds a line which neither parent had.
	f.git.Conflict("merged.go")
	f.commit("merged.go", "ours\ntheirs\n"+awsKey+"\n")
	f.change("merged.go", "")

	var places []string
	findings := f.wantFailure("secrets")
	for _, finding := range findings {
		place, _, _ := strings.Cut(finding.Details, ": ")
		places = append(places, place)
	}
	same(t, places, []string{"conf/sp ace\"é.pem:3", "merged.go:3"})
	same(t, strings.Contains(string(must(json.Marshal(findings))), awsKey), false)
}

func TestSignedCommitsAreEnforced(t *testing.T) {
	t.Parallel()
	f := proven(t, "", policies+"release.yaml", "require_signed_commits: true")
	f.wantFailure("commit-metadata")

	needProgram(t, "ssh-keygen")
	dir := t.TempDir()
	key, signers := filepath.Join(dir, "id"), filepath.Join(dir, "signers")
	must(exec.Command("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key).Output())
	f.git.Git("-c", "gpg.format=ssh", "-c", "user.signingKey="+key, "commit", "-q", "--amend", "--no-edit", "-S")
	if details := f.wantFailure("commit-metadata")[0].Details; !strings.Contains(details, "cannot verify") {
		t.Errorf("without the signers' keys, got %q", details)
	}
	must(exec.Command("sh", "-c", `echo "test@example.invalid $(cat "$0.pub")" > "$1"`, key, signers).Output())
	f.git.Git("config", "gpg.ssh.allowedSignersFile", signers)
	f.wantVerdict("PASS")
}
