package mcpcmd

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"

	"msp-verify/evidence/tasks"
	"msp-verify/internal/digest"
	"msp-verify/internal/gittest"
	"msp-verify/internal/mcplint"
	"msp-verify/internal/testtime"
	"msp-verify/runner"
)

func TestTheToolsPassOurOwnLint(t *testing.T) {
	t.Parallel()
	for _, revision := range []string{"2024-11-05", "2025-06-18", mcp.LATEST_PROTOCOL_VERSION} {
		s := connectAs(t, revision, t.TempDir())
		listed, err := s.ListTools(t.Context(), mcp.ListToolsRequest{})
		must(t, err)
		var names []string
		for _, tool := range listed.Tools {
			names = append(names, strings.TrimPrefix(tool.Name, "verify_"))
		}
		const want = "check_run contract_amend contract_show doctor evidence_record policy_check report run verdict_request verdict_show"
		if got := strings.Join(names, " "); got != want {
			t.Errorf("%s: got tools %s, want %s", revision, got, want)
		}
		var raw struct{ Tools json.RawMessage }
		seen := s.messages()
		must(t, json.Unmarshal(seen[len(seen)-1].Result, &raw))
		if findings, err := mcplint.Tools(raw.Tools, mcplint.Revision(revision)); err != nil || len(findings) > 0 {
			t.Errorf("%s: %v %v", revision, findings, err)
		}
		if strings.Contains(string(raw.Tools), `"type":[`) {
			t.Errorf("%s: a schema has a list of types", revision)
		}
	}
}

func TestWhatIsUnknownIsAnErrorAndTheServerGoesOn(t *testing.T) {
	t.Parallel()
	s := connect(t, t.TempDir())
	if _, err := s.CallTool(t.Context(), request("verify_ship", "{}")); !errors.Is(err, mcp.ErrInvalidParams) {
		t.Errorf("an unknown tool gave %v", err)
	}
	_, err := s.stdin.Write([]byte("not JSON\n"))
	must(t, err)
	reply, err := s.GetTransport().SendRequest(t.Context(), transport.JSONRPCRequest{JSONRPC: "2.0", ID: mcp.NewRequestId("odd"), Method: "tasks/ship"})
	must(t, err)
	if reply.Error == nil || reply.Error.Code != mcp.METHOD_NOT_FOUND {
		t.Errorf("an unknown method gave %+v", reply)
	}
	// It starts anywhere, and each tool says what the folder lacks.
	for _, c := range [][4]string{
		{"verify_policy_check", `{"taskId": "greet"}`, "POLICY_CHECK_FAILED", "need a git repository"},
		{"verify_run", `{"all": true}`, "RUN_FAILED", "no msp-skills checkout"},
		{"verify_report", `{}`, "REPORT_FAILED", "no msp-skills checkout"},
	} {
		if got := use[tasks.Error](s, c[0], c[1]); got.Code != c[2] || !strings.Contains(got.Message, c[3]) {
			t.Errorf("%s gave %+v, want %s with %q", c[0], got, c[2], c[3])
		}
	}
}

func TestOnlyToolsThatSaySoLeaveEveryFileAlone(t *testing.T) {
	testtime.Slow(t)
	t.Parallel()
	repo := gittest.New(t)
	must(t, runner.LayDemo(repo.Dir))
	claim(t, repo)
	repo.Write("src/greeting", "hello")
	repo.Commit("feat: greet")
	s := connect(t, repo.Dir)
	use[any](s, "verify_verdict_request", `{"taskId": "greet"}`)
	arguments := map[string]string{
		"verify_report": `{}`, "verify_check_run": `{"base": "HEAD"}`,
		"verify_contract_amend":  `{"taskId": "greet", "addPaths": ["docs/**"], "reason": "A page"}`,
		"verify_evidence_record": `{"taskId": "greet", "note": "Read it"}`,
	}
	listed, err := s.ListTools(t.Context(), mcp.ListToolsRequest{})
	must(t, err)
	for _, tool := range listed.Tools {
		readOnly := *tool.Annotations.ReadOnlyHint
		if tool.Name == "verify_run" || tool.Name == "verify_doctor" {
			if readOnly {
				t.Errorf("%s builds, and is marked read-only", tool.Name)
			}
			continue
		}
		if arguments[tool.Name] == "" {
			arguments[tool.Name] = `{"taskId": "greet"}`
		}
		before := hashes(t, repo.Dir)
		use[any](s, tool.Name, arguments[tool.Name])
		if diff := cmp.Diff(before, hashes(t, repo.Dir)); readOnly != (diff == "") {
			t.Errorf("%s has readOnlyHint %v, and changed:\n%s", tool.Name, readOnly, diff)
		}
	}
}

func hashes(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name], err = digest.File(filepath.Join(dir, name))
		}
		return err
	}))
	return files
}
