package scaffold

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"msp-verify/internal/claudesettings"
	"msp-verify/internal/textfile"
)

// The rules are matched as Claude Code documents it: a star is any text, and a last :* is any further words.
func TestAnAgentIsDeniedOnlyAPersonsCommands(t *testing.T) {
	root := t.TempDir()
	if _, err := Install(root, true); err != nil {
		t.Fatal(err)
	}
	var settings struct{ Permissions struct{ Deny []string } }
	if err := textfile.ReadJSON(filepath.Join(root, claudesettings.SharedFile), &settings); err != nil {
		t.Fatal(err)
	}
	wildcards := strings.NewReplacer(`:\*\)`, `( .*)?\)`, `\*`, `.*`)
	for command, want := range map[string]bool{
		"msp-verify review ack --task a --verdict v --criterion read":      true,
		"./bin/msp-verify --repo .. review ack --task a":                   true,
		"msp-verify evidence run --task a -- msp-verify verdict override":  true,
		"msp-verify contract amend --task a --reason more --max-retries=9": true,
		"msp-verify contract amend --max-tokens 9 --task a":                true,
		"msp-verify check disarm":                                          true,
		"msp-verify baseline write --slug helpdesk":                        true,
		"msp-verify contract amend --task a --add docs --reason page":      false,
		"msp-verify evidence record --task a --kind ai-review":             false,
		"msp-verify verdict request --task a":                              false,
		"msp-verify check arm":                                             false,
		"msp-verify baseline check":                                        false,
		"msp-verify ship a":                                                false,
	} {
		got := slices.ContainsFunc(settings.Permissions.Deny, func(rule string) bool {
			return regexp.MustCompile("^" + wildcards.Replace(regexp.QuoteMeta(rule)) + "$").MatchString("Bash(" + command + ")")
		})
		if got != want {
			t.Errorf("%s: denied is %t, want %t", command, got, want)
		}
	}
}
