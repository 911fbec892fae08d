package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"
	"github.com/rogpeppe/go-internal/testscript"

	"msp-verify/internal/gittest"
	"msp-verify/internal/testtime"
	"msp-verify/runner"
)

// TestWholeWay drives the built program. Each script starts in the demo checkout, as a repository with one commit.
func TestWholeWay(t *testing.T) {
	testtime.Slow(t)
	bin := t.TempDir()
	if output, err := exec.Command("go", "build", "-ldflags=-s -w", "-o", bin, ".").CombinedOutput(); err != nil {
		t.Fatalf("build: %v\n%s", err, output)
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata/wholeway",
		Setup: func(e *testscript.Env) error {
			// The caller's environment names the engine and the build caches.
			e.Vars = append(append(e.Vars, os.Environ()...), gittest.Env...)
			e.Setenv("WORK", e.WorkDir)
			e.Setenv("BIN", bin)
			e.Setenv("PATH", bin+string(filepath.ListSeparator)+os.Getenv("PATH"))
			if runtime.GOOS == "linux" {
				e.Setenv("MSP_VERIFY_BASE_IMAGE", "host")
			}
			e.Cd = filepath.Join(e.WorkDir, "checkout")
			e.Setenv("PWD", e.Cd)
			e.Values[agentKey{}] = &agent{dir: e.Cd, env: e.Vars}
			if err := runner.LayDemo(e.Cd); err != nil {
				return err
			}
			start := exec.Command("sh", "-c", "git init -q -b main && git add -A && git commit -q -m 'chore: start'")
			start.Dir, start.Env = e.Cd, e.Vars
			return start.Run()
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": scriptExits, "capture": scriptCapture, "commit": scriptCommit, "edit": scriptEdit, "connect": scriptConnect, "tool": scriptTool,
		},
	})
}

// scriptExits is `exits CODE PROGRAM ARG...`.
func scriptExits(ts *testscript.TestScript, _ bool, args []string) {
	got := "0"
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		got = err.Error()
		if exit, ok := errors.AsType[*exec.ExitError](err); ok {
			got = strconv.Itoa(exit.ExitCode())
		}
	}
	if got != args[0] {
		ts.Fatalf("got exit %s, want %s", got, args[0])
	}
}

// scriptCapture is `capture VARIABLE PATTERN`, and takes the pattern's group from the last stdout.
func scriptCapture(ts *testscript.TestScript, _ bool, args []string) {
	groups := regexp.MustCompile(args[1]).FindStringSubmatch(ts.ReadFile("stdout"))
	if len(groups) != 2 {
		ts.Fatalf("stdout has no %s", args[1])
	}
	ts.Setenv(args[0], groups[1])
}

// scriptCommit is `commit MESSAGE`.
func scriptCommit(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(ts.Exec("sh", "-c", `git add -A && git commit -q -m "$0"`, args[0]))
}

// scriptEdit is `edit FILE OLD NEW`.
func scriptEdit(ts *testscript.TestScript, _ bool, args []string) {
	text := ts.ReadFile(args[0])
	if count := strings.Count(text, args[1]); count != 1 {
		ts.Fatalf("%s has %q %d times, want once", args[0], args[1], count)
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.Replace(text, args[1], args[2], 1)), 0o644))
}

type agentKey struct{}

// agent is a script's MCP client.
type agent struct {
	*client.Client
	dir string
	env []string
}

// scriptConnect is `connect`. It starts the server that .mcp.json registers, as Claude Code does.
func scriptConnect(ts *testscript.TestScript, _ bool, _ []string) {
	var registered struct {
		MCPServers map[string]struct {
			Command string
			Args    []string
		}
	}
	ts.Check(json.Unmarshal([]byte(ts.ReadFile(".mcp.json")), &registered))
	a, server := ts.Value(agentKey{}).(*agent), registered.MCPServers["msp-verify"]
	var err error
	a.Client, err = client.NewStdioMCPClientWithOptions(server.Command, a.env, server.Args, transport.WithCommandFunc(
		func(_ context.Context, command string, env, args []string) (*exec.Cmd, error) {
			// env looks the command up in the script's PATH, and not in the test's.
			cmd := exec.Command("env", append([]string{command}, args...)...)
			cmd.Dir, cmd.Env = a.dir, env
			return cmd, nil
		}))
	ts.Check(err)
	ts.Defer(func() { a.Close() })
	_, err = a.Initialize(context.Background(), mcp.InitializeRequest{Params: mcp.InitializeParams{ClientInfo: mcp.Implementation{Name: "script", Version: "1"}}})
	ts.Check(err)
}

// scriptTool is `[!] tool NAME [JSON]`. The result's text becomes stdout, and ! wants isError.
func scriptTool(ts *testscript.TestScript, wantError bool, args []string) {
	arguments := json.RawMessage(cmp.Or(strings.Join(args[1:], " "), "{}"))
	result, err := ts.Value(agentKey{}).(*agent).CallTool(context.Background(), mcp.CallToolRequest{Params: mcp.CallToolParams{Name: args[0], Arguments: arguments}})
	ts.Check(err)
	fmt.Fprintln(ts.Stdout(), mcp.GetTextFromContent(result.Content[0]))
	if result.IsError != wantError {
		ts.Fatalf("got isError %v, want %v", result.IsError, wantError)
	}
}
