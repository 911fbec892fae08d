package chain

import (
	"cmp"
	"strings"
	"testing"

	"msp-verify/internal/git"
	"msp-verify/internal/gittest"
	"msp-verify/internal/testtime"
)

func summary(checks []check, err error) string {
	if err != nil {
		return err.Error()
	}
	var lines []string
	for _, c := range checks {
		lines = append(lines, cmp.Or(c.skip, c.record().Cmd))
	}
	return strings.Join(lines, "; ")
}

func TestDetectionOnDiskAndInACommit(t *testing.T) {
	testtime.Slow(t)
	const pytest, ruff = "python -m pytest -q", "ruff check ."
	for name, tc := range map[string]struct {
		files []string
		want  string
	}{
		"nothing at the root": {[]string{"sub/go.mod", "", "sub/package.json", "{"}, ""},
		"npm, in order":       {[]string{"package.json", "\uFEFF{\"scripts\":\r\n{\"build\":\"b\",\"typecheck\":\"c\",\"lint\":7,\"start\":\"s\",\"test\":\"t\"}}"}, "npm run test; npm run typecheck; npm run build"},
		"npm, odd shape":      {[]string{"package.json", `{"scripts": ["test"]}`}, ""},
		"npm, not JSON":       {[]string{"package.json", "{\n,}"}, "package.json:2: not valid JSON: invalid character ',' looking for beginning of object key string"},
		"pytest.ini":          {[]string{"pytest.ini", ""}, pytest},
		"Python tests":        {[]string{"tests/unit/a_test.py", ""}, pytest},
		"other tests":         {[]string{"tests/a.rs", "", "tests/helper.py", ""}, ""},
		"pyproject":           {[]string{"pyproject.toml", "\uFEFF[tool.ruff.lint]\r\n[ tool.\"pytest\".ini_options ]\r\n"}, pytest + "; " + ruff},
		"pyproject, mention":  {[]string{"pyproject.toml", "# [tool.ruff]\nx = '[tool.pytest]'\n"}, ""},
		"pyproject, broken":   {[]string{"pyproject.toml", "[tool.ruff]\n="}, ruff},
		"all, in order":       {[]string{"go.mod", "", ".ruff.toml", "", "pytest.ini", "", "package.json", `{"scripts":{"lint":""}}`}, "npm run lint; " + pytest + "; " + ruff + "; go vet ./...; go test ./..."},
		"declared instead":    {[]string{"go.mod", "", configFile, "\uFEFFchecks:\r\n\r\n- run: a 'b c'\r\n  dir: d\r\n- run: [sleep, 1]\r\n"}, "cd d && a 'b c'; sleep 1"},
		"declared as none":    {[]string{"go.mod", "", configFile, "checks: []"}, ""},
		"misnamed":            {[]string{".msp-verify/checks.yml", ""}, ".msp-verify/checks.yml would be ignored; rename it to " + configFile},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := gittest.With(t, tc.files...)
			for _, from := range []source{folder(r.Dir), commit{t.Context(), git.Repo{Dir: r.Dir}, "HEAD"}} {
				if got := summary(define(from)); got != tc.want {
					t.Errorf("%T: got %q, want %q", from, got, tc.want)
				}
			}
		})
	}
}

// files is a source in memory.
type files map[string]string

func (f files) hasPythonTests() bool { return false }

func (f files) read(name string) ([]byte, error) {
	if text, ok := f[name]; ok {
		return append([]byte{}, text...), nil
	}
	return nil, nil
}

var mistakes = map[string]string{
	"version: 2\nnew: 1":                    "update msp-verify",
	"checks:\n- run: a\n  requird: true":    `line 3: unknown key "requird"`,
	"checks: [make test]":                   "line 1",
	"checks: [{name: a}]":                   "check 1: run must be a command",
	"checks: [{run: []}]":                   "run must be a command",
	"checks: [{run: a && b}]":               "no shell",
	"checks: [{run: a | b}]":                "no shell",
	"checks: [{run: a > b}]":                "no shell",
	"checks: [{run: A=1 b}]":                "no shell",
	"checks:\n- run: |\n    a\n    b":       "no shell",
	"checks: [{run: [make test]}]":          "one program's name",
	"checks: [{run: a}, {run: b, name: A}]": `check 2: the name "A" is taken`,
	"checks: [{run: a, step: unit}]":        "not one of format, lint",
	"checks: [{run: a, dir: ../x}]":         "a folder in the project",
	"checks: [{run: a, timeout: 0}]":        "above zero",
	"checks: [{run: a, timeout: soon}]":     "such as 90s",
	"checks: [{run: a, required: maybe}]":   "maybe",
}

func TestMistakesInTheDeclarationAreNamed(t *testing.T) {
	for text, want := range mistakes {
		if _, err := define(files{configFile: text}); err == nil {
			t.Errorf("%q was accepted", text)
		} else {
			wantText(t, err.Error(), configFile, want)
		}
	}
}

func TestThisRepositoryDeclaresARequiredChain(t *testing.T) {
	checks, err := define(folder("../.."))
	if got := summary(checks, err); got != "make lint; make vet; make test" {
		t.Errorf("got %q", got)
	}
	for _, c := range checks {
		if !c.required {
			t.Errorf("%s may be skipped", c.name)
		}
	}
}

func FuzzDefine(f *testing.F) {
	for text := range mistakes {
		f.Add(text, `{"scripts": {"test": "npm run test"}}`, "[tool.ruff]")
	}
	f.Add("required: [ruff]", "{", "tool = 1")
	f.Add("checks: [{run: npm test}, {run: sh a}]", `{"scripts": {"test": "a", "a": "test"}}`, "")
	f.Fuzz(func(t *testing.T, declaration, manifest, pyproject string) {
		checks, _ := define(files{configFile: declaration, "package.json": manifest, "pyproject.toml": pyproject})
		for _, c := range checks {
			if c.skip == "" && (len(c.argv) == 0 || c.argv[0] == "") {
				t.Errorf("%+v can neither run nor be skipped", c)
			}
		}
	})
}
