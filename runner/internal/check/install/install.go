// Package install judges the installer and what it installs.
package install

import (
	"cmp"
	"strings"

	"msp-verify/runner/internal/check/judge"
	"msp-verify/runner/internal/observation"
)

// Works judges one run of the installer, and the first use of the binaries.
func Works(run *observation.Run, own *observation.Probe) []judge.Result {
	const wanted = "an installer that exits 0 and leaves both built binaries in ~/.local/bin"
	t, installer := own.Install, run.Subject.Installer
	script, file, complaint := judge.Skip("a freshly generated connector has no installer"), t.Script.File(), run.Excerpt(t.Script.Stderr)
	switch {
	case installer == nil:
	case installer.Script == nil:
		return []judge.Result{noScript()}
	case len(t.Requests) == 0:
		return []judge.Result{judge.Unjudged("install.sh %s and never asked the release server at %s: %s",
			t.Script.Ending(), installer.APIVar, cmp.Or(complaint, "it gave no reason")).In(file)}
	case (!t.Script.OK() || len(t.Wrong) > 0) && mismatch(run, t.Requests) != "":
		return []judge.Result{judge.Fail(wanted, "%s", mismatch(run, t.Requests)).In(file)}
	case !t.Script.OK():
		return []judge.Result{judge.Fail(wanted, "install.sh %s: %s", t.Script.Ending(), complaint).In(file)}
	case len(t.Wrong) > 0:
		return []judge.Result{judge.Fail(wanted, "after install.sh, %s", strings.Join(t.Wrong, " and ")).In(file)}
	case !strings.Contains(t.Script.Stdout, installer.SaysImmutable):
		script = judge.Fail("a line that calls the release "+installer.SaysImmutable, "it did not report an immutable release").In(file)
	default:
		script = judge.Pass("installed both binaries from an immutable release").In(file)
	}
	return []judge.Result{script.As("install.sh"), exit(t.Version).As("--version"), exit(t.Help).As("mcp --help"), doctor(t).In(t.Doctor.File()).As("doctor")}
}

func noScript() judge.Result { return judge.Unjudged("the connector has no install.sh") }

func exit(c observation.Command) judge.Result {
	if !c.OK() {
		return judge.Fail("exit 0", "it %s", c.Ending()).In(c.File())
	}
	return judge.Pass("exited 0").In(c.File())
}

func doctor(t *observation.Install) judge.Result {
	const wanted = "exit 0 and one JSON object"
	switch {
	case !t.Doctor.OK():
		return judge.Fail(wanted, "doctor --json %s", t.Doctor.Ending())
	case !t.Health.IsObject:
		return judge.Fail(wanted, "doctor --json printed no JSON object")
	}
	return judge.Pass("printed a JSON object")
}
