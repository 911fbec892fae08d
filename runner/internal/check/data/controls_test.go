package data

import (
	"testing"

	"msp-verify/evidence"
	"msp-verify/runner/internal/check/judge"
	jt "msp-verify/runner/internal/check/judge/judgetest"
	"msp-verify/runner/internal/observation"
	"msp-verify/vendorsim"
)

func TestControls(t *testing.T) {
	with := func(check string, change func(*observation.LocalData)) judge.Result {
		seen := observation.LocalData{
			Store: "/home/data", InHome: true, Planted: "/data.db", Preview: jt.Exited(0, "/data.db"), KeptByPreview: true, Sync: jt.Exited(1, "NO_DATA=1 forbids it"),
		}
		change(&seen)
		return jt.Named(Controls(jt.Run(), &observation.Probe{Trials: observation.Trials{LocalData: &seen}}), check)
	}
	type seen = observation.LocalData
	sound := func(*seen) {}
	jt.Hold(t, map[string]jt.Row{
		"inside":           jt.Is(with("doctor", sound), evidence.Pass, "/home/data"),
		"outside":          jt.Is(with("doctor", func(t *seen) { t.InHome = false }), evidence.Error, "outside the home"),
		"no store":         jt.Is(with("doctor", func(t *seen) { t.Store = "" }), evidence.Fail, "names no store"),
		"purges":           jt.Is(with("purge", sound), evidence.Pass, "only with --yes"),
		"no purge":         jt.Is(with("purge", func(t *seen) { t.PurgeHelp = jt.Exited(1, "") }), evidence.Fail, "--help` exited 1"),
		"preview hangs":    jt.Is(with("purge", func(t *seen) { t.Preview = jt.Hung }), evidence.Fail, "the preview was still running"),
		"preview deletes":  jt.Is(with("purge", func(t *seen) { t.KeptByPreview = false }), evidence.Fail, "without --yes it deleted"),
		"preview is vague": jt.Is(with("purge", func(t *seen) { t.Preview.Stdout = "" }), evidence.Fail, "does not name /data.db"),
		"apply fails":      jt.Is(with("purge", func(t *seen) { t.Apply = jt.Exited(1, "") }), evidence.Fail, "with --yes it exited 1"),
		"apply keeps":      jt.Is(with("purge", func(t *seen) { t.KeptByApply = true }), evidence.Fail, "left /data.db"),
		"refuses":          jt.Is(with("sync", sound), evidence.Pass, "refuses"),
		"no sync":          jt.Is(with("sync", func(t *seen) { t.SyncHelp = jt.Exited(1, "") }), evidence.Skip, "no sync command"),
		"listed, no help":  jt.Is(with("sync", func(t *seen) { t.SyncHelp, t.ListsSync = jt.Exited(1, ""), true }), evidence.Fail, "exited 1"),
		"help panics":      jt.Is(with("sync", func(t *seen) { t.SyncHelp.RC, t.SyncHelp.Stderr = 2, "panic: nil map" }), evidence.Fail, "crashed"),
		"help is killed":   jt.Is(with("sync", func(t *seen) { t.SyncHelp.RC = -11 }), evidence.Fail, "crashed"),
		"help hangs":       jt.Is(with("sync", func(t *seen) { t.SyncHelp = jt.Hung }), evidence.Error, "still running"),
		"exits 0":          jt.Is(with("sync", func(t *seen) { t.Sync.RC = 0 }), evidence.Fail, "exited 0"),
		"killed":           jt.Is(with("sync", func(t *seen) { t.Sync.RC = -1 }), evidence.Fail, "exited -1"),
		"hangs":            jt.Is(with("sync", func(t *seen) { t.Sync.TimedOut = true }), evidence.Fail, "still running"),
		"logs in":          jt.Is(with("sync", func(t *seen) { t.Sync.Requests = []vendorsim.Request{{Method: "POST", Target: "/token", Login: true}} }), evidence.Fail, "sent POST /token"),
		"stores":           jt.Is(with("sync", func(t *seen) { t.NewStores = []string{"/a.db"} }), evidence.Fail, "made /a.db"),
		"vague":            jt.Is(with("sync", func(t *seen) { t.Sync.Stdout = "no" }), evidence.Fail, "without naming the variable"),
	})
}
