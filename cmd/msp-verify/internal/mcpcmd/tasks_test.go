package mcpcmd

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/mark3labs/mcp-go/mcp"
	"golang.org/x/sync/errgroup"

	"msp-verify/evidence/tasks"
	"msp-verify/internal/gittest"
	"msp-verify/internal/testtime"
	"msp-verify/runner"
)

func TestAFailureHasItsCodeAndNamesItsArgument(t *testing.T) {
	testtime.Slow(t)
	t.Parallel()
	repo := gittest.New(t)
	must(t, runner.LayDemo(repo.Dir))
	claim(t, repo)
	command(t, repo.Dir, "spec", "new", "draft", "--criterion", "Later")
	command(t, repo.Dir, "task", "from-spec", ".msp-verify/specs/draft.md")
	s := connect(t, t.TempDir(), "--repo", repo.Dir)
	for _, c := range []struct{ tool, arguments, code, arg, says string }{
		{"policy_check", `{}`, invalidArg, "taskId", "missing"},
		{"policy_check", `null`, invalidArg, "taskId", "missing"},
		{"policy_check", `["greet"]`, invalidArg, "", ""},
		{"policy_check", `{"taskId": 7}`, invalidArg, "taskId", "want string"},
		{"policy_check", `{"taskId": "greet", "TASKID": "draft"}`, invalidArg, "TASKID", "not allowed"},
		{"policy_check", `{"taskId": "../other"}`, invalidArg, "taskId", "../other"},
		{"policy_check", `{"taskId": "draft"}`, "CONTRACT_NOT_FOUND", "", "no contract"},
		{"verdict_show", `{"taskId": "greet"}`, "VERDICT_NOT_FOUND", "", "no verdict"},
		{"verdict_request", `{"taskId": "draft"}`, "CONTRACT_NOT_FOUND", "", "no contract"},
		{"verdict_request", `{"taskId": "greet", "base": "mian"}`, "VERDICT_REQUEST_FAILED", "", "mian"},
		{"contract_show", `{"taskId": "greet", "version": 0}`, invalidArg, "version", "minimum"},
		{"contract_show", `{"taskId": "greet", "version": 1.5}`, invalidArg, "version", "want integer"},
		{"contract_show", `{"taskId": "greet", "version": 1e30}`, invalidArg, "", "version"},
		{"contract_show", `{"taskId": "greet", "version": 2.0}`, "CONTRACT_VERSION_NOT_FOUND", "", "newest is 1"},
		{"contract_amend", `{"taskId": "greet", "reason": "Why not"}`, "VALIDATION_ERROR", "", ""},
		{"contract_amend", `{"taskId": "greet", "addPaths": "docs/**", "reason": "A page"}`, invalidArg, "addPaths", "want array"},
		{"contract_amend", `{"taskId": "greet", "addPaths": ["docs/**"], "reason": " "}`, invalidArg, "reason", ""},
		{"contract_amend", `{"taskId": "greet", "addPaths": ["src/a"], "reason": "A file"}`, "NO_SCOPE_CHANGES", "", ""},
		{"contract_amend", `{"taskId": "greet", "addPaths": [".github/workflows/ci.yml"], "reason": "CI"}`, "CONTRACT_AMEND_FAILED", "", "forbidden_path: "},
		{"evidence_record", `{"taskId": "greet"}`, invalidArg, "command", "either"},
		{"evidence_record", `{"taskId": "greet", "command": "make", "exitCode": 0, "note": "Fine"}`, invalidArg, "note", "not both"},
		{"evidence_record", `{"taskId": "greet", "command": "make"}`, invalidArg, "exitCode", "exit code"},
		{"evidence_record", `{"taskId": "greet", "command": "make", "exitCode": "0"}`, invalidArg, "exitCode", "want integer"},
		{"evidence_record", `{"taskId": "greet", "note": "Fine", "criterionId": "ac-9"}`, invalidArg, "criterionId", "ac-1"},
		{"evidence_record", `{"taskId": "greet", "command": "make", "exitCode": 0, "witnessLevel": "witnessed-by-verifier"}`, invalidArg, "witnessLevel", "one of"},
		{"evidence_record", `{"taskId": "greet", "command": "make", "exitCode": 0, "witnessLevel": "witnessed-by-ci"}`, invalidArg, "witnessLevel", "one of"},
		{"evidence_record", `{"taskId": "greet", "note": "Fine", "witnessLevel": "agent-claimed-locally"}`, invalidArg, "witnessLevel", "cannot be claimed"},
		{"run", `{"slugs": []}`, invalidArg, "slugs", "say what to verify"},
		{"run", `{"slugs": ["helpdsk"]}`, invalidArg, "", `did you mean "helpdesk"`},
		{"run", `{"all": true, "features": ["gating"]}`, invalidArg, "features", "write-gating"},
		{"run", `{"all": true, "taskId": ""}`, invalidArg, "taskId", ""},
		{"run", `{"all": true, "taskId": "nobody"}`, invalidArg, "taskId", "nobody"},
		{"check_run", `{"criterionId": "ac-1"}`, invalidArg, "criterionId", "needs taskId"},
		{"report", `{"slugs": ["helpdsk"]}`, invalidArg, "slugs", "no connector"},
		{"report", `{"offset": -1}`, invalidArg, "offset", "minimum"},
		{"doctor", `{"runtime": "podman"}`, invalidArg, "runtime", "native"},
	} {
		if got := use[tasks.Error](s, "verify_"+c.tool, c.arguments); got.Code != c.code || got.Arg != c.arg || !strings.Contains(got.Message, c.says) {
			t.Errorf("%s %s gave %#v, want %s for %q, saying %q", c.tool, c.arguments, got, c.code, c.arg, c.says)
		}
	}
	if rows := commandRows(t, repo.Dir); len(rows) > 0 {
		t.Errorf("refused calls left rows: %+v", rows)
	}
}

