package compat

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"
)

// wantBreak wants one break that starts with want, or none if that is empty.
func wantBreak(t *testing.T, got []string, want string) {
	t.Helper()
	if want == "" && len(got) > 0 || want != "" && (len(got) != 1 || !strings.HasPrefix(got[0], want)) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestCommandBreaksAreFound(t *testing.T) {
	t.Parallel()
	const program = `package main
import "github.com/spf13/cobra"
func main() {}
func newRoot() *cobra.Command {
	root := &cobra.Command{Use: "tool"}
	run := &cobra.Command{Use: "run", Aliases: []string{"go"}, Args: cobra.MaximumNArgs(1), Run: func(*cobra.Command, []string) {}}
	root.AddCommand(run, &cobra.Command{Use: "show"})
	run.Flags().Bool("all", false, "")
	run.Flags().IntP("jobs", "j", 2, "")
	run.Flags().StringArray("slug", nil, "")
	run.Flags().String("repo", "", "")
	return root
}`
	dir := t.TempDir()
	for _, name := range []string{"go.mod", "go.sum"} {
		writeFile(t, filepath.Join(dir, name), []byte(readFile(t, "../..", name)))
	}
	commands := func(edits ...string) surface {
		writeFile(t, filepath.Join(dir, "cmd/msp-verify/main.go"), []byte(strings.NewReplacer(edits...).Replace(program)))
		return source(dir).commands(t)
	}
	got := breaks(commands(), commands(
		`"show"`, `"view"`, `"go"`, `"start"`, "MaximumNArgs", "ExactArgs",
		`"all"`, `"every"`, `"j", 2`, `"J", 3`, "StringArray", "StringSlice",
		"return", `run.MarkFlagRequired("jobs"); return`,
		// This one is no break.
		`run.Flags().String("repo"`, `root.PersistentFlags().String("repo"`,
	))
	want := []string{
		"tool run lost `alias go`", "tool run lost `0 args`", "tool run now requires --jobs", "tool run --all is gone",
		"tool run --jobs lost `default \"2\"`", "tool run --jobs lost `-j`", "tool run --slug lost `stringArray`", "tool show is gone",
	}
	if len(got) != len(want) {
		t.Fatalf("got %q, want %q", got, want)
	}
	for i := range want {
		wantBreak(t, got[i:i+1], want[i])
	}
}

func TestToolBreaksAreFound(t *testing.T) {
	const list = `[{"name": "report", "inputSchema": {"type": "object"}}, {"name": "run", "inputSchema": {"type": "object", "required": ["task"],
		"properties": {"task": {"type": "string"}, "deep": {"type": "boolean"}, "runtime": {"enum": ["docker", "native"]}}}}]`
	describe := func(text string) surface {
		var tools []tool
		must(t, json.Unmarshal([]byte(text), &tools))
		return describeTools(tools)
	}
	for _, test := range []struct{ from, to, want string }{
		{`"deep"`, `"quick": {"type": "boolean"}, "deep"`, ""},
		{`["task"]`, `[]`, ""},
		{`"native"`, `"native", "auto"`, ""},
		{`"report"`, `"show"`, "report is gone"},
		{`"deep"`, `"deeper"`, "run.deep is gone"},
		{`"boolean"`, `"integer"`, "run.deep lost `boolean`"},
		{`, "native"`, ``, "run.runtime lost `takes native`"},
		{`["task"]`, `["task", "deep"]`, "run now requires deep"},
	} {
		wantBreak(t, breaks(describe(list), describe(strings.Replace(list, test.from, test.to, 1))), test.want)
	}
}

func TestAnswerBreaksAreFound(t *testing.T) {
	const printed = `{"id": "r1", "verdict": "FAIL", "count": 2, "reason": "it wrote twice", "hint": "run it again", "rows": [{"n": 1}, {"n": 2}]}`
	for _, test := range []struct {
		mode           mode
		from, to, want string
	}{
		{reads, `"id"`, `"findings": [], "id"`, ""},
		{reads, `{"n": 2}`, `{"n": 7}, {"n": 2, "m": 0}`, ""},
		{reads, "run it again", "try once more", ""},
		{reads, "it wrote twice", "it wrote", `$.reason: got "it wrote", want "it wrote twice"`},
		{reads, "r1", "r2", "$.id: got"},
		{reads, `"count": 2`, `"count": 0`, "$.count: got 0, want 2"},
		{reads, `, {"n": 2}`, "", "$.rows[1] is gone"},
		{reads, `{"n": 1}, {"n": 2}`, `{"n": 2}, {"n": 1}`, "$.rows[1] is gone"},
		{makes, "r1", "r2", ""},
		{makes, `{"n": 1}, {"n": 2}`, `{"n": 9}`, ""},
		{makes, `"hint"`, `"fix"`, "$.hint is gone"},
		{makes, `"n"`, `"m"`, "$.rows[0].n is gone"},
		{makes, `"count": 2`, `"count": "2"`, `$.count: got "2", want "<number>"`},
		{makes, "FAIL", "FAILED", "$.verdict: got"},
		{makes, printed, "FAIL", "got no JSON"},
	} {
		released := newAnswer(test.mode, "", reply{stdout: printed}, `{"reason": "it wrote twice"}`)
		wantBreak(t, released.breaks(reply{stdout: strings.ReplaceAll(printed, test.from, test.to)}), test.want)
	}
	wantBreak(t, newAnswer(makes, "", reply{exit: 2}, "").breaks(reply{exit: 1}), "got exit 1, want 2")
}
