//go:build linux

package e2e

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"msp-verify/evidence"
	"msp-verify/runner/internal/demo"
)

const (
	soundVerdicts    = "install=PASS mcp-stdio=PASS mcp-http=PASS write-gating=PASS read-only=PASS local-data=PASS"
	oldStyleVerdicts = "install=PASS mcp-stdio=PASS mcp-http=FAIL write-gating=FAIL read-only=FAIL local-data=FAIL"
)

func TestDemoGetsTheSameVerdictsInEverySandbox(t *testing.T) {
	eachSandbox(t, func(t *testing.T, w *workspace) {
		kept := filepath.Join(w.dir, "kept")
		w.run(w.sandboxed("demo", "--keep", kept)...).exits(0, "As expected", "seen:", "wanted:", "file:", "repeat:")
		for slug, want := range map[string]string{demo.Sound: soundVerdicts, demo.OldStyle: oldStyleVerdicts} {
			run, err := evidence.Open(only(t, filepath.Join(kept, evidence.DefaultRoot, slug, "*")))
			must(t, err)
			equal(t, slug, verdictsOf(run), want)
			equal(t, "sandbox", run.Runtime+"-"+run.Network, w.sandbox.String())
			equal(t, "the seal is proved", run.EgressGuard.Proved, true)
			equal(t, "an image is named", run.ImageID != "", w.sandbox.runtime == "docker")
			intact(t, run.RunDir)
			checkFailsExplainThemselves(t, run)
			if slug == demo.Sound {
				checkPromisedEvidence(t, run.RunDir)
			}
		}
	})
}

func TestDemoNeedsNoEngineAndLeavesNoFolder(t *testing.T) {
	w := quickWorkspace(t).withoutEngine()
	w.repo = w.tmp
	w.run("demo").exits(0, "using the native runtime", "As expected")
	left, err := os.ReadDir(w.tmp)
	must(t, err)
	equal(t, "files left", len(left), 0)
}

func checkFailsExplainThemselves(t *testing.T, run *evidence.Run) {
	for id, result := range run.Features {
		if result.Verdict == evidence.Fail {
			mentions(t, result.Repeat, "msp-verify run --slug "+run.Slug, "--features "+id)
			if _, err := os.Stat(filepath.Join(run.RunDir, result.File)); err != nil || result.File == "" || result.Reason == "" || result.Wanted == "" {
				t.Errorf("%s does not say what was seen, what was wanted and where: %+v (%v)", id, result, err)
			}
		}
	}
}

const (
	commandFields    = "name argv sandboxed env rc timed_out seconds stdout stderr"
	transcriptFields = "t dir msg"
	toolCallFields   = "tool arguments is_error answer_head vendor_requests"
	buildFields      = "argv cwd rc stdout stderr"
)

// promisedEvidence is what the Python harness wrote, and so what other tools may read: each file, and the fields of its first record.
var promisedEvidence = map[string]string{
	"verdict.json": "slug press_version head host run_dir harness_problems features connector_version started_at finished_at " +
		"scratch scratch_removed env_names features_requested fake_vendor egress_guard vendor_requests egress_attempts isolation notes gates " +
		"format_version runtime binaries timings",
	"state.json":            "slug scratch owner_pid pids cleaned",
	"vendor-requests.jsonl": "t method path header_names auth_scheme body_bytes body_head seq feature step",
	"SUMMARY.txt":           "", "isolation-before.json": "", "isolation-after.json": "", "scratch-home-tree.txt": "",

	"build/go-build-helpdesk-cli.json": buildFields, "build/go-build-helpdesk-mcp.json": buildFields,

	"f1-install/install-sh.json": commandFields, "f1-install/cli-version.json": commandFields,
	"f1-install/mcp-help.json": commandFields, "f1-install/cli-doctor.json": commandFields, "f1-install/fake-github.log": "",

	"f2-mcp-stdio/session.jsonl": transcriptFields, "f2-mcp-stdio/session.stderr.txt": "",
	"f2-mcp-stdio/tools.json": "", "f2-mcp-stdio/read-attempts.json": toolCallFields,

	"f3-mcp-http/mcp-help.json": commandFields, "f3-mcp-http/default-launch.json": "", "f3-mcp-http/default-launch.stderr.txt": "",
	"f3-mcp-http/bearer-auth.json": "", "f3-mcp-http/auth-server.stderr.txt": "",

	"f4-write-gating/session.jsonl": transcriptFields, "f4-write-gating/session.stderr.txt": "", "f4-write-gating/chosen-endpoint.json": "",
	"f4-write-gating/call-without-confirm.json": toolCallFields, "f4-write-gating/call-with-confirm.json": toolCallFields,

	"f5-read-only/default.jsonl": transcriptFields, "f5-read-only/default.stderr.txt": "", "f5-read-only/tools-default.json": "",
	"f5-read-only/read-only.jsonl": transcriptFields, "f5-read-only/read-only.stderr.txt": "", "f5-read-only/tools-HELPDESK_MCP_READ_ONLY.json": "",

	"f6-local-data/doctor.json": commandFields, "f6-local-data/purge-help.json": commandFields, "f6-local-data/purge-preview.json": commandFields,
	"f6-local-data/purge-apply.json": commandFields, "f6-local-data/sync-help.json": commandFields, "f6-local-data/sync-no-local-data.json": commandFields,
}

func checkPromisedEvidence(t *testing.T, runDir string) {
	if name := filepath.Base(runDir); !regexp.MustCompile(`^\d{8}T\d{6}Z-\d+$`).MatchString(name) {
		t.Errorf("the run folder is named %s", name)
	}
	files := filesIn(t, runDir)
	for name, fields := range promisedEvidence {
		if text, found := files[name]; !found {
			t.Errorf("%s is missing", name)
		} else if fields != "" {
			hasFields(t, name, text, fields)
		}
	}
	verdict := hasFields(t, "verdict.json", files["verdict.json"], "")
	hasFields(t, "egress_guard", string(verdict["egress_guard"]), "guard proved detail")
	hasFields(t, "isolation", string(verdict["isolation"]), "real_paths_checked changed existing_before")
	hasFields(t, "env_names", string(verdict["env_names"]), "prefix read_only read_only_from http_token http_token_from no_local_data no_local_data_from")
	equal(t, "harness_problems", string(verdict["harness_problems"]), "[]")
	if stamp := verdict["started_at"]; !regexp.MustCompile(`^"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ"$`).Match(stamp) {
		t.Errorf("started_at is %s", stamp)
	}
	mentions(t, files["vendor-requests.jsonl"], `"seq":0`, `"feature":"mcp-stdio"`, `"feature":"write-gating"`)
	mentions(t, files["SUMMARY.txt"], "helpdesk 1.0.0: no findings", "4.34.2", "(proved)")
	mentions(t, files["scratch-home-tree.txt"], ".local/bin/helpdesk-cli")
}

// hasFields looks at the first object of a JSON value, array or stream, and returns it.
func hasFields(t *testing.T, what, text, fields string) map[string]json.RawMessage {
	t.Helper()
	var record map[string]json.RawMessage
	if err := json.NewDecoder(strings.NewReader(strings.TrimPrefix(text, "["))).Decode(&record); err != nil {
		t.Errorf("%s: %v", what, err)
	}
	for field := range strings.FieldsSeq(fields) {
		if record[field] == nil {
			t.Errorf("%s lacks %s; it has %v", what, field, slices.Sorted(maps.Keys(record)))
		}
	}
	return record
}