func TestAVerdictNeedsACommit(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	command(t, repo.Dir, "spec", "new", "greet", "--criterion", "It says hello")
	command(t, repo.Dir, "task", "from-spec", ".msp-verify/specs/greet.md")
	command(t, repo.Dir, "task", "claim", "greet")
	if got := use[tasks.Error](connect(t, repo.Dir), "verify_verdict_request", `{"taskId": "greet"}`); got.Code != "NO_COMMITS" {
		t.Errorf("got %#v, want NO_COMMITS", got)
	}
}

func TestResultsAreThoseOfTheCommands(t *testing.T) {
	testtime.Slow(t)
	t.Parallel()
	repo := claim(t, gittest.New(t))
	repo.Write("src/greeting", "hello")
	repo.Commit("feat: greet")
	s := connect(t, repo.Dir)
	printed := func(args ...string) (value any) {
		must(t, json.Unmarshal([]byte(command(t, repo.Dir, append(args, "--json")...)), &value))
		return value
	}
	same := func(got, want any) {
		t.Helper()
		if diff := cmp.Diff(got, want); diff != "" {
			t.Errorf("the tool (-) and the command (+) differ:\n%s", diff)
		}
	}
	type object = map[string]map[string]any
	for arguments, level := range map[string]string{
		`"command": "make", "exitCode": 0, "criterionId": "ac-1"`:                                "agent-claimed-locally",
		`"command": "make", "exitCode": 0, "witnessLevel": "agent-claimed-and-not-reproducible"`: "agent-claimed-and-not-reproducible",
		`"note": "Read it"`: "agent-claimed-and-not-reproducible",
	} {
		row := use[object](s, "verify_evidence_record", `{"taskId": "greet", `+arguments+`}`)["evidence"]
		same(row, printed("evidence", "show", row["id"].(string)))
		same(row["witness_level"], level)
	}
	requested := use[object](s, "verify_verdict_request", `{"taskId": "greet"}`)["verdict"]
	same(requested["decision"], "PASS")
	shown := use[object](s, "verify_verdict_show", `{"taskId": "greet"}`)["verdict"]
	same(shown["id"], requested["id"])
	same(shown, printed("verdict", "show", "--task", "greet"))
	same(use[any](s, "verify_policy_check", `{"taskId": "greet"}`), printed("policy", "check", "--task", "greet"))

	amended := use[tasks.Amended](s, "verify_contract_amend", `{"taskId": "greet", "addPaths": ["docs/**", "src/a"], "reason": "A page"}`)
	same(amended, tasks.Amended{AmendmentID: amended.AmendmentID, NewVersion: 2, SkippedAddPaths: []string{"src/a"}})
	same(use[object](s, "verify_contract_show", `{"taskId": "greet"}`)["contract"], printed("contract", "show", "--task", "greet"))
	same(use[object](s, "verify_contract_show", `{"taskId": "greet", "version": 1}`)["contract"], printed("contract", "show", "--task", "greet", "--version", "1"))
}

