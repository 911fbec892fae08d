package chain

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"msp-verify/evidence/receipts"
	"msp-verify/internal/gittest"
	"msp-verify/internal/testtime"
)

func missing(t *testing.T, program string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("%s is not installed, and CI must test with it", program)
	}
	t.Skipf("SKIPPED: %s is not installed, so its detection is not tested against the real thing", program)
}

// limitPath leaves on PATH only git and the scripts, given as name, content, name, content.
func limitPath(t *testing.T, scripts ...string) {
	t.Helper()
	bin := gittest.At(t, t.TempDir())
	bin.Write(scripts...)
	git, _ := exec.LookPath("git")
	if err := os.Symlink(git, bin.Path("git")); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", bin.Dir)
}

func TestNPMProject(t *testing.T) {
	testtime.Slow(t)
	if !onPath("npm") {
		missing(t, "npm")
	}
	t.Setenv("npm_config_update_notifier", "false")
	t.Setenv("npm_config_cache", t.TempDir())
	r := gittest.With(t, ".gitignore", "node_modules", "sum.js", "module.exports = (a, b) => a + b",
		"test.js", "require('assert').strictEqual(require('./sum')(1, 2), 3)",
		"package.json", `{"scripts": {"lint": "node --check sum.js", "test": "node test.js"}}`)
	wantText(t, *run(t, Options{Dir: r.Dir}, receipts.NothingDetected, "SKIP npm run test", "SKIP npm run lint").Checks[0].SkipReason, "mkdir node_modules")
	r.Write("node_modules/.keep", "")
	run(t, Options{Dir: r.Dir}, receipts.Pass, "PASS npm run test", "PASS npm run lint")
	r.Write("sum.js", "module.exports = (a, b) => a - b")
	wantText(t, run(t, Options{Dir: r.Dir}, receipts.Fail, "FAIL npm run test", "PASS npm run lint").Checks[0].OutputTail, "AssertionError")
	limitPath(t)
	wantText(t, *run(t, Options{Dir: r.Dir}, receipts.NothingDetected, "SKIP npm run test", "SKIP npm run lint").Checks[0].SkipReason, "npm is not on PATH")
}

func TestPytestProject(t *testing.T) {
	testtime.Slow(t)
	var python string
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if path := filepath.Join(dir, "python3"); python == "" && exec.Command(path, "-c", "import pytest").Run() == nil {
			python = path
		}
	}
	if python == "" {
		missing(t, "pytest")
	}
	wrapper := "#!/bin/sh\nPATH='" + os.Getenv("PATH") + "' exec '" + python + "' "
	r := gittest.With(t, "calc.py", "def add(a, b): return a + b\n", "tests/test_calc.py", "import calc\ndef test_add(): assert calc.add(1, 2) == 3\n")
	limitPath(t, "python", wrapper+`"$@"`)
	wantText(t, run(t, Options{Dir: r.Dir}, receipts.Pass, "PASS pytest").Checks[0].OutputTail, "1 passed")
	if left := r.Git("status", "--porcelain"); left != "" {
		t.Errorf("pytest left files that git sees: %s", left)
	}
	r.Write("calc.py", "def add(a, b): return a - b\n")
	limitPath(t, "python3", wrapper+`"$@"`)
	wantText(t, run(t, Options{Dir: r.Dir}, receipts.Fail, "FAIL pytest").Checks[0].OutputTail, "assert -1 == 3")
	limitPath(t, "python", wrapper+`-I -S "$@"`) // with no installed packages
	wantText(t, *run(t, Options{Dir: r.Dir}, receipts.NothingDetected, "SKIP pytest").Checks[0].SkipReason, "cannot import pytest")
}

// The stand-in shows how ruff is called and judged, and nothing of ruff itself.
func TestRuffProjectWithAStandIn(t *testing.T) {
	r := gittest.With(t, "ruff.toml", "")
	limitPath(t)
	run(t, Options{Dir: r.Dir}, receipts.NothingDetected, "SKIP ruff")
	limitPath(t, "ruff", "#!/bin/sh\n"+`test "$*" = "check ." && test ! -e bad.py`)
	run(t, Options{Dir: r.Dir}, receipts.Pass, "PASS ruff")
	r.Write("bad.py", "")
	run(t, Options{Dir: r.Dir}, receipts.Fail, "FAIL ruff")
}

func TestGoProject(t *testing.T) {
	testtime.Slow(t)
	t.Parallel()
	r := gittest.With(t, "go.mod", "module calc\n\ngo 1.21\n", "tests/fixture.txt", "",
		"calc.go", "package calc\n\nfunc Add(a, b int) int { return a + b }\n",
		"calc_test.go", "package calc\n\nimport \"testing\"\n\nfunc TestAdd(t *testing.T) {\n\tif Add(1, 2) != 3 {\n\t\tt.Fail()\n\t}\n}\n")
	run(t, Options{Dir: r.Dir}, receipts.Pass, "PASS go vet", "PASS go test")
	r.Write("calc.go", "package calc\n\nfunc Add(a, b int) int { a = a; return a - b }\n")
	got := run(t, Options{Dir: r.Dir}, receipts.Fail, "FAIL go vet", "FAIL go test")
	wantText(t, got.Checks[0].OutputTail+got.Checks[1].OutputTail, "self-assignment", "FAIL: TestAdd")
}
