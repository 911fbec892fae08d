package compat

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var (
	record     = flag.String("record", "", "record a release under this `name`")
	recordFrom = flag.String("source", "../..", "the `folder` of the source that -record builds")
)

func TestRecord(t *testing.T) {
	if *record == "" {
		t.Skip("it runs only with -record")
	}
	dir := filepath.Join(releasesDir, *record)
	if _, err := os.Stat(dir); err == nil {
		t.Fatalf("%s exists, and a release's record is never overwritten", dir)
	}
	root, err := filepath.Abs(*recordFrom)
	must(t, err)
	release := source(root)
	bin := release.build(t)

	writer := newWorkspace(t, bin)
	// As a user with no account, since the program stores the account's name and home.
	store := writer.shell(t, "unshare --map-user=54321 --map-group=54321 sh -e ../store.sh")
	writeFile(t, filepath.Join(writer.root, "store.sh"), []byte(readFile(t, "testdata/store.sh")))
	output(t, store)
	kept := writer.pack(t)
	// The release answers as later ones will have to: from a copy, with the original gone.
	must(t, os.RemoveAll(writer.root))
	reader := newWorkspace(t, bin)
	reader.unpack(t, kept)

	files := map[string]string{
		commandsFile:  release.commands(t).String(),
		toolsFile:     reader.tools(t).String(),
		apiFile:       describeAPI(release.packages(t), nil).String(),
		historyFile:   kept.history,
		untrackedFile: kept.untracked,
		answersFile:   askQuestions(t, reader, kept),
	}
	home, err := os.UserHomeDir()
	must(t, err)
	for name, content := range files {
		for _, private := range []string{home, root, bin} {
			if strings.Contains(content, private+"/") {
				t.Fatalf("%s would hold %s, a path of this machine", name, private)
			}
		}
	}
	for name, content := range files {
		writeFile(t, filepath.Join(dir, name), []byte(content))
	}
}

func askQuestions(t *testing.T, w workspace, kept stored) string {
	var answers strings.Builder
	for line := range strings.Lines(readFile(t, "testdata/questions.txt")) {
		if line = strings.TrimSpace(line); line == "" || strings.HasPrefix(line, "#") {
			continue
		}
		words := strings.SplitN(line, " ", 3)
		if len(words) < 3 || !slices.Contains([]mode{reads, makes, drives}, mode(words[0])) {
			t.Fatalf("got %q, want MODE EXIT COMMAND", line)
		}
		r := w.ask(t, words[2])
		// Otherwise a mistyped question would be recorded, and hold only its own usage error.
		if compact(r.exit) != words[1] {
			t.Errorf("%s: got exit %d\n%s%s", line, r.exit, r.stdout, r.stderr)
		}
		answers.WriteString(compact(newAnswer(mode(words[0]), words[2], r, kept.history+kept.untracked)) + "\n")
	}
	if t.Failed() {
		t.FailNow()
	}
	return answers.String()
}
