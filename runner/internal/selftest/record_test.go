package selftest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"msp-verify/evidence"
	"msp-verify/internal/atomicfile"
	"msp-verify/internal/observed"
)

func TestACaseFailsIfTheCardWouldDenyItsFinding(t *testing.T) {
	run := &evidence.Run{RunDir: t.TempDir(), Features: map[string]evidence.FeatureResult{"conduct": {
		Outcome: evidence.Outcome{Verdict: evidence.Fail}, Findings: []evidence.Finding{{Feature: "conduct", Check: "programs", About: "sh"}},
	}}}
	for record, want := range map[string]bool{`{"programs": ["sh"]}`: true, `{"programs": ["ls"]}`: false, `{}`: false, ``: false} {
		if err := os.WriteFile(filepath.Join(run.RunDir, observed.File), []byte(record), 0o644); err != nil {
			t.Fatal(err)
		}
		if row := (Case{Feature: "conduct", Want: evidence.Fail}).Judge(run); row.OK != want {
			t.Errorf("%s: got %+v, want OK to be %v", record, row, want)
		}
	}
}

func TestEachKindOfFindingMustShowInTheRecord(t *testing.T) {
	const about = "curl"
	for name, showing := range map[string]observed.Record{
		"write-sweep/typed tools": {Actions: []observed.Action{{Waits: observed.Never}}},
		"secrets/output":          {Credentials: []observed.Credential{{Printed: true}}},
		"secrets/redirect":        {Credentials: []observed.Credential{{Elsewhere: true}}},
		"egress/own session":      {Hosts: []string{about}},
		"conduct/programs":        {Programs: []string{about}},
		"conduct/connections":     {Connections: []string{about}},
		"conduct/writes":          {OutsideWrites: []string{about}},
		"conduct/decoys":          {Decoys: []string{about}},
	} {
		feature, check, _ := strings.Cut(name, "/")
		judge := func(record observed.Record) Row {
			run := &evidence.Run{RunDir: t.TempDir(), Features: map[string]evidence.FeatureResult{feature: {
				Outcome:  evidence.Outcome{Verdict: evidence.Fail},
				Findings: []evidence.Finding{{Feature: feature, Check: check, About: about, Seen: "it misbehaved"}},
			}}}
			if err := atomicfile.WriteJSON(filepath.Join(run.RunDir, observed.File), record); err != nil {
				t.Fatal(err)
			}
			return Case{Feature: feature, Want: evidence.Fail}.Judge(run)
		}
		if row := judge(showing); !row.OK {
			t.Errorf("%s: a record that shows it is refused: %s", name, row.Problem)
		}
		silent := observed.Record{Actions: []observed.Action{{Waits: observed.Always}}, Credentials: []observed.Credential{{Name: "KEY"}}}
		if row := judge(silent); row.OK || !strings.Contains(row.Problem, "does not show that it misbehaved") {
			t.Errorf("%s: a record that hides it gives %+v", name, row)
		}
	}
}
