package mcpcmd

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/filters"
	"github.com/google/go-cmp/cmp"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"

	"msp-verify/evidence"
	"msp-verify/evidence/tasks"
	"msp-verify/internal/enginetest"
	"msp-verify/internal/gittest"
	"msp-verify/internal/proc"
	"msp-verify/internal/testtime"
	"msp-verify/internal/textfile"
	"msp-verify/runner"
)

const checksFile = ".msp-verify/checks.yaml"

// begin starts a call whose request id is id. The channel is closed when the server has answered.
func (s *session) begin(id, tool, arguments string) <-chan struct{} {
	answered := make(chan struct{})
	go func() {
		defer close(answered)
		_, _ = s.GetTransport().SendRequest(s.t.Context(), transport.JSONRPCRequest{
			JSONRPC: "2.0", ID: mcp.NewRequestId(id), Method: string(mcp.MethodToolsCall), Params: request(tool, arguments).Params,
		})
	}()
	return answered
}

func (s *session) cancel(id string) {
	must(s.t, s.GetTransport().SendNotification(context.Background(), mcp.JSONRPCNotification{JSONRPC: "2.0", Notification: mcp.Notification{
		Method: "notifications/cancelled", Params: mcp.NotificationParams{AdditionalFields: map[string]any{"requestId": id}},
	}}))
}

// interruptions are the ways in which a client gives up on the call with the id slow.
var interruptions = map[string]func(*session){
	"cancelled":  func(s *session) { s.cancel("slow") },
	"stdin ends": func(s *session) { s.end() },
	"terminated": func(s *session) { must(s.t, s.server.Signal(syscall.SIGTERM)) },
}

// withSessions is the last revision in which a request needs no _meta of its own.
const withSessions = "2025-11-25"

func TestAChainReportsProgressAndKeepsItsOutputOffTheWire(t *testing.T) {
	testtime.Slow(t)
	t.Parallel()
	repo := gittest.New(t)
	// The first check would swallow requests, or hang, if it had the server's stdin.
	repo.Write(checksFile, `checks: [{name: reads, run: cat}, {name: shouts, run: [sh, -c, "echo not JSON; exit 3"]}]`)
	claim(t, repo)
	for _, revision := range []string{withSessions, mcp.LATEST_PROTOCOL_VERSION} {
		s := connectAs(t, revision, repo.Dir)
		got := use[checkRunResult](s, "verify_check_run", `{"taskId": "greet", "criterionId": "ac-1", "strict": true}`)
		if got.Verdict != "FAIL" || !slices.Equal(got.Passed, []string{"reads"}) || len(got.Failed) != 1 || !strings.Contains(got.Failed[0].OutputTail, "not JSON") {
			t.Errorf("got %+v", got)
		}
		row := commandRows(t, repo.Dir)[0]
		if diff := cmp.Diff(got.Recorded, &recorded{row.ID, "witnessed-by-verifier", "ac-1", 1, ""}); diff != "" {
			t.Error(diff)
		}
		if ran := row.Payload.(tasks.Command); ran.Command != "msp-verify check run --base="+repo.Git("rev-parse", "HEAD")+" --strict=true" || ran.Receipt.Path != got.Receipt {
			t.Errorf("the row has %+v", ran)
		}
		s.end()
		var sent []mcp.ProgressNotificationParams
		for _, m := range s.messages()[1:] {
			sent = append(sent, m.Params)
		}
		if diff := cmp.Diff(sent, []mcp.ProgressNotificationParams{
			{ProgressToken: "verify_check_run", Progress: 1, Message: "running reads"},
			{ProgressToken: "verify_check_run", Progress: 2, Message: "running shouts"},
			{}, // the result comes last
		}); diff != "" {
			t.Errorf("%s: %s", revision, diff)
		}
	}
}

func TestAChainWithNoCheckProvesNothing(t *testing.T) {
	testtime.Slow(t)
	t.Parallel()
	s := connect(t, claim(t, gittest.New(t)).Dir)
	got := use[checkRunResult](s, "verify_check_run", `{"taskId": "greet", "criterionId": "ac-1"}`)
	if got.Verdict != "NOTHING_DETECTED" || got.Recorded.Unproven == "" || len(got.Notes) == 0 {
		t.Errorf("got %+v, recorded as %+v", got, got.Recorded)
	}
}

