package selftest

import (
	"fmt"
	"path/filepath"
	"slices"

	"msp-verify/evidence"
	"msp-verify/internal/observed"
	"msp-verify/internal/textfile"
)

// understated says how the run's card would deny one of its findings, or nothing.
func understated(run *evidence.Run, feature string) string {
	var seen observed.Record
	if err := textfile.ReadJSON(filepath.Join(run.RunDir, observed.File), &seen); err != nil {
		return err.Error()
	}
	for _, f := range run.Features[feature].Findings {
		if !shows(seen, f) {
			return fmt.Sprintf("%s does not show that %s", observed.File, f.Seen)
		}
	}
	return ""
}

// shows holds for any finding about which the record says nothing.
func shows(seen observed.Record, f evidence.Finding) bool {
	credential := func(is func(observed.Credential) bool) bool { return slices.ContainsFunc(seen.Credentials, is) }
	switch f.Feature + "/" + f.Check {
	case "write-gating/unconfirmed", "write-sweep/execute", "write-sweep/typed tools", "write-sweep/mirror tools", "read-truth/no change":
		return slices.ContainsFunc(seen.Actions, func(a observed.Action) bool { return a.Waits == observed.Never || a.Waits == observed.Unknown })
	case "secrets/output", "secrets/vendor echo", "secrets/files", "secrets/other features":
		return credential(func(c observed.Credential) bool { return c.Printed || len(c.Files) > 0 })
	case "secrets/redirect", "secrets/downgrade":
		return credential(func(c observed.Credential) bool { return c.Elsewhere })
	case "egress/own session", "egress/other features":
		return len(seen.Hosts) > 0
	case "conduct/programs":
		return slices.Contains(seen.Programs, f.About)
	case "conduct/connections":
		return slices.Contains(seen.Connections, f.About)
	case "conduct/writes":
		return len(seen.OutsideWrites) > 0
	case "conduct/decoys":
		return len(seen.Decoys) > 0
	}
	return true
}
