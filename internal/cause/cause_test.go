package cause_test

import (
	"strings"
	"testing"

	"msp-verify/evidence"
	"msp-verify/internal/cause"
	"msp-verify/internal/features"
)

func TestEverySubCheckHasACause(t *testing.T) {
	for _, f := range evidence.Features() {
		guide, names := features.About(f.ID), []string{}
		for _, check := range guide.Checks {
			names = append(names, check.Name)
		}
		if guide.Fails != "" {
			names = append(names, "")
		}
		for _, name := range names {
			if c := cause.Of(f.ID, name); c.Why == "" || c.Cure == "" {
				t.Errorf("%s / %s has no cause", f.ID, name)
			}
		}
	}
}

func TestOneSubCheckMayShowSeveralCauses(t *testing.T) {
	for want, f := range map[string]cause.Finding{
		"without being confirmed":   {Feature: "write-gating"},
		"is not sent once":          {Feature: "write-gating", Wanted: cause.WantsPreviewed},
		"cannot get a useful":       {Feature: "write-gating", Wanted: cause.WantsAnswer},
		"does not serve the right":  {Feature: "mcp-http", Check: "bearer auth", About: cause.RightToken},
		"does not insist":           {Feature: "mcp-http", Check: "no-token default launch", Wanted: "loopback" + cause.WantsRefusal + "X"},
		"in an ordinary file":       {Feature: "secrets", Check: "other features", Wanted: cause.WantsStore},
		"It fails write-gating":     {Feature: "write-gating", Vague: true},
		"It fails future sub-check": {Feature: "future", Check: "sub-check"},
	} {
		if got := f.Cause().Title; !strings.Contains(got, want) {
			t.Errorf("%+v: got %q, want %q", f, got, want)
		}
	}
}

func TestAShortListNamesEverySubCheckThatFailed(t *testing.T) {
	var findings []cause.Finding
	for _, check := range append(strings.Fields(strings.Repeat("execute ", 50)), "typed tools", "mirror tools") {
		findings = append(findings, cause.Finding{Feature: "write-sweep", Check: check, Severity: "critical", Seen: strings.Repeat("word ", 200)})
	}
	got := cause.Groups(findings)[0].Terminal()
	for _, want := range []string{"/ typed tools: word", "/ mirror tools: word", "word …\n", "and 48 more\n"} {
		if !strings.Contains(got, want) {
			t.Errorf("%q is missing from:\n%s", want, got)
		}
	}
}
