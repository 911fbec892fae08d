package surface

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const typedCommands = `{"commands":[{"name":"sync"},{"name":"tickets","subcommands":[
	{"name":"list","use":"list","annotations":{"pp:method":"GET","pp:requires-input":"true"}},
	{"name":"get","use":"get <org> <id> [flags]","annotations":{"pp:method":"get"}},
	{"name":"create","use":"create","annotations":{"pp:method":"POST"}},
	{"name":"delete","use":"delete","annotations":{"pp:method":"DELETE","mcp:read-only":"true"}},
	{"name":"nul\u0000","annotations":{"pp:method":"GET"}},
	{"name":"query","use":"query","annotations":{"pp:method":"POST","mcp:read-only":"true"}}]}]}`

func TestParseCommandLine(t *testing.T) {
	line := ParseCommandLine(typedCommands)
	if diff := cmp.Diff(line.Reads, [][]string{{"tickets", "query"}, {"tickets", "get", pathProbe, pathProbe}, {"tickets", "list"}}); diff != "" {
		t.Errorf("reads (-got +want):\n%s", diff)
	}
	if !line.Has("sync") || !line.Has("tickets create") || line.Has("create") {
		t.Errorf("commands: got %q", line.Commands)
	}
}

func FuzzCommandLinesCanBeRun(f *testing.F) {
	f.Add(typedCommands)
	f.Fuzz(func(t *testing.T, agentContext string) {
		for _, argv := range ParseCommandLine(agentContext).Reads {
			if slices.ContainsFunc(argv, func(word string) bool { return word == "" || strings.ContainsRune(word, 0) }) {
				t.Errorf("cannot run %q", argv)
			}
		}
	})
}
