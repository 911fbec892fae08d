package explaincmd

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"msp-verify/cmd/msp-verify/internal/cli"
	"msp-verify/evidence"
	"msp-verify/internal/cause"
	"msp-verify/internal/features"
)

func execute(t *testing.T, args ...string) (output string, code int) {
	t.Helper()
	var out strings.Builder
	root := cli.NewRoot()
	root.AddCommand(Command())
	root.SetOut(&out)
	root.SetErr(&out)
	code = cli.Execute(t.Context(), root, args)
	return out.String(), code
}

func unwrapped(text string) string { return strings.Join(strings.Fields(text), " ") }

func TestEveryFeatureIsExplainedInPlainWrappedText(t *testing.T) {
	list, _ := execute(t, "explain")
	for _, f := range evidence.Features() {
		output, code := execute(t, "explain", f.ID)
		if code != 0 || strings.Contains(output, "](") || strings.Contains(output, "|") {
			t.Errorf("%s: exit %d with\n%s", f.ID, code, output)
		}
		for line := range strings.SplitSeq(output+list, "\n") {
			if len(line) > width {
				t.Errorf("%s: too wide: %q", f.ID, line)
			}
		}
		guide, text := features.About(f.ID), unwrapped(output)
		if !strings.Contains(text, guide.Catches) || !strings.Contains(text, guide.Claim) || !strings.Contains(unwrapped(list), f.ID+" "+guide.Catches) {
			t.Errorf("%s lacks what it catches or claims", f.ID)
		}
		if strings.Contains(text, "Why: Cure:") || !strings.Contains(text, "Cure:") {
			t.Errorf("%s has no cure for a finding:\n%s", f.ID, output)
		}
		for _, c := range guide.Checks {
			if !strings.Contains(text, c.Name+" ("+string(c.Severity)) {
				t.Errorf("%s lacks %s with its severity", f.ID, c.Name)
			}
			// This one gives ERROR, and never a finding.
			onlyErrs := f.ID == "mcp-stdio" && c.Name == "tools"
			if own := cause.Of(f.ID, c.Name); !onlyErrs && (own.Cure == "" || strings.Count(text, own.Why+" Cure: "+own.Cure) != 1) {
				t.Errorf("%s does not give the cause of %s exactly once", f.ID, c.Name)
			}
		}
	}
}

func TestAFeatureGoesByItsNumberOrItsIDInAnyCase(t *testing.T) {
	for _, word := range []string{"7", "write-sweep", "Write-SWEEP"} {
		if output, code := execute(t, "explain", word); code != 0 || !strings.HasPrefix(output, "7 write-sweep (run by --deep)\n") {
			t.Errorf("%s: exit %d with\n%s", word, code, output)
		}
	}
}

func TestAnUnknownFeatureIsAUsageErrorWithAHint(t *testing.T) {
	for word, want := range map[string]string{
		"wirte-sweep": `did you mean "write-sweep"?`,
		"WRITE":       `did you mean "write-gating" or "write-sweep"?`,
		"f9-secrets":  `did you mean "secrets"?`,
		"21":          "a number from 1 to 20",
		"banana":      "a number from 1 to 20",
		"":            "a number from 1 to 20",
	} {
		if output, code := execute(t, "explain", word); code != cli.ExitUsage || !strings.Contains(output, want) {
			t.Errorf("%q: got exit %d with %q, want %q", word, code, output, want)
		}
	}
}

func TestJSONHasTheSameShapeForOneFeatureAndForAll(t *testing.T) {
	var one, all document
	for got, args := range map[*document][]string{&one: {"explain", "7", "--json"}, &all: {"explain", "--json"}} {
		output, _ := execute(t, args...)
		if err := json.Unmarshal([]byte(output), got); err != nil || got.FormatVersion != 1 || strings.Contains(output, "](") {
			t.Fatalf("%v: got %v in\n%s", args, err, output)
		}
	}
	if len(one.Features) != 1 || len(all.Features) != len(evidence.Features()) {
		t.Fatalf("got %d and %d features", len(one.Features), len(all.Features))
	}
	got := one.Features[0]
	if got.ID != "write-sweep" || got.SeverityOf("preview") != evidence.Medium || !slices.Equal(got.Causes[0].Checks, []string{"execute", "typed tools", "mirror tools"}) {
		t.Errorf("got %+v", got)
	}
	if !strings.Contains(features.About(got.ID).Tried[0], "](") {
		t.Error("the shared guide has lost its links")
	}
}

func TestTheShellCompletesOneFeature(t *testing.T) {
	if output, _ := execute(t, "__complete", "explain", "write-s"); !strings.HasPrefix(output, "write-sweep\t"+features.About("write-sweep").Catches+"\n:") {
		t.Errorf("got %q", output)
	}
	if output, _ := execute(t, "__complete", "explain", "7", ""); !strings.HasPrefix(output, ":") {
		t.Errorf("for a second argument, got %q", output)
	}
}
