package checkcmd

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"msp-verify/cmd/msp-verify/internal/cli"
	"msp-verify/internal/gittest"
	"msp-verify/internal/testtime"
)

func TestMain(m *testing.M) {
	gittest.Isolate()
	testscript.Main(m, map[string]func(){program: func() {
		root := cli.NewRoot()
		root.AddCommand(Commands(printingWitness, func(_ context.Context, _, _, base string) (string, error) { return base, nil })...)
		os.Exit(cli.Execute(context.Background(), root, os.Args[1:]))
	}})
}

func printingWitness(_ context.Context, dir, task, criterion string) (func(cli.Observation) error, error) {
	if task != "T1" {
		return nil, errors.New("no such task")
	}
	return func(seen cli.Observation) error {
		_, err := fmt.Println("witnessed", criterion, "in", filepath.Base(dir), seen.Argv, seen.ExitCode, filepath.Base(seen.Receipt))
		return err
	}, nil
}

func TestScripts(t *testing.T) {
	testtime.Slow(t)
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Vars = append(append(env.Vars, gittest.Env...), "HOME="+env.WorkDir+"/home", "GIT_CEILING_DIRECTORIES="+env.WorkDir)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
	})
}

// exits is `exits CODE PROGRAM ARG...`.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	got := 0
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		failed, ok := errors.AsType[*exec.ExitError](err)
		if !ok {
			ts.Fatalf("%v", err)
		}
		got = failed.ExitCode()
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit %d, want %s", got, args[0])
	}
}

func TestEveryCommandHasAnExample(t *testing.T) {
	check := Commands(nil, nil)[0]
	for _, cmd := range append(check.Commands(), check) {
		if cmd.Example == "" {
			t.Errorf("%s has none", cmd.CommandPath())
		}
	}
}
