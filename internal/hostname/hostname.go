// Package hostname matches the names of hosts.
package hostname

import (
	"slices"
	"strings"
)

// Covers takes names in lower case; a leading "*." covers subdomains.
func Covers(allowed []string, host string) bool {
	return slices.ContainsFunc(allowed, func(name string) bool {
		parent, wildcard := strings.CutPrefix(name, "*")
		return name != "" && (host == name || wildcard && strings.HasSuffix(host, parent) && !strings.ContainsAny(host, "/?#"))
	})
}