func TestATasksChainStartsNoLaterThanItsClaim(t *testing.T) {
	t.Parallel()
	repo := claim(t, gittest.New(t))
	repo.Write("src/greeting", "hello")
	repo.Commit("feat: greet")
	if got := use[tasks.Error](connect(t, repo.Dir), "verify_check_run", `{"taskId": "greet", "base": "HEAD"}`); got.Arg != "base" {
		t.Errorf("got %#v, want the base refused", got)
	}
}

func TestAnInterruptedChainLeavesNoProcessAndNoRow(t *testing.T) {
	testtime.Slow(t)
	t.Parallel()
	for name, interrupt := range interruptions {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			repo := gittest.New(t)
			repo.Write(".gitignore", "pid\n", "slow", "#!/bin/sh\nsleep 3600 &\necho $! >pid\nwait\n", checksFile, "checks: [{name: slow, run: ./slow}]")
			s := connectAs(t, withSessions, claim(t, repo).Dir)
			answered := s.begin("slow", "verify_check_run", `{"taskId": "greet"}`)
			var pid int
			await(t, "the check's child", func() bool {
				text, _ := os.ReadFile(repo.Path("pid"))
				pid, _ = strconv.Atoi(strings.TrimSpace(string(text)))
				return pid > 0
			})

			// Meanwhile a quick call is answered, and a second chain waits its turn and can be given up.
			use[any](s, "verify_contract_show", `{"taskId": "greet"}`)
			second := s.begin("second", "verify_check_run", `{}`)
			s.awaitProgress("waiting for an earlier run to end")
			s.cancel("second")
			<-second
			if _, alive := proc.Find(pid); !alive {
				t.Fatal("the first chain ended with the second")
			}

			interrupt(s)
			<-answered
			await(t, "the check's child to end", func() bool { _, alive := proc.Find(pid); return !alive })
			if rows := commandRows(t, repo.Dir); len(rows) > 0 {
				t.Errorf("got rows %+v", rows)
			}
		})
	}
}

func TestAnEmptySelectionRecordsNothing(t *testing.T) {
	testtime.Slow(t)
	t.Parallel()
	repo := gittest.New(t)
	must(t, runner.LayDemo(repo.Dir))
	s := connect(t, claim(t, repo).Dir)
	got := use[runResult](s, "verify_run", `{"changedSince": "HEAD", "taskId": "greet", "criterionId": "ac-1"}`)
	if got.Note == "" || got.Recorded != nil || len(commandRows(t, repo.Dir)) > 0 {
		t.Errorf("got %+v", got)
	}
	if report := use[overview](s, "verify_report", `{}`); !slices.Equal(report.NoResult, []string{"helpdesk", "legacy"}) {
		t.Errorf("before any run, the report is %+v", report)
	}
}

func TestAnInterruptedRunLeavesNoContainerAndNoRow(t *testing.T) {
	testtime.Slow(t)
	t.Parallel()
	engine := enginetest.Need(t)
	for name, interrupt := range interruptions {
		t.Run(name, func(t *testing.T) {
			repo := gittest.New(t)
			must(t, runner.LayDemo(repo.Dir))
			repo.Write("skills/helpdesk/cli/cmd/helpdesk-mcp/main.go", "package main\n\nimport \"time\"\n\nfunc main() { time.Sleep(time.Hour) }\n")
			s := connectAs(t, withSessions, claim(t, repo).Dir)
			answered := s.begin("slow", "verify_run", `{"slugs": ["helpdesk"], "features": ["mcp-stdio"], "runtime": "docker", "taskId": "greet"}`)
			s.awaitProgress("helpdesk: mcp-stdio")

			folders, err := filepath.Glob(repo.Path(evidence.DefaultRoot + "/helpdesk/*/state.json"))
			must(t, err)
			var state struct{ Scratch string }
			must(t, textfile.ReadJSON(folders[0], &state))
			containers := func() int {
				label := filters.Arg("label", "msp-verify.run="+filepath.Base(state.Scratch))
				found, err := engine.ContainerList(t.Context(), container.ListOptions{All: true, Filters: filters.NewArgs(label)})
				must(t, err)
				return len(found)
			}
			await(t, "the feature's container beside the sidecar", func() bool { return containers() == 2 })

			interrupt(s)
			<-answered
			_, err = os.Stat(state.Scratch)
			if left, rows := containers(), commandRows(t, repo.Dir); left > 0 || len(rows) > 0 || !errors.Is(err, fs.ErrNotExist) {
				t.Errorf("got %d containers, rows %+v and scratch error %v", left, rows, err)
			}
		})
	}
}
