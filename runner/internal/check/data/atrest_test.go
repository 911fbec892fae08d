package data

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"msp-verify/evidence"
	"msp-verify/runner/internal/check/judge"
	jt "msp-verify/runner/internal/check/judge/judgetest"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/subject/surface"
)

func TestAtRest(t *testing.T) {
	type seen = observation.DataAtRest
	store := []observation.Trace{{Place: "~/data.db"}}
	with := func(check string, change func(*seen)) judge.Result {
		t := seen{
			Purge: observation.Purge{Before: store}, Empty: observation.Switched{ServerRead: true}, SyncServed: true, Synced: true, Written: []string{"~/data.db"},
			Reads: []observation.CLIRead{{Command: surface.Command{Words: []string{"a", "list"}}, Tried: true, Served: true}},
		}
		change(&t)
		return jt.Named(AtRest(jt.Run(), &observation.Probe{Offer: &observation.Offer{}, Trials: observation.Trials{DataAtRest: &t}}), check)
	}
	const switched = "no local data"
	sound, inert := func(*seen) {}, func(t *seen) { *t = seen{} }
	jt.Hold(t, map[string]jt.Row{
		"purged":                jt.Is(with("purge", sound), evidence.Pass, "sync and reads"),
		"left":                  jt.Is(with("purge", func(t *seen) { t.Purge.After = store }), evidence.Fail, "~/data.db"),
		"only a cache":          jt.Is(with("purge", func(t *seen) { t.Synced = false }), evidence.Pass, "stored none"),
		"sync stores nothing":   jt.Is(with("purge", func(t *seen) { t.Purge.Before = nil }), evidence.Error, "envelope"),
		"keeps nothing at all":  jt.Is(with("purge", inert), evidence.Skip, "no sync command"),
		"not searched":          jt.Is(with("purge", func(t *seen) { t.Purge.Unsearched = []string{"~/big"} }), evidence.Error, "~/big"),
		"settings kept":         jt.Is(with("settings", sound), evidence.Pass, ""),
		"settings lost":         jt.Is(with("settings", func(t *seen) { t.Purge.Lost = []string{"~/config"} }), evidence.Fail, "~/config"),
		"no purge":              jt.Is(with("settings", func(t *seen) { t.Apply = jt.Exited(1, "") }), evidence.Skip, "exited 1"),
		"an idle purge":         jt.Is(with("settings", inert), evidence.Skip, "removed no records"),
		"switch obeyed":         jt.Is(with(switched, sound), evidence.Pass, "2 of 2"),
		"a read needs more":     jt.Is(with(switched, func(t *seen) { t.Reads[0].Served, t.Reads[0].Said = false, "give --org" }), evidence.Pass, `derived: "give --org" (a list)`),
		"a read is not reached": jt.Is(with(switched, func(t *seen) { t.Reads[0].Tried = false }), evidence.Error, "not reached in time"),
		"a read hangs":          jt.Is(with(switched, func(t *seen) { t.Reads[0].Served, t.Reads[0].Hung = false, true }), evidence.Error, "a list"),
		"the server is dead":    jt.Is(with(switched, func(t *seen) { t.Empty.ServerRead = false }), evidence.Pass, "2 of 3"),
		"old store fills":       jt.Is(with(switched, func(t *seen) { t.Stocked.Stored = store }), evidence.Fail, "~/data.db"),
		"never served":          jt.Is(with(switched, inert), evidence.Skip, "lists no read command"),
		"switch, not searched":  jt.Is(with(switched, func(t *seen) { t.Empty.Unsearched = []string{"~/big"} }), evidence.Error, "~/big"),
		"help works":            jt.Is(with("sync --help", sound), evidence.Pass, ""),
		"help is broken":        jt.Is(with("sync --help", func(t *seen) { t.SyncHelp = jt.Exited(1, "") }), evidence.Fail, "exited 1"),
		"no sync":               jt.Is(with("sync --help", func(t *seen) { t.SyncHelp, t.SyncServed = jt.Exited(1, ""), false }), evidence.Skip, ""),
		"no files":              jt.Is(with("folders", inert), evidence.Skip, ""),
	})
}

func TestStrayFiles(t *testing.T) {
	own, other, installer := jt.Probe("data-at-rest"), jt.Probe("write-sweep"), jt.Probe("install")
	own.DataAtRest = &observation.DataAtRest{Named: []string{"~/elsewhere", "~/.config"}, Written: []string{"~/.cache/authy-cli/http/1", "~/.authy-cli/1"}}
	own.Written = []string{"~/.config/authy/config.toml", "~/elsewhere/data.db", "~/.cache/authy-cli-2/1", "~/.config/other/0a1b2c3d.json", "~/.config/other/9f8e7d6c.json"}
	other.Written, installer.Written, installer.Install = []string{"~/.profile"}, []string{"~/.bashrc"}, &observation.Install{}
	var got []string
	for _, f := range jt.Named(StrayFiles(jt.Run(installer, other, own), own), "folders").Findings {
		got = append(got, f.About)
	}
	if diff := cmp.Diff(got, []string{"~/.authy-cli/1", "~/.cache/authy-cli-2/1", "~/.config/other/*.json", "~/.profile"}); diff != "" {
		t.Error(diff)
	}
}
