package cause

import (
	"slices"
	"strings"

	"golang.org/x/mod/semver"
)

// CuringPress is the first release of the generator whose connectors have the features in curedByReprint.
const CuringPress = "4.34"

var curedByReprint = []string{"mcp-http", "write-gating", "read-only", "local-data"}

// OldPress reports whether a generator's version comes before CuringPress, and whether it is a version at all.
func OldPress(press string) (old, known bool) {
	version := "v" + strings.TrimPrefix(press, "v")
	known = semver.IsValid(version)
	return known && semver.Compare(semver.MajorMinor(version), "v"+CuringPress) < 0, known
}

// Reprint is the Shortcut for a FAIL that generating the connector again should cure, or else empty.
func Reprint(press, feature string) string {
	if old, _ := OldPress(press); !old || !slices.Contains(curedByReprint, feature) {
		return ""
	}
	return "Or generate it again, with press " + CuringPress + " or later."
}
