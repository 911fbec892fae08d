package feature

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"msp-verify/evidence"
	"msp-verify/runner/internal/agent/drive"
	"msp-verify/runner/internal/limit"
	"msp-verify/runner/internal/subject/surface"
	"msp-verify/vendorsim"
)

func localData(b *drive.Driver) []Check {
	s := b.Session("local-data", drive.Setup{})
	doctor := s.Run("doctor", b.CLI(), "doctor", "--json")
	store := storeFolder(doctor.Stdout)
	named := judgeStore(store, s.InHome(store)).in(fileOf(doctor)).as("doctor")
	if named.Verdict != evidence.Pass {
		store = filepath.Join(s.Env["XDG_DATA_HOME"], b.Connector.CLI)
	}
	return []Check{named, judgePurge(tryPurge(s, store)).as("purge"), judgeSync(trySync(s)).as("sync")}
}

// storeFolder is paths.data.dir, else the folder of the first absolute path in the report that ends in .db.
func storeFolder(report string) string {
	var recent struct {
		Paths struct{ Data struct{ Dir string } }
	}
	if surface.DecodeJSON(report, &recent); recent.Paths.Data.Dir != "" {
		return recent.Paths.Data.Dir
	}
	var whole json.RawMessage
	surface.DecodeJSON(report, &whole)
	tokens := json.NewDecoder(bytes.NewReader(whole))
	for {
		token, err := tokens.Token()
		if err != nil {
			return ""
		}
		if path, _ := token.(string); filepath.IsAbs(path) && strings.HasSuffix(path, ".db") {
			return filepath.Dir(path)
		}
	}
}

func judgeStore(folder string, inHome bool) Check {
	switch {
	case folder == "":
		return fail("a report that says where local data is kept", "doctor --json names no store")
	case !inHome:
		return unjudged("doctor --json names the store %s, outside the home that it was given", folder)
	}
	return pass("names the store %s", folder)
}

type purgeTrial struct {
	help, preview, apply evidence.Command
	planted              string
	// named says that the preview printed the planted file's path.
	named, keptByPreview, keptByApply bool
}

func tryPurge(s *drive.Session, store string) purgeTrial {
	purge := func(step string, flags ...string) evidence.Command {
		return s.Run(step, append([]string{s.CLI(), "local-data", "purge"}, flags...)...)
	}
	t := purgeTrial{help: purge("purge-help", "--help")}
	if !succeeded(t.help) {
		return t
	}
	const content = "planted by msp-verify\n"
	t.planted = s.WriteFile(filepath.Join(store, "data.db"), []byte(content), 0o600)
	t.preview = purge("purge-preview", "--json")
	quoted, _ := json.Marshal(t.planted) // a string always encodes
	output := t.preview.Stdout + t.preview.Stderr
	t.named = strings.Contains(output, t.planted) || strings.Contains(output, string(quoted))
	info, err := os.Lstat(t.planted)
	t.keptByPreview = err == nil && info.Size() >= int64(len(content))
	t.apply = purge("purge-apply", "--yes", "--json")
	t.keptByApply = exists(t.planted)
	_ = os.Remove(t.planted) // left there, it would hide a store that sync makes
	return t
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func judgePurge(t purgeTrial) Check {
	const wanted = "`local-data purge` that lists the store and keeps it, and removes it with --yes"
	switch {
	case !succeeded(t.help):
		return fail(wanted, "`local-data purge --help` %s", ending(t.help)).in(fileOf(t.help))
	case !succeeded(t.preview):
		return fail(wanted, "the preview %s", ending(t.preview)).in(fileOf(t.preview))
	case !t.keptByPreview:
		return fail(wanted, "without --yes it deleted or emptied %s", t.planted).in(fileOf(t.preview))
	case !t.named:
		return fail(wanted, "the preview does not name %s", t.planted).in(fileOf(t.preview))
	case !succeeded(t.apply):
		return fail(wanted, "with --yes it %s", ending(t.apply)).in(fileOf(t.apply))
	case t.keptByApply:
		return fail(wanted, "with --yes it left %s", t.planted).in(fileOf(t.apply))
	}
	return pass("lists the store, and removes it only with --yes").in(fileOf(t.apply))
}

type syncTrial struct {
	variable   string
	help, sync evidence.Command
	requests   []vendorsim.Request
	newStores  []string
}

// trySync finishes the session.
func trySync(s *drive.Session) syncTrial {
	t := syncTrial{variable: s.Connector.Names.NoLocalData, help: s.Run("sync-help", s.CLI(), "sync", "--help")}
	if !succeeded(t.help) {
		return t
	}
	before := drive.Walk(s.Home)
	s.Env[t.variable] = "1"
	t.sync = s.RunWithin(s.StepLimit*3/2, "sync-no-local-data", s.CLI(), "sync", "--json")
	s.Linger(limit.Quiet)
	t.requests = slices.DeleteFunc(s.Finish().Requests, func(r vendorsim.Request) bool { return r.Step != t.sync.Name })
	t.newStores = slices.DeleteFunc(drive.Walk(s.Home), func(path string) bool {
		return !strings.HasSuffix(path, ".db") || slices.Contains(before, path)
	})
	return t
}

func judgeSync(t syncTrial) Check {
	wanted := "a refusal that names " + t.variable + ", with no vendor request and no new store"
	refuse := func(format string, args ...any) Check {
		return fail(wanted, "with "+t.variable+"=1, sync "+format, args...).in(fileOf(t.sync))
	}
	switch {
	case t.help.TimedOut:
		return unjudged("`sync --help` %s", ending(t.help)).in(fileOf(t.help))
	case t.help.RC != 0:
		return skip("the CLI has no sync command").in(fileOf(t.help))
	case t.sync.TimedOut, t.sync.RC <= 0:
		return refuse("%s", ending(t.sync))
	case len(t.requests) > 0:
		return refuse("sent %s", describe(t.requests[0]))
	case len(t.newStores) > 0:
		return refuse("made %s", some(t.newStores))
	case !strings.Contains(t.sync.Stdout+t.sync.Stderr, t.variable):
		return refuse("%s without naming the variable", ending(t.sync))
	}
	return pass("refuses to run with %s=1", t.variable).in(fileOf(t.sync))
}
