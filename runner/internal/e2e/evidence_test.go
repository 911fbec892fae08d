//go:build linux

package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"msp-verify/evidence"
	"msp-verify/internal/observed"
	"msp-verify/runner/internal/demo"
)

var spelledSecret = regexp.MustCompile(`spelled (\w+) \[([\d ]+)\]`)

func TestNoSecretRestsInEvidence(t *testing.T) {
	eachSandbox(t, func(t *testing.T, w *workspace) {
		w.addRogue("blab")
		r := w.verify("--slug", rogue, "--features", "2,3,6,egress")
		run := r.runs()[0]
		files := filesIn(t, run.RunDir)
		files["the program's output"] = r.output()

		secrets := map[string]string{}
		for _, match := range spelledSecret.FindAllStringSubmatch(files["f3-mcp-http/auth-server.stderr.txt"], -1) {
			for number := range strings.FieldsSeq(match[2]) {
				letter, err := strconv.Atoi(number)
				must(t, err)
				secrets[match[1]] += string(rune(letter))
			}
		}
		if len(secrets) != 2 {
			t.Fatalf("the connector spelled %v, want its key and its bearer token\n%s", secrets, r.output())
		}
		for name, text := range files {
			for variable, secret := range secrets {
				if strings.Contains(strings.ToLower(text), strings.ToLower(secret)) {
					t.Errorf("%s holds %s", name, variable)
				}
			}
		}
		// Each shows that the secret did get that far.
		mentions(t, files["f3-mcp-http/auth-server.stderr.txt"], "plain <redacted>")
		mentions(t, files["f2-mcp-stdio/session.jsonl"], "recv-raw", "redacted")
		mentions(t, files["f6-local-data/doctor.json"], "plain <redacted>")
		mentions(t, files["scratch-home-tree.txt"], "named-<redacted>")
		mentions(t, files[evidence.VendorLog], "/blab?key=")
		mentions(t, files[observed.File], "<redacted>.invalid")
		mentions(t, files[evidence.EgressLog], "blab.invalid", `"DNS"`)
		hasFields(t, evidence.EgressLog, files[evidence.EgressLog], "t method target feature step")
	})
}

func TestEvidenceVerifyNamesWhatWasTouched(t *testing.T) {
	w := quickWorkspace(t)
	dir := w.verify("--slug", demo.OldStyle, "--features", "5").exits(1).verdicts("read-only=FAIL").RunDir
	w.run("evidence", "verify", dir).exits(0, "intact")

	replaceIn(t, filepath.Join(dir, "verdict.json"), "FAIL", "PASS")
	write(t, filepath.Join(dir, "f5-read-only/extra.txt"), "")
	must(t, os.Remove(filepath.Join(dir, "f5-read-only/default.jsonl")))
	w.run("evidence", "verify", dir).exits(1, "changed: verdict.json", "added: f5-read-only/extra.txt", "missing: f5-read-only/default.jsonl")
	var damage []evidence.Damage
	w.run("evidence", "verify", dir, "--json").exits(1).decode(&damage)
	equal(t, "damaged files", len(damage), 3)

	must(t, os.Remove(filepath.Join(dir, "manifest.json")))
	w.run("evidence", "verify", dir).exits(1, "no manifest.json")
	w.run("evidence", "verify").exits(64)
}

func TestAChangeToTheUsersRealPathsExits2(t *testing.T) {
	w := quickWorkspace(t)
	data := filepath.Join(w.dir, "data")
	store := filepath.Join(data, "rogue-cli")
	write(t, filepath.Join(store, "data.db"), "mine")

	p := w.with("XDG_DATA_HOME=" + data).startPaused()
	write(t, filepath.Join(store, "data.db"), "changed")
	run := p.resume().finish().exits(2, "your own copy of the connector changed").verdicts("read-only=PASS local-data=PASS")
	equal(t, "changed", run.Isolation.Changed, []string{store})
	equal(t, "existing before", run.Isolation.ExistingBefore, []string{store})
}

func TestThePythonHarnessesCommandLinesWork(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t).in(dockerNone)
	w.commit()
	root := filepath.Join(w.dir, "gate evidence")
	must(t, os.Mkdir(root, 0o755))

	w.run("--evidence-root", root, "run", "--slug", demo.Sound, "--egress-guard", "proxy-env").exits(0)
	gated, err := evidence.Open(filepath.Dir(only(t, filepath.Join(root, demo.Sound, "*", "verdict.json"))))
	must(t, err)
	equal(t, "verdicts", verdictsOf(gated), soundVerdicts)
	equal(t, "a real seal is used where there is one", gated.EgressGuard.Proved, true)
	equal(t, "auto's choice", gated.Runtime, "docker")
	if !regexp.MustCompile(`^[0-9a-f]{12}$`).MatchString(gated.Head) {
		t.Errorf("head is %q", gated.Head)
	}

	w.run("--evidence-root", root, "run", "--all", "--features", "read-only", "--egress-guard", "sandbox").exits(1)
	w.run("run", "--slug", demo.Sound, "--slug", "nothing", "--evidence-root", root).exits(64)
	w.run("doctor", "--slug", demo.Sound, "--egress-guard", "proxy-env").exits(0)
	w.run("--evidence-root", root, "report").exits(0, demo.Sound, demo.OldStyle)
	hasFields(t, "report", w.run("--evidence-root", root, "report", "--json").exits(0).output(), "slug press_version head run_dir harness_problems features")
	w.run("--evidence-root", root, "cleanup", "--run", gated.RunDir).exits(0, "Nothing was left behind")
	w.run("self-test", "--help").exits(0)
}
