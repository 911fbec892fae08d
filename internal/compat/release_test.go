package compat

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"msp-verify/internal/testtime"
)

// The files of a release's folder.
const (
	releasesDir   = "testdata/releases"
	commandsFile  = "commands.txt"
	toolsFile     = "tools.txt"
	apiFile       = "api.txt"
	historyFile   = "history.txt"
	untrackedFile = "untracked.txtar"
	answersFile   = "answers.jsonl"
)

func eachRelease(t *testing.T, test func(t *testing.T, dir string)) {
	releases, err := os.ReadDir(releasesDir)
	must(t, err)
	for _, release := range releases {
		if release.IsDir() {
			t.Run(release.Name(), func(t *testing.T) { test(t, filepath.Join(releasesDir, release.Name())) })
		}
	}
}

func hold(t *testing.T, released, today surface) {
	t.Helper()
	if len(released) == 0 {
		t.Error("the record is empty")
	}
	for _, broken := range breaks(released, today) {
		t.Error(broken)
	}
}

func TestCommandsAndFlagsRemain(t *testing.T) {
	testtime.Slow(t)
	t.Parallel()
	commands := today(t).commands(t)
	eachRelease(t, func(t *testing.T, dir string) { hold(t, parseSurface(readFile(t, dir, commandsFile)), commands) })
}

func TestGoNamesRemain(t *testing.T) {
	testtime.Slow(t)
	t.Parallel()
	packages := today(t).packages(t)
	eachRelease(t, func(t *testing.T, dir string) {
		released := parseSurface(readFile(t, dir, apiFile))
		hold(t, released, describeAPI(packages, released))
	})
}

func TestToolsRemainAndStoredFilesOpen(t *testing.T) {
	testtime.Slow(t)
	t.Parallel()
	bin := today(t).build(t)
	eachRelease(t, func(t *testing.T, dir string) {
		w := newWorkspace(t, bin)
		w.unpack(t, stored{readFile(t, dir, historyFile), readFile(t, dir, untrackedFile)})
		hold(t, parseSurface(readFile(t, dir, toolsFile)), w.tools(t))
		for line := range strings.Lines(readFile(t, dir, answersFile)) {
			var released answer
			must(t, json.Unmarshal([]byte(line), &released))
			if found := released.breaks(w.ask(t, released.Command)); found != nil {
				t.Errorf("%s\n%s", released.Command, strings.Join(found, "\n"))
			}
		}
	})
}
