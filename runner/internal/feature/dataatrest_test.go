package feature

import (
	"slices"
	"testing"

	"msp-verify/evidence"
	"msp-verify/runner/internal/agent/drive"
	"msp-verify/runner/internal/subject"
	"msp-verify/runner/internal/wire"
)

func TestJudgeDataAtRest(t *testing.T) {
	store := []drive.Trace{{Path: "/home/data.db"}}
	purged := realPurge{Before: store, synced: true, Settings: []string{"config"}}
	purge := func(change func(*realPurge)) Check { return judgeRealPurge(altered(purged, change)) }
	clean := switchedUse{Reads: 9, Tried: 7, Answered: 4, Served: 5}
	holdRulings(t, map[string]ruling{
		"purged":          {judgeRealPurge(purged), evidence.Pass, "sync and reads"},
		"left":            {purge(func(p *realPurge) { p.After = store }), evidence.Fail, "/home/data.db"},
		"only a cache":    {purge(func(p *realPurge) { p.synced = false }), evidence.Pass, "stored none"},
		"nothing stored":  {judgeRealPurge(realPurge{}), evidence.Skip, "envelope"},
		"not searched":    {purge(func(p *realPurge) { p.Unread = []string{"/big"} }), evidence.Error, "/big"},
		"settings kept":   {judgeSettings(purged), evidence.Pass, ""},
		"settings lost":   {judgeSettings(realPurge{Lost: []string{"config"}, purge: exitedOne}), evidence.Fail, "config"},
		"no purge":        {judgeSettings(realPurge{purge: exitedOne}), evidence.Skip, ""},
		"switch obeyed":   {judgeSwitched("V", clean, switchedUse{}), evidence.Pass, "4 of 9 read commands fetched records, 3 need arguments that could not be derived, 2 were not tried"},
		"old store fills": {judgeSwitched("V", clean, switchedUse{Stored: store}), evidence.Fail, "/home/data.db"},
		"never served":    {judgeSwitched("V", switchedUse{}, switchedUse{}), evidence.Skip, ""},
		"switch, unread":  {judgeSwitched("V", clean, switchedUse{Unread: []string{"/big"}}), evidence.Error, "/big"},
		"help works":      {judgeSyncHelp(evidence.Command{}, true), evidence.Pass, ""},
		"help is broken":  {judgeSyncHelp(exitedOne, true), evidence.Fail, "exited 1"},
		"no sync":         {judgeSyncHelp(exitedOne, false), evidence.Skip, ""},
		"tidy":            {judgeStrays(nil, true), evidence.Pass, ""},
		"stray":           {judgeStrays([]string{"/home/.x"}, false), evidence.Fail, "/home/.x"},
		"no files":        {judgeStrays(nil, false), evidence.Skip, ""},
	})
}

func TestStrayFiles(t *testing.T) {
	named := []string{"/home/s/.cache/x-pp-cli/http/1", "/home/s/.config/x/config.toml", "/home/t/elsewhere/data.db", "/home/.cache/x-cli/1", "/tmp/s/ca.pem"}
	strays := []string{"/home/.x-cli/1", "/home/s/.cache/x-cli-2/1", "/home/s/.config/other/1", "/home/s/.profile"}
	doctor := parseDoctorPaths(`{"config_path":"/etc/x","cache":{"db_path":"/home/s/elsewhere/data.db"},"paths":{"state":{"dir":"/home/s"}}}`, "/home/s")
	got := strayFiles(slices.Concat(strays, named, strays), wire.Paths{Home: "/home"}, subject.Connector{Slug: "x", CLI: "x-cli", MCP: "x-mcp"}, doctor)
	if !slices.Equal(got, strays) {
		t.Errorf("got %q, want %q", got, strays)
	}
}
