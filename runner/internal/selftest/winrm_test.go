package selftest_test

import (
	"slices"
	"testing"

	"msp-verify/evidence"
	"msp-verify/internal/testtime"
	"msp-verify/runner"
	"msp-verify/runner/internal/demo"
	"msp-verify/runner/internal/selftest"
)

// The WinRM branch is chosen by slug, and a checkout holds a slug once. So its defects are here, each in a checkout of its own.
func TestWinRMFromEndToEnd(t *testing.T) {
	testtime.Slow(t)
	cases, err := selftest.Choose(evidence.Features(), []string{"windows-server"})
	if err != nil {
		t.Fatal(err)
	}
	client := func(old, text string) demo.Edit {
		return demo.Edit{File: "cli/internal/mcp/winrm.go", Old: old, New: text}
	}
	for name, test := range map[string]struct {
		edit   demo.Edit
		want   evidence.Verdict
		reason string
	}{
		"sound":           {demo.Edit{File: "README.md"}, evidence.Pass, "returned the volume"},
		"wrong password":  {client(`os.Getenv("HELPDESK_PASSWORD")`, `"guess"`), evidence.Fail, "failed: 401"},
		"unpinned script": {client(`Sum256([]byte(script))`, `Sum256(nil)`), evidence.Fail, "served no data"},
		"canned answer":   {client(`string(stdout), err`, `string(stdout[:5]), err`), evidence.Fail, "lacks what the stub served"},
		"no such tool":    {demo.Edit{File: "cli/internal/mcp/tools.go", Old: "volumes_list", New: "disks_list"}, evidence.Error, "does not list"},
		"no account":      {demo.Edit{File: "manifest.json", Old: "HELPDESK_USERNAME", New: "HELPDESK_DESK"}, evidence.Error, "to log in with"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c, dir := cases[0], t.TempDir()
			c.Want, c.Reason = test.want, test.reason
			if err := demo.Add(dir, c.Name, append(slices.Clone(c.Edits), test.edit)...); err != nil {
				t.Fatal(err)
			}
			runs, err := runner.Run(t.Context(), runner.Options{Repo: dir, All: true, Features: []string{c.Feature}, Runtime: "native", EgressGuard: "proxy-env"})
			if err != nil {
				t.Fatal(err)
			}
			if row := c.Judge(runs[0]); !row.OK {
				t.Error(row.Problem)
			}
		})
	}
}
