package trace

import (
	"os"
	"path/filepath"
	"strings"
)

const maxLinks = 40

// Resolve follows the links in an absolute path as far as they lead. The path need not exist, nor need a link's target.
func Resolve(path string) string {
	resolved, rest := "/", strings.Split(path, "/")
	for links := 0; len(rest) > 0; {
		next := filepath.Join(resolved, rest[0])
		target, err := os.Readlink(next)
		if rest = rest[1:]; err != nil || links == maxLinks {
			resolved = next
			continue
		}
		if links, rest = links+1, append(strings.Split(target, "/"), rest...); filepath.IsAbs(target) {
			resolved = "/"
		}
	}
	return resolved
}
