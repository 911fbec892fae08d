package receipts

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"msp-verify/internal/atomicfile"
	"msp-verify/internal/digest"
	"msp-verify/internal/worktree"
)

// maxStem keeps a file's name, and that of its temporary twin, within what file systems take.
const maxStem = 160

var unsafeInName = regexp.MustCompile(`[^A-Za-z0-9._-]+`)

// Path is where Finish stores the receipt.
func (r *Receipt) Path() string { return filepath.Join(r.Root, Dir, stem(r.TaskID)+".json") }

func save(r *Receipt) (string, error) {
	ignore := filepath.Join(r.Root, Dir, ".gitignore")
	if _, err := os.Lstat(ignore); errors.Is(err, fs.ErrNotExist) {
		_ = atomicfile.Write(ignore, []byte("*\n"), 0o644) // the receipt matters more
	}
	makeRoom := keepReplaced
	if r.TaskID == timeID(r.Kind, r.Started) {
		makeRoom = reserveName
	}
	if err := makeRoom(r); err != nil {
		return "", err
	}
	return r.Path(), atomicfile.WriteJSON(r.Path(), r)
}

// reserveName numbers the receipts that began in one second. Making the file settles a race between them.
func reserveName(r *Receipt) error {
	if err := os.MkdirAll(filepath.Dir(r.Path()), 0o755); err != nil {
		return err
	}
	for id, n := r.TaskID, 2; ; n++ {
		file, err := os.OpenFile(r.Path(), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
		if err == nil {
			return file.Close()
		} else if !errors.Is(err, fs.ErrExist) {
			return err
		}
		r.TaskID = fmt.Sprintf("%s-%d", id, n)
	}
}

// keepReplaced sets aside the receipt whose name next takes, if it still matters.
func keepReplaced(next *Receipt) error {
	old, _ := Read(next.Path())
	switch {
	case old == nil || old.Fingerprint == nil:
		return nil
	case old.Verdict != Pass:
		return keepVeto(old, next)
	case next.Fingerprint == nil || old.tracked() != next.tracked():
		return nil
	}
	// A task's evidence may rest on a pass of this same tree.
	data, err := os.ReadFile(next.Path())
	if err != nil {
		return err
	}
	return atomicfile.Write(replacedPath(next.Root, digest.Bytes(data)), data, 0o644)
}

func replacedPath(root, sum string) string {
	return filepath.Join(root, Dir, "replaced", stem(sum)+".json")
}

// Intact reports whether the receipt that was stored at path with this SHA-256 is still as it was.
// It is looked for in the project at root, which may have moved since.
func Intact(root, path, sum string) bool {
	if strings.HasSuffix(filepath.ToSlash(filepath.Dir(path)), Dir) {
		path = filepath.Join(root, Dir, filepath.Base(path))
	}
	return slices.ContainsFunc([]string{path, replacedPath(root, sum)}, func(file string) bool {
		found, err := digest.File(file)
		return err == nil && found == sum
	})
}

// keepVeto sets aside a failure on another tree that cancels an older PASS, which replacing it would bring back.
func keepVeto(old, next *Receipt) error {
	if next.covers(old.FingerprintKind, *old.Fingerprint) {
		return nil
	}
	passed := func(s stored) bool { return s.Verdict == Pass }
	cancelled := slices.Concat(search(next.Root, worktree.KindTree, *old.Fingerprint), search(next.Root, worktree.KindTree, old.TrackedFingerprint))
	if !slices.ContainsFunc(cancelled, passed) {
		return nil
	}
	path := next.Path()
	return os.Rename(path, fmt.Sprintf("%s~%.12s.json", strings.TrimSuffix(path, ".json"), stem(*old.Fingerprint)))
}

func stem(id string) string {
	name := cmp.Or(strings.Trim(unsafeInName.ReplaceAllString(id, "_"), "._-"), "task")
	if len(name) > maxStem {
		return name[:maxStem] + "-" + digest.Bytes([]byte(id))[:12]
	}
	return name
}
