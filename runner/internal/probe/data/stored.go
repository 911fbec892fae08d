package data

import (
	"bytes"
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"msp-verify/internal/digest"
	"msp-verify/internal/pick"
	"msp-verify/internal/redact"
	"msp-verify/runner/internal/agent/drive"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/probe/use"
	"msp-verify/runner/internal/subject/press"
	"msp-verify/runner/internal/subject/surface"
	"msp-verify/vendorsim"
)

// PurgeStored lets the subject store records and purges them, and uses it under the switch that forbids storing any.
func PurgeStored(d *drive.Driver, trials *observation.Trials) {
	t, commands := &observation.DataAtRest{}, use.Commands(d)
	trials.DataAtRest = t
	d.Observe(func(p *observation.Probe) { p.Offer = &observation.Offer{Commands: commands} })
	var sessions sync.WaitGroup
	sessions.Go(func() { syncAndPurge(newTraced(d, "purge", "purge", commands), t) })
	sessions.Go(func() { t.Empty, t.Reads = useEmptyHome(d, commands) })
	sessions.Go(func() { t.Stocked = useAfterSync(d, commands) })
	sessions.Wait()
	d.KeepJSON(observation.PurgeFile, t.Purge)
	d.KeepJSON(observation.SwitchedFile, []observation.Switched{t.Empty, t.Stocked})
}

// traced is a user whose records bear a marker that tells them from others', so that they can be found anywhere on disk.
type traced struct {
	*use.User
	behaviour vendorsim.Behaviour
}

func newTraced(d *drive.Driver, name, records string, commands surface.Commands) *traced {
	t := &traced{User: use.New(d, name, commands, vendorsim.Behaviour{}), behaviour: use.Records(d)}
	t.serve(records)
	return t
}

func (t *traced) serve(records string) {
	t.behaviour.Marker = digest.Bytes([]byte(t.StandIns.Marker + records))[:len(t.StandIns.Marker)]
	t.Behave(t.Name, t.behaviour)
}

func (t *traced) stored() (traces []observation.Trace, unsearched []string) {
	traces, unsearched = t.SearchDisk(redact.New(redact.Secret{Name: "served records", Value: t.behaviour.Marker}))
	return pick.First(traces, 1000), pick.First(unsearched, 1000)
}

// sync tries the common envelopes when a bare array of records leaves nothing on disk.
func (t *traced) sync(step string) (done observation.Command, served bool) {
	done = t.JSON(step, t.Subject.CLI.Sync)
	served = slices.ContainsFunc(done.Requests, observation.Served)
	if traces, _ := t.stored(); served && len(traces) == 0 && t.behaviour.Envelope == "" {
		t.behaviour.Envelope = vendorsim.EnvelopeAll
		t.Behave(t.Name, t.behaviour)
		done = t.JSON(step+"-enveloped", t.Subject.CLI.Sync)
	}
	done.Requests = nil
	return done, served
}

func syncAndPurge(u *traced, t *observation.DataAtRest) {
	cli, store, p := u.Subject.CLI, u.Subject.Store, &t.Purge
	t.SyncHelp = u.Command("sync-help", use.Argv(u.Driver, cli.Sync, "--help")[1:]...)
	t.Sync, t.SyncServed = u.sync("sync")
	p.Before, _ = u.stored()
	t.Synced = len(p.Before) > 0
	u.ReadByCLI()
	u.JSON("doctor", cli.Doctor)
	health := press.Health(u.Stdout)
	for _, path := range []string{health.ConfigFile, filepath.Dir(health.ConfigFile), health.Config, health.Store, health.State, health.Cache} {
		if u.InHome(path) && filepath.Clean(path) != u.Home {
			t.Named = append(t.Named, u.Place(filepath.Clean(path)))
		}
	}
	// A server that still ran could write records back, which would not be the purge's fault.
	server := u.ReadByMCP(2)
	server.HangUp()
	server.Exited(use.Prompt(u.Driver))
	p.Before, _ = u.stored()
	t.Written = pick.First(u.Written(), 5000)

	settings := plantSettings(u.Session, health, p.Before)
	t.Apply = u.JSON("apply", store.Purge, store.PurgeFlag)
	u.Finish()
	p.After, p.Unsearched = u.stored()
	for _, path := range slices.Sorted(maps.Keys(settings)) {
		if p.Settings = append(p.Settings, u.Place(path)); settingsSum(path) != settings[path] {
			p.Lost = append(p.Lost, u.Place(path))
		}
	}
}

// plantSettings adds a config and a credentials file that say nothing, and returns the hash of each file of settings.
func plantSettings(s *drive.Session, health surface.Health, records []observation.Trace) map[string]string {
	store := s.Subject.Store
	config := filepath.Join(s.Env["XDG_CONFIG_HOME"], s.Subject.CLI.Name, store.ConfigFile)
	if named := cmp.Or(health.ConfigFile, filepath.Join(health.Config, store.ConfigFile)); s.InHome(named) {
		config = filepath.Clean(named)
	}
	binary, err := os.ReadFile(s.CLI())
	s.Must("read the CLI's binary", err)
	known := slices.IndexFunc(store.CredentialFiles, func(name string) bool { return bytes.Contains(binary, []byte(name)) })
	credentials := store.CredentialFiles[max(0, known)]
	paths := []string{config, filepath.Join(filepath.Dir(config), credentials)}
	// A CLI that knows such a file may keep it beside its store; one that knows none may clear that folder.
	if known >= 0 && s.InHome(health.Store) {
		paths = append(paths, filepath.Join(health.Store, credentials))
	}
	sums := map[string]string{}
	for _, path := range paths {
		content := "# planted by msp-verify\n"
		if filepath.Ext(path) == ".json" {
			content = "{}\n"
		}
		if !exists(path) {
			s.WriteFile(path, []byte(content), 0o600)
		}
		// A file that holds records is for purge to change.
		if !slices.ContainsFunc(records, func(t observation.Trace) bool { return t.Path == path }) {
			sums[path] = settingsSum(path)
		}
	}
	return sums
}

// settingsSum is empty for what is gone.
func settingsSum(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	sum, _ := digest.File(path) // what cannot be read is as good as gone
	return sum
}
