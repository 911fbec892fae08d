package reportcmd

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"msp-verify/cmd/msp-verify/internal/cli"
	"msp-verify/evidence"
	"msp-verify/evidence/report"
	"msp-verify/internal/features"
)

// Commands returns report and baseline.
func Commands() []*cobra.Command { return []*cobra.Command{reportCommand(), baselineCommand()} }

var formats = append(report.Formats(), report.Card, report.CardMarkdown)

type reportFlags struct {
	chosen               selection
	gate                 GateFlags
	format, output, diff filled
	json, deep           bool
	features             []string
}

func reportCommand() *cobra.Command {
	var f reportFlags
	cmd := &cobra.Command{
		Use:     "report [EVIDENCE_ROOT...]",
		GroupID: cli.GroupConnectors,
		Short:   "Show the newest result of each feature of each connector",
		Long: `Show the newest result of each feature of each connector. Several evidence
roots, such as those of CI shards, are merged, and any connector of the checkout
that none of them covers is named.

A card is one page about one connector, for whoever is about to give it their keys.

Without --baseline it exits 0 whatever the verdicts. With it, the exit code is the
gate's: 1 for a new finding, a stale entry or something that is no longer checked,
2 for an ERROR that is not listed or a result that is missing. It also exits 2 for
input that it cannot read, and with --key for a result that the key has not signed.`,
		Example: `  msp-verify report
  msp-verify report --format html --output report.html
  msp-verify report --format card --slug zammad --output zammad.html
  msp-verify report --format card --slug zammad --key verify.pub --output zammad.html
  msp-verify report --diff last-week
  msp-verify report shards/* --baseline tools/maintainer/verify_baseline.json --policy-base origin/main`,
		RunE: f.run,
	}
	f.chosen.add(cmd)
	f.gate.Add(cmd)
	flags := cmd.Flags()
	flags.Var(&f.format, "format", "`name` of the format: "+strings.Join(formats, ", ")+" (default: by the extension of --output, else table)")
	flags.BoolVar(&f.json, "json", false, "the same as --format json")
	flags.VarP(&f.output, "output", "o", "write the report to this `file`")
	flags.Var(&f.diff, "diff", "also show the verdicts, findings, coverage and tools that changed since this evidence `root`")
	flags.BoolVar(&f.deep, "deep", false, "with --baseline, want a result for features 7 to 15 too")
	flags.StringSliceVar(&f.features, "features", nil, "with --baseline, want a result for this `list` of feature numbers or ids, or for all (default: 1 to 6)")
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(formats, cobra.ShellCompDirectiveNoFileComp)) // the flag is defined above
	return cmd
}

func (f *reportFlags) run(cmd *cobra.Command, roots []string) error {
	format, err := f.chosenFormat()
	if err != nil {
		return err
	}
	wanted, err := features.Choose(f.features, f.deep)
	if err != nil {
		return cli.Usagef("%v", err)
	}
	from, err := f.chosen.open(cmd, roots)
	if err != nil {
		return err
	}
	gate, err := f.gate.Open(cmd.Context(), from.repoDir)
	if err != nil {
		return err
	}
	results, err := from.load(cmd.Context(), string(f.gate.baseline))
	if err == nil && f.diff != "" {
		err = results.Compare(string(f.diff), from.options)
	}
	if err != nil {
		return cli.Exit(exitUndecided, err)
	}
	code := 0
	if gate.rules != nil {
		if code, err = judge(cmd, results, gate, from, wanted); err != nil {
			return cli.Exit(exitUndecided, err)
		}
	}
	if err := f.write(cmd, results, format); err != nil {
		return cli.Exit(exitUndecided, err)
	}
	if err := f.chosen.checkSigned(results); err != nil {
		return cli.Exit(exitUndecided, err)
	}
	return cli.Exit(code, nil)
}

func judge(cmd *cobra.Command, results *report.Report, gate *Gate, from *source, wanted []evidence.Feature) (int, error) {
	switch {
	case results.Empty() && !from.options.Only && len(from.options.Slugs) == 0:
		return 0, errors.New("there is no result to judge; check the evidence roots")
	case !from.inCheckout && !from.options.Only:
		fmt.Fprintln(cmd.ErrOrStderr(), "note: outside a checkout, a connector with no result goes unnoticed; name the checkout with --repo")
	}
	return results.JudgeFeatures(gate.rules, wanted), nil
}

var formatByExtension = map[string]string{".json": report.JSON, ".xml": report.JUnit, ".md": report.Markdown, ".html": report.HTML, ".htm": report.HTML}

func (f *reportFlags) chosenFormat() (string, error) {
	format := strings.ToLower(string(f.format))
	switch {
	case f.json && format != "" && format != report.JSON:
		return "", cli.Usagef("--json contradicts --format %s", format)
	case f.json:
		return report.JSON, nil
	case format != "" && !slices.Contains(formats, format):
		return "", cli.Usagef("unknown format %q; the formats are %s", format, strings.Join(formats, ", "))
	}
	return cmp.Or(format, formatByExtension[strings.ToLower(filepath.Ext(string(f.output)))], report.Table), nil
}

// write also tells a person why the gate stopped, where the report itself goes to a program.
func (f *reportFlags) write(cmd *cobra.Command, results *report.Report, format string) error {
	var text bytes.Buffer
	if err := results.Write(&text, format); err != nil {
		return err
	}
	if f.output == "" || f.output == "-" {
		if _, err := text.WriteTo(cmd.OutOrStdout()); err != nil || format == report.Table || format == report.GitHub {
			return err
		}
	} else if err := save(string(f.output), text.Bytes()); err != nil {
		return fmt.Errorf("write the report: %w", err)
	}
	return results.WriteFindings(cmd.ErrOrStderr())
}

// save writes in place, since path may be /dev/stdout or a file that a CI runner watches.
func save(path string, text []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, text, 0o644)
}
