package feature

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"msp-verify/evidence"
	"msp-verify/internal/digest"
	"msp-verify/runner/internal/agent/drive"
	"msp-verify/runner/internal/subject/surface"
)

const realPurgeFile = "purge.json"

// realPurge is a purge of what the connector itself stored. It is also the evidence record.
type realPurge struct {
	Before []drive.Trace `json:"records_before"`
	After  []drive.Trace `json:"records_after"`
	Unread []string      `json:"not_searched,omitempty"`
	// Settings are the config and credential files, and Lost those that the purge removed or changed.
	Settings []string `json:"settings"`
	Lost     []string `json:"settings_lost"`

	syncHelp, sync, purge evidence.Command
	// syncServed says that sync was served records, and synced that it stored some.
	syncServed, synced bool
	doctor             doctorPaths
	// written lists the files that there were before the purge.
	written []string
}

func syncAndPurge(b *drive.Driver, line surface.CommandLine) (p realPurge) {
	t := newTracedOuting(b, "purge", line)
	p.syncHelp = t.command("sync-help", "sync", "--help")
	p.sync, p.syncServed = t.sync("sync")
	p.Before, _ = t.stored()
	p.synced = len(p.Before) > 0
	t.readByCLI()
	p.doctor = parseDoctorPaths(t.command("doctor", "doctor", "--json").Stdout, t.Home)
	// A server that still ran could write records back, which would not be the purge's fault.
	server := t.readByMCP(2).client
	server.HangUp()
	server.Exited(min(promptLimit, b.StepLimit))
	p.Before, _ = t.stored()
	p.written = b.Written()

	settings := plantSettings(t.Session, p.doctor, p.Before)
	p.purge = t.command("apply", "local-data", "purge", "--yes", "--json")
	t.Finish()
	p.After, p.Unread = t.stored()
	p.Settings = slices.Sorted(maps.Keys(settings))
	p.Lost = slices.DeleteFunc(slices.Clone(p.Settings), func(path string) bool { return settingsSum(path) == settings[path] })
	return p
}

var credentialsFile = regexp.MustCompile(`credentials\.(toml|json|yaml)`)

// plantSettings adds a config and a credentials file that say nothing, and returns the hash of each file of settings.
func plantSettings(s *drive.Session, doctor doctorPaths, records []drive.Trace) map[string]string {
	config := filepath.Join(s.Env["XDG_CONFIG_HOME"], s.Connector.CLI, "config.toml")
	if named := cmp.Or(doctor.configFile, filepath.Join(doctor.config, "config.toml")); s.InHome(named) {
		config = named
	}
	binary, err := os.ReadFile(s.CLI())
	s.Must("read the CLI's binary", err)
	known := string(credentialsFile.Find(binary))
	paths := []string{config, filepath.Join(filepath.Dir(config), cmp.Or(known, "credentials.toml"))}
	// A CLI that knows such a file may keep it beside its store; one that knows none may clear that folder.
	if known != "" && s.InHome(doctor.data) {
		paths = append(paths, filepath.Join(doctor.data, known))
	}
	for _, path := range paths {
		content := "# planted by msp-verify\n"
		if filepath.Ext(path) == ".json" {
			content = "{}\n"
		}
		if !exists(path) {
			s.WriteFile(path, []byte(content), 0o600)
		}
	}
	sums := map[string]string{}
	for _, path := range paths {
		// A file that holds records is for purge to change.
		if !slices.ContainsFunc(records, func(t drive.Trace) bool { return t.Path == path }) {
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

func judgeRealPurge(p realPurge) Check {
	switch {
	case len(p.After) > 0:
		return fail("no served record on disk after `local-data purge --yes`", "`local-data purge --yes` %s, and left served records in %s",
			ending(p.purge), tracePaths(p.After)).in(realPurgeFile)
	case len(p.Unread) > 0:
		return unjudged("%s could not be searched for records: too large, or unreadable", some(p.Unread)).in(realPurgeFile)
	case len(p.Before) == 0:
		return skip("sync %s, and neither it nor a read left served records on disk; if the vendor wraps its lists, name the `envelope` in verify.yaml",
			ending(p.sync)).in(fileOf(p.sync))
	case !p.synced:
		return pass("removed the records that reads left in %d files; sync %s and stored none", len(p.Before), ending(p.sync)).in(realPurgeFile)
	}
	return pass("removed the records that sync and reads left in %d files", len(p.Before)).in(realPurgeFile)
}

func judgeSettings(p realPurge) Check {
	switch {
	case len(p.Lost) > 0:
		return fail("config and credentials as they were", "`local-data purge --yes` removed or changed %s", some(p.Lost)).in(realPurgeFile)
	case !succeeded(p.purge):
		return skip("`local-data purge --yes` %s", ending(p.purge)).in(fileOf(p.purge))
	}
	return pass("purge kept %d files of config and credentials", len(p.Settings)).in(realPurgeFile)
}
