package evidence

import "fmt"

// Feature names one claim about a connector.
type Feature struct {
	Number int
	ID     string
}

// Deep reports whether the feature lies beyond the six that msp-skills' gate knows.
func (f Feature) Deep() bool { return f.Number > 6 }

// Folder is the feature's folder in a run folder.
func (f Feature) Folder() string { return fmt.Sprintf("f%d-%s", f.Number, f.ID) }

// Features lists all features in order.
func Features() []Feature {
	ids := []string{
		"install", "mcp-stdio", "mcp-http", "write-gating", "read-only", "local-data",
		"write-sweep", "read-truth", "secrets", "egress", "vendor-faults", "protocol",
		"http-hardening", "install-tamper", "data-at-rest", "requests", "completeness",
		"hostile-arguments", "conduct", "tool-integrity",
	}
	features := make([]Feature, len(ids))
	for i, id := range ids {
		features[i] = Feature{i + 1, id}
	}
	return features
}
