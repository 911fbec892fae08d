package term

import (
	"os/exec"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

func TestEscaping(t *testing.T) {
	for _, tc := range []struct{ in, line, text string }{
		{`é 日本 'a' \`, `é 日本 'a' \`, `é 日本 'a' \`},
		{"a\n\tb\r", `a\n\tb\r`, "a\n\tb\\r"},
		{"\x1b]0;title\a", `\x1b]0;title\a`, `\x1b]0;title\a`},
		{"\u009b\u202e\u2028\x7f", `\u009b\u202e\u2028\x7f`, `\u009b\u202e\u2028\x7f`},
		{"\x9b2J", "\uFFFD2J", "\uFFFD2J"},
	} {
		if line, text := Line(tc.in), Text(tc.in); line != tc.line || text != tc.text {
			t.Errorf("%q: Line %q, Text %q", tc.in, line, text)
		}
	}
}

func TestHead(t *testing.T) {
	for n, want := range []string{"", "é", "é日", "é日"} {
		if got := Head("é日", n); got != want {
			t.Errorf("Head %d = %q, want %q", n, got, want)
		}
	}
}

func TestCommandSurvivesAShell(t *testing.T) {
	words := []string{"", "a b", "it's", `"$HOME"`, "`echo x`", "$(echo x)", "*", "~", "a;b", "#", "line\nbreak", `\`, "{a,b}", "é"}
	got, err := exec.Command("sh", "-c", Command(append([]string{"printf", "%s|"}, words...)...)).Output()
	if want := strings.Join(words, "|") + "|"; err != nil || string(got) != want {
		t.Errorf("got %q, %v, want %q", got, err, want)
	}
}

func FuzzEscape(f *testing.F) {
	f.Add("a\x1b[2J\n\u202e\xc2", uint8(3))
	f.Fuzz(func(t *testing.T, s string, n uint8) {
		line, text := Line(s), Text(s)
		if !utf8.ValidString(line) || strings.ContainsFunc(line, unicode.IsControl) || Line(line) != line {
			t.Errorf("Line gave %q", line)
		}
		if Line(text) != line || strings.Count(text, "\n") != strings.Count(s, "\n") || strings.ContainsAny(text, "\x1b\r") {
			t.Errorf("Text gave %q", text)
		}
		if head := Head(s, int(n)); !strings.HasPrefix(s, head) || utf8.RuneCountInString(head) != min(int(n), utf8.RuneCountInString(s)) {
			t.Errorf("Head %d gave %q", n, head)
		}
	})
}

func TestWorkflowCommandsStayText(t *testing.T) {
	got := Text("a ##[error]x\n  ::add-mask::y\nlistens on [::]:7777")
	if want := "a ##\\[error]x\n  :\\:add-mask::y\nlistens on [::]:7777"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestCut(t *testing.T) {
	for n, want := range []string{"…", "é…", "é日", "é日"} {
		if got := Cut("é日", n); got != want {
			t.Errorf("Cut %d = %q, want %q", n, got, want)
		}
	}
}

func TestSome(t *testing.T) {
	for n, want := range map[int]string{1: "a and 2 more", 2: "a, b and 1 more", 3: "a, b, c", 4: "a, b, c"} {
		if got := Some([]string{"a", "b", "c"}, n); got != want {
			t.Errorf("Some %d = %q, want %q", n, got, want)
		}
	}
}
