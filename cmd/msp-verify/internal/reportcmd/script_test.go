package reportcmd_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/spf13/cobra"

	"msp-verify/cmd/msp-verify/internal/cli"
	"msp-verify/cmd/msp-verify/internal/reportcmd"
	"msp-verify/cmd/msp-verify/internal/signcmd"
	"msp-verify/evidence"
	"msp-verify/evidence/report"
	"msp-verify/internal/atomicfile"
	"msp-verify/internal/git"
	"msp-verify/internal/gittest"
	"msp-verify/internal/testtime"
	"msp-verify/internal/textfile"
)

func TestMain(m *testing.M) {
	gittest.Isolate()
	testscript.Main(m, map[string]func(){
		"msp-verify": func() { os.Exit(execute(os.Args[1:])) },
		// testscript cannot tell one failing exit code from another.
		"exits": func() {
			if code := fmt.Sprint(execute(os.Args[3:])); code != os.Args[1] {
				fmt.Fprintln(os.Stderr, "got exit", code)
				os.Exit(1)
			}
		},
	})
}

func execute(args []string) int {
	root := cli.NewRoot()
	root.AddCommand(append(reportcmd.Commands(), scriptedRun())...)
	group := &cobra.Command{Use: "evidence"}
	group.AddCommand(signcmd.Sign())
	root.AddCommand(group)
	return cli.Execute(context.Background(), root, args)
}

func TestScripts(t *testing.T) {
	testtime.Slow(t)
	testscript.Run(t, testscript.Params{Dir: "testdata", Setup: func(env *testscript.Env) error {
		env.Vars = append(env.Vars, gittest.Env...)
		return nil
	}})
}

// scriptedRun stands in for run, with the real gate. A connector's verdicts are
// the letters in skills/<slug>/cli/verdicts, where - is a feature that does not run.
// A results.json beside that file adds whole results.
func scriptedRun() *cobra.Command {
	var flags reportcmd.GateFlags
	cmd := &cobra.Command{Use: "run"}
	flags.Add(cmd)
	slug := cmd.Flags().String("slug", "*", "")
	shard := cmd.Flags().String("shard", "1/1", "")
	quiet := cmd.Flags().Bool("json", false, "")
	cmd.Flags().Bool("all", false, "")
	cmd.Flags().String("runtime", "", "")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		gate, err := flags.Open(cmd.Context(), cli.Repo(cmd))
		if err != nil {
			return err
		}
		var index, count int
		if _, err := fmt.Sscanf(*shard, "%d/%d", &index, &count); err != nil {
			return err
		}
		var runs []*evidence.Run
		dirs, _ := filepath.Glob(filepath.Join(cli.Repo(cmd), "skills", *slug))
		for i := index - 1; i < len(dirs); i += count {
			run, err := record(cmd, dirs[i])
			if err != nil {
				return err
			}
			runs = append(runs, run)
		}
		results, code := gate.Decide(runs)
		if *quiet {
			return cli.Exit(code, results.WriteFindings(cmd.OutOrStdout()))
		}
		return cli.Exit(code, results.Write(cmd.OutOrStdout(), report.Table))
	}
	return cmd
}

// record returns no run for a connector that has no verdicts.
func record(cmd *cobra.Command, dir string) (*evidence.Run, error) {
	letters, _ := os.ReadFile(filepath.Join(dir, "cli", "verdicts"))
	if len(letters) == 0 {
		return nil, nil
	}
	head, err := git.Repo{Dir: dir}.Line(cmd.Context(), "describe", "--always", "--abbrev=12", "--dirty= (dirty)")
	if err != nil {
		return nil, err
	}
	run := &evidence.Run{FormatVersion: 1, Slug: filepath.Base(dir), PressVersion: "4.35.0", Head: head, StartedAt: time.Now().UTC(), Features: map[string]evidence.FeatureResult{}}
	for i, letter := range strings.TrimSpace(string(letters)) {
		if verdict := map[rune]evidence.Verdict{'P': evidence.Pass, 'F': evidence.Fail, 'S': evidence.Skip, 'E': evidence.Error}[letter]; verdict != "" {
			run.FeaturesRequested = append(run.FeaturesRequested, i+1)
			run.Features[evidence.Features()[i].ID] = evidence.FeatureResult{Outcome: evidence.Outcome{Verdict: verdict, Reason: "as scripted"}}
		}
	}
	if err := textfile.ReadJSON(filepath.Join(dir, "cli", "results.json"), &run.Features); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	root := append(cli.EvidenceRoots(cmd), filepath.Join(cli.Repo(cmd), evidence.DefaultRoot))[0]
	run.RunDir = filepath.Join(root, run.Slug, fmt.Sprint(run.StartedAt.Format("20060102T150405Z-"), os.Getpid()))
	if err := atomicfile.WriteJSON(filepath.Join(run.RunDir, evidence.VerdictFile), run); err != nil {
		return nil, err
	}
	return run, evidence.Seal(run.RunDir)
}