func TestACorruptRowIsNamedAndGivesNoVerdict(t *testing.T) {
	testtime.Slow(t)
	t.Parallel()
	repo := claim(t, gittest.New(t))
	s := connect(t, repo.Dir)
	row := use[struct{ Evidence tasks.Row }](s, "verify_evidence_record", `{"taskId": "greet", "command": "make", "exitCode": 1}`).Evidence
	repo.Write(filepath.Join(".msp-verify/evidence", row.Key()+".json"), "{")
	if got := use[tasks.Error](s, "verify_verdict_request", `{"taskId": "greet"}`); got.Code != "VERDICT_REQUEST_FAILED" || !strings.Contains(got.Message, row.ID) {
		t.Errorf("got %#v, want VERDICT_REQUEST_FAILED with the file's name", got)
	}
}

func TestCallsAtOnceLoseNoRow(t *testing.T) {
	testtime.Slow(t)
	t.Parallel()
	const calls = 12
	repo := claim(t, gittest.New(t))
	s := connect(t, repo.Dir)
	var group errgroup.Group
	for i := range calls {
		group.Go(func() error {
			result, err := s.CallTool(t.Context(), request("verify_evidence_record", fmt.Sprintf(`{"taskId": "greet", "command": "make %d", "exitCode": 0}`, i)))
			if err == nil && result.IsError {
				err = fmt.Errorf("call %d: %s", i, mcp.GetTextFromContent(result.Content[0]))
			}
			return err
		})
	}
	must(t, group.Wait())
	if got := len(commandRows(t, repo.Dir)); got != calls {
		t.Errorf("got %d rows, want %d", got, calls)
	}
}

func TestAVerdictRunsTheChain(t *testing.T) {
	testtime.Slow(t)
	t.Parallel()
	repo := gittest.New(t)
	repo.Write(".msp-verify/checks.yaml", "checks: [{name: greeting, run: grep hello src/greeting}]")
	s := connect(t, claim(t, repo).Dir)
	for _, step := range []struct{ greeting, want string }{{"bye", "FAIL"}, {"hello", "PASS"}} {
		repo.Write("src/greeting", step.greeting)
		repo.Commit("feat: greet")
		use[any](s, "verify_evidence_record", `{"taskId": "greet", "command": "make", "exitCode": 0, "criterionId": "ac-1"}`)
		v := use[verdictResult[tasks.Verdict]](s, "verify_verdict_request", `{"taskId": "greet"}`).Verdict
		if string(v.Decision) != step.want || v.CheckChain == nil || string(v.CheckChain.Verdict) != step.want || !v.ProofMap[0].OnlyClaimed {
			t.Errorf("got %+v, want %s from the chain, on a claim", v, step.want)
		}
	}
	s.awaitProgress("running greeting")
}

func TestAContractWarnsOfACriterionThatWasCutShort(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	repo.Write("cut.md", "---\nslug: cut\nacceptance_criteria:\n- Fixes issue #12 without data loss\n---\n")
	command(t, repo.Dir, "task", "from-spec", "cut.md")
	command(t, repo.Dir, "task", "claim", "cut")
	got := use[struct{ Contract tasks.Contract }](connect(t, repo.Dir), "verify_contract_show", `{"taskId": "cut"}`).Contract.Spec.Warnings
	if len(got) != 1 || !strings.Contains(got[0], `"#12 without data loss"`) {
		t.Errorf("got %q", got)
	}
}
