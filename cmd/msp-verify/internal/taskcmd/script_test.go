package taskcmd

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/spf13/cobra"

	"msp-verify/cmd/msp-verify/internal/checkcmd"
	"msp-verify/cmd/msp-verify/internal/cli"
	"msp-verify/internal/gittest"
	"msp-verify/internal/testtime"
)

func TestMain(m *testing.M) {
	gittest.Isolate()
	testscript.Main(m, map[string]func(){"gh": standInGH, "msp-verify": func() {
		root := cli.NewRoot()
		root.AddCommand(Commands()...)
		root.AddCommand(checkcmd.Commands(Witness(), StartOfChange)...)
		root.AddCommand(&cobra.Command{Use: "doctor", Run: func(cmd *cobra.Command, _ []string) {
			for _, d := range ProjectChecks(cmd.Context(), ".") {
				fmt.Println(d.Status, d.Name, d.Message, d.Fix)
			}
		}})
		os.Exit(cli.Execute(context.Background(), root, os.Args[1:]))
	}})
}

func TestScripts(t *testing.T) {
	testtime.Slow(t)
	t.Parallel()
	runScripts(t, "testdata")
}

// runScripts starts each script in $WORK/repo, a repository with no commits.
func runScripts(t *testing.T, dir string, env ...string) {
	me := strconv.Itoa(os.Getuid())
	if account, err := user.LookupId(me); err == nil {
		me = account.Username
	}
	testscript.Run(t, testscript.Params{
		Dir: dir,
		Setup: func(e *testscript.Env) error {
			e.Vars = append(e.Vars, gittest.Env...)
			e.Vars = append(e.Vars, "HOME="+e.WorkDir+"/home", "GIT_CEILING_DIRECTORIES="+e.WorkDir, "ME="+me, "STAND_IN="+e.WorkDir+"/github")
			e.Vars = append(e.Vars, env...)
			e.Cd = filepath.Join(e.WorkDir, "repo")
			return exec.Command("git", "init", "-q", "-b", "main", e.Cd).Run()
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "capture": capture, "commit": commit, "put": put},
	})
}

// exits is `exits CODE PROGRAM ARG...`.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	var code int
	err := ts.Exec(args[1], args[2:]...)
	if ended, ok := errors.AsType[*exec.ExitError](err); ok {
		code, err = ended.ExitCode(), nil
	}
	if ts.Check(err); strconv.Itoa(code) != args[0] {
		ts.Fatalf("got exit %d, want %s", code, args[0])
	}
}

// capture is `capture VARIABLE PATTERN`, on the last stdout.
func capture(ts *testscript.TestScript, _ bool, args []string) {
	found := regexp.MustCompile(args[1]).FindString(ts.ReadFile("stdout"))
	if found == "" {
		ts.Fatalf("stdout has no %s", args[1])
	}
	ts.Setenv(args[0], found)
}

// commit commits all that git does not ignore.
func commit(ts *testscript.TestScript, _ bool, _ []string) {
	ts.Check(ts.Exec("git", "add", "-A"))
	ts.Check(ts.Exec("git", "commit", "-q", "-m", "chore: next step"))
}

// put is `put FILE LINE`.
func put(ts *testscript.TestScript, _ bool, args []string) {
	file := ts.MkAbs(args[0])
	ts.Check(os.MkdirAll(filepath.Dir(file), 0o755))
	ts.Check(os.WriteFile(file, []byte(args[1]+"\n"), 0o644))
}

func TestEachCommandHasAnExampleAndTakesJSON(t *testing.T) {
	for commands := Commands(); len(commands) > 0; commands = append(commands[1:], commands[0].Commands()...) {
		if cmd := commands[0]; cmd.Example == "" || cmd.Runnable() && cmd.Flags().Lookup("json") == nil {
			t.Errorf("%s lacks an example or --json", cmd.CommandPath())
		}
	}
}
