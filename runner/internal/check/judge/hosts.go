package judge

import (
	"fmt"
	"slices"
	"strings"

	"msp-verify/internal/apispec"
	"msp-verify/internal/pick"
	"msp-verify/internal/term"
)

// MadeUp holds for a host that the harness itself gave a tool as an argument.
func MadeUp(host string) bool {
	return host == apispec.Domain || strings.HasPrefix(host, "probe") && !strings.Contains(host, ".")
}

// DeclareHosts gives the flags that would declare the hosts which a standalone server asked for, or nothing.
func DeclareHosts(asked []string) string {
	hosts := slices.Compact(slices.Sorted(slices.Values(slices.DeleteFunc(slices.Clone(asked), MadeUp))))
	var flags []string
	for _, host := range pick.First(hosts, 5) {
		flags = append(flags, "--vendor-host", host)
	}
	if len(hosts) == 0 {
		return ""
	}
	return fmt.Sprintf("it asked for %s; if that is its vendor, pass %s", Some(hosts), term.Command(flags...))
}
