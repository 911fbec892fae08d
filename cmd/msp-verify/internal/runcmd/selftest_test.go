package runcmd

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"msp-verify/cmd/msp-verify/internal/cli"
	"msp-verify/internal/testtime"
	"msp-verify/runner"
)

func callSelftest(t *testing.T, args ...string) (code int, stdout, stderr string) {
	t.Helper()
	var out, problems strings.Builder
	root := cli.NewRoot()
	root.AddCommand(selftestCommand())
	root.SetOut(&out)
	root.SetErr(&problems)
	code = cli.Execute(t.Context(), root, append([]string{"self-test"}, args...))
	return code, out.String(), problems.String()
}

func TestSelftestRefusesBadInput(t *testing.T) {
	used := t.TempDir()
	if err := os.WriteFile(filepath.Join(used, "mine"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for want, args := range map[string][]string{
		`named "nonesuch"`:       {"--case", "nonesuch"},
		`named "switch-ignored"`: {"--case", "switch-ignored", "--features", "1"},
		"is not a feature":       {"--features", "99"},
		"at least 1":             {"--jobs", "0"},
		"--keep is empty":        {"--keep", ""},
		"is not empty":           {"--keep", used},
		"use one of":             {"--runtime", "other"},
	} {
		if code, _, stderr := callSelftest(t, args...); code != cli.ExitUsage || !strings.Contains(stderr, want) {
			t.Errorf("%q: exit %d and %q, want a usage error with %q", args, code, stderr, want)
		}
	}
}

func TestSelftestListsOnlyWhatIsAskedFor(t *testing.T) {
	code, stdout, _ := callSelftest(t, "--list", "--features", "read-only")
	if code != 0 || !strings.Contains(stdout, "switch-ignored") || strings.Contains(stdout, "purge") {
		t.Errorf("exit %d:\n%s", code, stdout)
	}
}

func TestSelftestOfOneCaseKeepsItsEvidenceAndRecordsNothing(t *testing.T) {
	testtime.Slow(t)
	keep := filepath.Join(t.TempDir(), "kept é")
	code, stdout, stderr := callSelftest(t, "--case", "switch-ignored", "--keep", keep, "--json", "--runtime", "native", "--egress-guard", "proxy-env")
	var report runner.SelftestReport
	if err := json.Unmarshal([]byte(stdout), &report); err != nil || code != 0 || len(report.Rows) != 1 || report.Rows[0].Got != "FAIL" || report.Recorded {
		t.Errorf("exit %d and %v:\n%s%s", code, err, stdout, stderr)
	}
	if verdicts, _ := filepath.Glob(filepath.Join(keep, ".verify-evidence/switch-ignored/*/verdict.json")); len(verdicts) != 1 {
		t.Errorf("got the verdicts %q, want one", verdicts)
	}
}

func TestSelftestSaysWhatWentWrong(t *testing.T) {
	held, missed := runner.SelftestRow{OK: true}, runner.SelftestRow{Case: "a", Problem: "got PASS\x1b[2J"}
	unrun := runner.SelftestRow{Case: "b", NotRun: true, Problem: "no seal"}
	for _, test := range []struct {
		report runner.SelftestReport
		code   int
		text   string
	}{
		{runner.SelftestReport{OK: true, Full: true, Rows: []runner.SelftestRow{held}}, 0, "the seal was not proved"},
		{runner.SelftestReport{Rows: []runner.SelftestRow{held}, Gaps: []string{"install: doctor"}}, exitFailed, "No case was seen to fail install: doctor"},
		{runner.SelftestReport{Rows: []runner.SelftestRow{unrun, missed}}, exitFailed, "WRONG"},
		{runner.SelftestReport{Rows: []runner.SelftestRow{held, unrun}, Gaps: []string{"install"}}, exitUnjudged, "1 of 2 cases"},
	} {
		var out strings.Builder
		err := printSelftest(&out, test.report)
		if code := selftestCode(test.report); err != nil || code != test.code || !strings.Contains(out.String(), test.text) || strings.Contains(out.String(), "\x1b") {
			t.Errorf("exit %d and %v, want %d and %q:\n%q", code, err, test.code, test.text, out.String())
		}
	}
}
