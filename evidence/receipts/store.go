package receipts

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"msp-verify/internal/textfile"
	"msp-verify/internal/worktree"
)

// Dir holds the receipts, relative to a project's root.
const Dir = ".msp-verify/receipts"

// Read loads one receipt.
func Read(path string) (*Receipt, error) {
	r := new(Receipt)
	if err := textfile.ReadJSON(path, r); err != nil {
		return nil, err
	}
	if r.FormatVersion > FormatVersion {
		return nil, fmt.Errorf("%s has format version %d; update msp-verify to read it", path, r.FormatVersion)
	}
	return r, nil
}

// Newest returns the newest run receipt for a fingerprint of the given scheme,
// whatever its verdict or version, or nil. Unreadable files are passed over.
func Newest(root, kind, fingerprint string) *Receipt {
	if found := search(root, kind, fingerprint); len(found) > 0 {
		return found[len(found)-1].Receipt
	}
	return nil
}

type stored struct {
	*Receipt
	path     string
	modified time.Time
}

// search returns the run receipts for a fingerprint, oldest first.
func search(root, kind, fingerprint string) []stored {
	entries, _ := os.ReadDir(filepath.Join(root, Dir)) // no folder, no receipts
	var found []stored
	for _, entry := range entries {
		info, err := entry.Info()
		if err != nil || !info.Mode().IsRegular() || info.Size() > textfile.MaxSize || filepath.Ext(entry.Name()) != ".json" {
			continue
		}
		s := stored{new(Receipt), filepath.Join(root, Dir, entry.Name()), info.ModTime()}
		// Searching the bytes spares the gate from decoding the receipts of other trees.
		data, _ := os.ReadFile(s.path)
		if bytes.Contains(data, []byte(fingerprint)) && json.Unmarshal(data, s.Receipt) == nil && s.covers(kind, fingerprint) {
			found = append(found, s)
		}
	}
	slices.SortFunc(found, byAge)
	return found
}

// byAge counts a PASS as the older in a tie, since file times can be coarse.
func byAge(a, b stored) int {
	return cmp.Or(a.Finished.Compare(b.Finished), a.modified.Compare(b.modified), cmp.Compare(a.ExitCode(), b.ExitCode()))
}

// covers reports whether r is a run on the content that has this fingerprint. A strict
// receipt also covers its tracked files, both before and after its untracked ones are added.
func (r *Receipt) covers(kind, fingerprint string) bool {
	switch {
	case r.Kind != KindRun || r.Fingerprint == nil || fingerprint == "":
		return false
	case r.FingerprintKind == worktree.KindStrict && kind == worktree.KindTree:
		return fingerprint == r.TrackedFingerprint || fingerprint == *r.Fingerprint
	}
	return r.FingerprintKind == kind && fingerprint == *r.Fingerprint
}
