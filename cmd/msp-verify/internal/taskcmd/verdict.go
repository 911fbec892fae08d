package taskcmd

import (
	"strings"

	"github.com/spf13/cobra"

	"msp-verify/evidence/tasks"
)

// maxFindings bounds the findings that are printed as text; --json has them all.
const maxFindings = 50

func verdictCommand() *cobra.Command {
	var base string
	request := taskAction(&cobra.Command{
		Use:   "request",
		Short: "Judge a task, and store the verdict",
		Long: "Judges the committed change by the evidence recorded on this tree.\n" +
			"It first runs the check chain, unless this tree has a receipt. A failing chain is FAIL.\n" +
			"Exit 0 PASS, 1 FAIL, 2 HUMAN, 3 BLOCK, 70 could not judge. Never install it as a Stop hook.",
		Example: "  msp-verify verdict request --task add-retry",
	}, func(c call) error {
		v, err := c.WithChain(c.ensureChain).RequestVerdict(c.ctx, c.task, base)
		if err != nil {
			return unjudged(err)
		}
		return c.show(v, v.Decision.ExitCode(), func(p printer) { printVerdict(p, v) })
	})
	baseFlag(request, &base)

	var id string
	var pr int
	show := taskAction(&cobra.Command{
		Use:     "show",
		Short:   "Show a stored verdict with its sign-offs; by default the newest",
		Example: "  msp-verify verdict show --task add-retry",
	}, func(c call) error {
		v, err := c.ShowVerdict(c.ctx, c.task, id, pr)
		if err != nil {
			return err
		}
		return c.show(v, 0, func(p printer) {
			printVerdict(p, v.Verdict)
			for _, r := range append(v.Acks, v.Overrides...) {
				p.cells(r.Kind, payloadText(r))
			}
		})
	})
	show.Flags().StringVar(&id, "at-version", "", "the verdict's `id`")
	show.Flags().IntVar(&pr, "pr", 0, "the newest for this pull request's `number` on HEAD's tree")
	return group("verdict", "Decide whether a task is proven well enough to ship", request, show, overrideCommand())
}

func printVerdict(p printer, v tasks.Verdict) {
	p.line("%s  %s  risk %s", v.Decision, v.ID, v.EffectiveRiskClass)
	for _, reason := range v.Reasons {
		p.line("%s: %s", reason.Code, reason.Message)
		for fix := range strings.Lines(reason.Fix) {
			p.line("  to clear: %s", strings.TrimSuffix(fix, "\n"))
		}
	}
	if len(v.ProofMap) > 0 {
		p.line("proof:")
	}
	for _, entry := range v.ProofMap {
		p.cells("  "+entry.ID, entry.Status, entry.Text)
		if entry.Note != "" {
			p.cells("", "", "("+entry.Note+")")
		}
	}
	if claimed := v.ProofMap.OnlyClaimed(); len(claimed) > 0 {
		p.line("only claimed, not witnessed: %s", list(claimed))
	}
	printChain(p, v)
	findings := v.TrustVerifier.Findings
	if len(findings) > 0 {
		p.line("findings:")
	}
	for _, f := range findings[:min(len(findings), maxFindings)] {
		details := f.Details
		if paths := list(f.Paths); !strings.HasPrefix(details, paths) {
			details = paths + ": " + details
		}
		p.cells("  "+f.Severity, f.Check, details)
	}
	if len(findings) > maxFindings {
		p.line("  and %d more; see `msp-verify verdict show --task %s --json`", len(findings)-maxFindings, v.TaskID)
	}
}

func overrideCommand() *cobra.Command {
	var w tasks.Waiver
	cmd := taskAction(&cobra.Command{
		Use:     "override",
		Short:   "Waive the sensitive paths of one verdict, for `merge auto`",
		Long:    "For a person, never an agent.\nThe OS user must be a sensitive_waiver in owners.yaml, else it exits 1. The verdict stands.",
		Example: "  msp-verify verdict override --task add-retry --pr 12 --reason 'Only a comment changed'",
	}, func(c call) error { return c.showRecorded(c.Override(c.ctx, c.task, w)) })
	cmd.Flags().IntVar(&w.PR, "pr", 0, "the pull request's `number`")
	cmd.Flags().StringVar(&w.Reason, "reason", "", "the `text` that says why")
	cmd.Flags().StringVar(&w.VerdictID, "verdict", "", "the verdict's `id` (default: the newest for HEAD's tree)")
	baseFlag(cmd, &w.Base)
	require(cmd, "pr", "reason")
	return cmd
}

func reviewCommand() *cobra.Command {
	var id string
	var criteria []string
	ack := taskAction(&cobra.Command{
		Use:     "ack",
		Short:   "Sign off a HUMAN verdict, so that the task can ship",
		Long:    "For a person, never an agent.\nRecords the OS user's sign-off on one verdict and tree. If owners.yaml lists any policy_approver,\nanyone else is refused with exit 1.",
		Example: "  msp-verify review ack --task add-retry --verdict vrd-1767323045000-a1b2c3 --criterion 'Read the migration'",
	}, func(c call) error { return c.showRecorded(c.Ack(c.ctx, c.task, id, criteria)) })
	ack.Flags().StringVar(&id, "verdict", "", "the verdict's `id`")
	ack.Flags().StringArrayVar(&criteria, "criterion", nil, "`text` that says what you reviewed (repeatable)")
	require(ack, "verdict", "criterion")
	return group("review", "Record a person's review", ack)
}
