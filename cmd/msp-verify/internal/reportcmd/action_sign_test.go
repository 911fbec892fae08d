package reportcmd_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"msp-verify/internal/attest/attesttest"
	"msp-verify/internal/testtime"
)

func shell(t *testing.T, dir, script string, args ...string) {
	t.Helper()
	cmd := exec.Command("bash", append([]string{"-euc", script, "bash"}, args...)...)
	cmd.Dir = dir
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", script, err, output)
	}
}

// shardsEvidence is an artifact store after two shards, one of which has a FAIL.
func shardsEvidence(t *testing.T) (artifacts string) {
	testtime.Slow(t)
	repo, artifacts := fleet(t), t.TempDir()
	runAction(t, repo.Dir, artifacts, "shard=1/2").want(0, "6 PASS")
	runAction(t, repo.Dir, artifacts, "shard=2/2").want(0, "1 FAIL")
	return artifacts
}

const reportOnSigned = `tar -xzf "$1/msp-verify-signed/signed/evidence.tar.gz" && msp-verify report . --slug alpha,beta --key "$2" --json | grep -q '"slug": "beta"'`

func TestActionSignsWithAKey(t *testing.T) {
	artifacts, pair := shardsEvidence(t), attesttest.New(t)
	key, err := os.ReadFile(pair.PrivateFile)
	must(t, err)
	runAction(t, t.TempDir(), artifacts, "sign=key", "sign-key=no key").want(64, "holds no PEM key")

	// A secret loses its last line end, and one that was pasted on Windows has others.
	j := runAction(t, t.TempDir(), artifacts, "sign=key", "sign-key="+strings.ReplaceAll(strings.TrimSpace(string(key)), "\n", "\r\n"))
	j.want(0, `(?s)^::stop-commands::\w{32}\nsigned .*/alpha/.*\nsigned .*/beta/.*\n::\w{32}::\n$`)
	shell(t, t.TempDir(), "set -o pipefail; "+reportOnSigned, artifacts, pair.PublicFile)
	if slices.Contains(j.used, "actions/cache") || slices.Contains(j.used, "actions/attest") {
		t.Errorf("the job used %q", j.used)
	}
	shell(t, j.temp, `! grep -rF "$1" . "$2"`, strings.Split(string(key), "\n")[1], artifacts)
}

func TestActionSignsWithAKeyThatGitHubAttests(t *testing.T) {
	artifacts := shardsEvidence(t)
	j := runAction(t, t.TempDir(), artifacts, "sign=keyless")
	j.want(0, "signed .*/beta/")
	signed := j.context["steps.sign.outputs.signed"]
	if want := []string{signed + "/evidence.tar.gz", signed + "/signer.pub"}; !slices.Equal(j.attested, want) {
		t.Errorf("attested %q, want %q", j.attested, want)
	}
	shell(t, t.TempDir(), "set -o pipefail; "+reportOnSigned, artifacts, filepath.Join(artifacts, "msp-verify-signed/signed/signer.pub"))
	shell(t, j.temp, `! grep -r "PRIVATE KEY" . "$1"`, artifacts)
}

func TestActionSignsNothingOfDoubtfulEvidence(t *testing.T) {
	runAction(t, t.TempDir(), t.TempDir(), "sign=keyless").want(2, "no evidence to sign")
	for _, c := range []struct {
		change string
		code   int
		log    string
	}{
		{"echo >> alpha/*/verdict.json", 1, "the evidence is damaged"},
		{"ln -s .. up", 2, "neither a file nor a folder"},
		{`rm -r alpha "$1"/msp-verify-evidence-2-of-2`, 0, "nothing is signed"},
	} {
		artifacts := shardsEvidence(t)
		shell(t, t.TempDir(), `archive=$(echo "$1"/*/evidence-1-of-2.tar.gz); tar -xzf "$archive"; `+c.change+`; tar -czf "$archive" .`, artifacts)
		j := runAction(t, t.TempDir(), artifacts, "sign=keyless")
		j.want(c.code, c.log)
		if _, err := os.Stat(filepath.Join(artifacts, "msp-verify-signed")); err == nil || len(j.attested) > 0 {
			t.Errorf("after %q, it attested %q, or uploaded signed evidence", c.change, j.attested)
		}
	}
}
