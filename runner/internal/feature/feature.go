// Package feature holds the claims that a connector must live up to, a file each.
// A feature first observes, through a drive.Driver, and then judges in a pure function.
package feature

import (
	"msp-verify/evidence"
	"msp-verify/runner/internal/agent/drive"
)

var table = map[string]func(*drive.Driver) []Check{
	"install":        install,
	"mcp-stdio":      mcpStdio,
	"mcp-http":       mcpHTTP,
	"write-gating":   writeGating,
	"read-only":      readOnly,
	"local-data":     localData,
	"write-sweep":    writeSweep,
	"read-truth":     readTruth,
	"secrets":        secrets,
	"egress":         egress,
	"vendor-faults":  vendorFaults,
	"protocol":       protocol,
	"http-hardening": httpHardening,
	"install-tamper": installTamper,
	"data-at-rest":   dataAtRest,
}

// Drive runs a feature within the limits. When it returns, no process of the connector's is left.
func Drive(b *drive.Driver, f evidence.Feature) evidence.FeatureResult {
	stopWatching := b.Watch()
	checks := table[f.ID](b)
	b.Close()
	noteStoredSecrets(b)
	stopWatching()
	if halt := b.Halted(); halt != nil {
		// What was seen after the halt may be the harness's own doing.
		return evidence.FeatureResult{Outcome: evidence.Outcome{Verdict: evidence.Error, Reason: halt.Reason, Cause: halt.Cause}}
	}
	return combine(f, checks)
}
