package checkout

import (
	"fmt"
	"path/filepath"
	"strings"
	"unicode"
)

func checkSourceDir(dir string) error {
	if !filepath.IsLocal(dir) || filepath.Clean(dir) == "." || strings.HasPrefix(dir, "-") || strings.ContainsFunc(dir, unicode.IsControl) {
		return fmt.Errorf("source_dir %.120q is not allowed: name a folder below skills/ that does not start with -", dir)
	}
	return nil
}
