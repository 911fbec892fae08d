package chain

import (
	"strings"
	"testing"

	"msp-verify/evidence/receipts"
	"msp-verify/internal/gittest"
	"msp-verify/internal/testtime"
)

func changes(t *testing.T, opts Options) string {
	t.Helper()
	listing, err := List(t.Context(), opts)
	if err != nil {
		t.Fatal(err)
	}
	return strings.Join(listing.ChainChanges, "\n")
}

func TestAWeakenedChainIsFlagged(t *testing.T) {
	testtime.Slow(t)
	for name, tc := range map[string]struct{ declared, file, before, after, want string }{
		"npm script":        {"", "package.json", `{"scripts":{"test":"jest"}}`, `{"scripts":{"test":"exit 0"}}`, "(test: exit 0)"},
		"nested npm script": {"", "package.json", `{"scripts":{"test":"npm run unit","unit":"jest"}}`, `{"scripts":{"test":"npm run unit","unit":"true"}}`, "unit: true"},
		"removed script":    {"", "package.json", `{"scripts":{"test":"jest"}}`, `{}`, `"npm run test" was removed`},
		"pytest options":    {"", "pyproject.toml", "[tool.pytest.ini_options]", "[tool.pytest.ini_options]\naddopts='--co'", `"pytest" changed`},
		"no longer needed":  {"", configFile, "checks: [{run: a, required: true}]", "checks: [{run: a}]", "from `a, required` to `a`"},
		"makefile":          {"checks: [{run: make test}]", "Makefile", "test:\n\tfalse", "test:", `"make test" changed`},
		"own script":        {"checks: [{run: ./ci, dir: d}]", "d/ci", "false", "true", `"./ci" changed`},
		"a new version":     {"", "package.json", `{"version":"1","scripts":{"test":"jest"}}`, `{"version":"2","scripts":{"test":"jest"}}`, ""},
		"line ends":         {"", "ruff.toml", "a = 1\n", "a = 1\r\n", ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := gittest.With(t, configFile, tc.declared, tc.file, tc.before)
			r.Write(tc.file, tc.after)
			if got := changes(t, Options{Dir: r.Dir}); !strings.Contains(got, tc.want) || (got == "") != (tc.want == "") {
				t.Errorf("got %q, want %q", got, tc.want)
			}
		})
	}
}

func TestCommittingAndPushingHideNoWeakening(t *testing.T) {
	origin := scripted(t, "false")
	origin.Git("config", "receive.denyCurrentBranch", "updateInstead")
	r := origin.Clone()
	arm(t, r, false)
	r.Write("check.sh", "true")
	r.Commit("weaken")
	r.Git("push", "-q")
	wantText(t, strings.Join(run(t, Options{Dir: r.Dir}, receipts.Pass, "PASS script").ChainChanges, ""), `"script" changed`)
}

func TestWhatWasPulledIsNotThisChange(t *testing.T) {
	origin := scripted(t, "false")
	r := origin.Clone()
	arm(t, r, false)
	origin.Write("check.sh", "true")
	origin.Commit("theirs")
	r.Git("pull", "-q")
	if got := changes(t, Options{Dir: r.Dir}); got != "" {
		t.Errorf("got %q", got)
	}
	wantText(t, changes(t, Options{Dir: r.Dir, Base: "HEAD~"}), `"script" changed`)
	if _, err := List(t.Context(), Options{Dir: r.Dir, Base: "nothing"}); err == nil {
		t.Error("an unknown base was accepted")
	}
}
