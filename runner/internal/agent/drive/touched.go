package drive

import (
	"bytes"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"msp-verify/internal/payload"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/subject/surface"
)

var (
	// keptAside matches what any program may write and remove while it only reads, and mayGrow what it may write.
	keptAside = regexp.MustCompile(`(?i)(^|[/._-])(logs?|caches?|pycache|trace|debug|telemetry|tmp|lock|pid)($|[/._-])|-(shm|wal|journal)$`)
	mayGrow   = regexp.MustCompile(`(?i)(^|[/._-])(history|audit|usage|journal)($|[/._-])`)
)

// Holdings has what each file in the session's home and working folder holds, by its place.
type Holdings map[string][]byte

// Holdings reads a database as its rows, since its pages may change on a read.
func (s *Session) Holdings() Holdings {
	held := Holdings{}
	inHome, _ := s.ownFiles(s.Home)
	inTmp, _ := Walk(s.Tmp)
	for _, path := range slices.Concat(inHome, inTmp) {
		info, err := os.Lstat(path)
		if place := s.place(path); err == nil && info.Mode().IsRegular() && !keptAside.MatchString(strings.TrimPrefix(strings.ReplaceAll(place, s.Subject.Slug, ""), observation.Tmp)) {
			_, rows := Rows(path)
			held[place] = bytes.Join(rows, nil)
		}
	}
	return held
}

// Size is in bytes, with one more for each file.
func (now Holdings) Size() (size int) {
	for _, content := range now {
		size += 1 + len(content)
	}
	return size
}

// Since says how a call changed them, or nothing. A file that is new, or was empty, counts only if it keeps what the caller gave: a first read may set up a store.
func (now Holdings) Since(before Holdings, arguments surface.Arguments) string {
	for _, place := range slices.Sorted(maps.Keys(before)) {
		if content, remains := now[place]; !remains {
			return "removed " + place
		} else if len(before[place]) > 0 && !bytes.Equal(content, before[place]) && (len(content) < len(before[place])/2 || !mayGrow.MatchString(place)) {
			return "changed " + place
		}
	}
	for _, place := range slices.Sorted(maps.Keys(now)) {
		for _, leaf := range payload.Of("", map[string]any(arguments)) {
			if len(before[place]) == 0 && !mayGrow.MatchString(place) && (surface.Given{Leaf: leaf}).Distinct() && bytes.Contains(now[place], []byte(leaf.Text)) {
				return "stored an argument in " + place
			}
		}
	}
	return ""
}
