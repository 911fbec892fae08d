package taskcmd

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"
)

func planCommand() *cobra.Command {
	var file string
	check := taskAction(&cobra.Command{
		Use:     "check",
		Short:   "Hold a plan against the contract; findings still exit 0",
		Example: "  msp-verify plan check --task add-retry --plan-file .msp-verify/runs/plan.yaml",
	}, func(c call) error {
		result, err := c.CheckPlan(c.ctx, c.task, file)
		if err != nil {
			return err
		}
		return c.show(result, 0, func(p printer) {
			for _, f := range result.Findings {
				p.cells(f.Severity, f.Check, f.Message)
			}
			p.line("errors: %d, warnings: %d", result.ErrorCount, result.WarnCount)
		})
	})
	check.Flags().StringVar(&file, "plan-file", "", "a YAML or JSON `file` with intendedFiles, proofSet and riskClass")
	require(check, "plan-file")
	return group("plan", "Check a plan before writing code", check)
}

func policyCommand() *cobra.Command {
	var base string
	check := taskAction(&cobra.Command{
		Use:     "check",
		Short:   "Show the risk class and the rules for a task's change",
		Example: "  msp-verify policy check --task add-retry",
	}, func(c call) error {
		r, err := c.CheckPolicy(c.ctx, c.task, base)
		if err != nil {
			return err
		}
		return c.show(r, 0, func(p printer) {
			p.cells("risk", fmt.Sprintf("%s (proposed %s, derived %s)", r.EffectiveRiskClass, r.ContractRiskClass, r.DerivedRiskClass))
			if r.MatchedRiskPolicyRow != nil {
				p.cells("matched row", r.MatchedRiskPolicyRow.Signal)
			}
			p.cells("auto-merge allowed", r.AutoMergeAllowed)
			p.cells("witness level", r.RequiredWitnessLevel)
			p.cells("complete proof needed", r.ReleaseRules.RequireProofMapComplete)
			p.cells("signed commits needed", r.ReleaseRules.RequireSignedCommits)
			p.cells("check chain needed", r.ReleaseRules.RequireCheckChain)
			p.field("sensitive paths", list(r.SensitivePaths.MatchedPaths))
		})
	})
	baseFlag(check, &base)

	pending := action(&cobra.Command{
		Use:     "pending",
		Short:   "List the loosenings that are still in their 30-day wait",
		Example: "  msp-verify policy pending",
	}, func(c call) error {
		loosenings, err := c.PendingPolicy(c.ctx)
		if err != nil {
			return err
		}
		return c.show(loosenings, 0, func(p printer) {
			for _, l := range loosenings {
				when := "not committed"
				if l.Commit != "" {
					when = "applies from " + l.EffectiveAt.Format(time.RFC3339)
				}
				p.cells(l.File, l.Rule, l.From+" -> "+l.To, when)
			}
			if len(loosenings) == 0 {
				p.line("Nothing is pending.")
			}
		})
	})
	return group("policy", "See which rules apply", check, pending)
}
