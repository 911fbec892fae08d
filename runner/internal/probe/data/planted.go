// Package data probes what a subject keeps on disk, and how that is removed and forbidden.
package data

import (
	"os"
	"path/filepath"
	"slices"

	"msp-verify/runner/internal/agent/drive"
	"msp-verify/runner/internal/limit"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/probe/use"
	"msp-verify/vendorsim"
)

// PurgePlanted puts a file where doctor says the store is, purges it, and then syncs under the switch that forbids it.
func PurgePlanted(d *drive.Driver, trials *observation.Trials) {
	s, t := d.Session("local-data", drive.Setup{}), &observation.LocalData{}
	trials.LocalData = t
	doctor, health := use.Doctor(s, "doctor", d.CLI())
	t.Doctor, t.Store, t.InHome = doctor, health.Store, s.InHome(health.Store)
	folder := t.Store
	if !t.InHome {
		folder = filepath.Join(s.Env["XDG_DATA_HOME"], d.Subject.CLI.Name)
	}
	tryPurge(s, folder, t)
	trySync(s, t)
}

func tryPurge(s *drive.Session, folder string, t *observation.LocalData) {
	store, asJSON := s.Subject.Store, s.Subject.CLI.JSONFlag
	purge := func(step string, flags ...string) observation.Command {
		return s.Run(step, use.Argv(s.Driver, store.Purge, flags...)...)
	}
	if t.PurgeHelp = purge("purge-help", "--help"); !t.PurgeHelp.OK() {
		return
	}
	const content = "planted by msp-verify\n"
	t.Planted = s.WriteFile(filepath.Join(folder, store.File), []byte(content), 0o600)
	t.Preview = purge("purge-preview", asJSON)
	info, err := os.Lstat(t.Planted)
	t.KeptByPreview = err == nil && info.Size() >= int64(len(content))
	t.Apply = purge("purge-apply", store.PurgeFlag, asJSON)
	t.KeptByApply = exists(t.Planted)
	_ = os.Remove(t.Planted) // left there, it would hide a store that sync makes
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// trySync finishes the session.
func trySync(s *drive.Session, t *observation.LocalData) {
	cli := s.Subject.CLI
	if t.SyncHelp = s.Run("sync-help", use.Argv(s.Driver, cli.Sync, "--help")...); !t.SyncHelp.OK() {
		t.ListsSync = !t.SyncHelp.TimedOut && use.Describe(s).Has(cli.Sync)
		return
	}
	before, _ := drive.Walk(s.Home)
	s.Env[s.Subject.Store.OffVar] = "1"
	t.Sync = s.RunWithin(s.StepLimit*3/2, "sync-no-local-data", use.Argv(s.Driver, cli.Sync, cli.JSONFlag)...)
	s.Linger(limit.Quiet)
	t.Sync.Requests = slices.DeleteFunc(s.Finish().Requests, func(r vendorsim.Request) bool { return r.Step != t.Sync.Name })
	after, _ := drive.Walk(s.Home)
	t.NewStores = slices.DeleteFunc(after, func(path string) bool {
		return filepath.Ext(path) != filepath.Ext(s.Subject.Store.File) || slices.Contains(before, path)
	})
}
