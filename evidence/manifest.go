package evidence

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"

	"msp-verify/internal/atomicfile"
	"msp-verify/internal/digest"
	"msp-verify/internal/textfile"
)

// ErrUnsealed is for a run folder with no manifest: the run was killed, or the Python harness made it.
var ErrUnsealed = errors.New("it has no " + ManifestFile + ", so nothing vouches for its files")

// notRegular stands for the hash of a link or device, which is never followed or read.
const notRegular = "not a regular file"

type manifest struct {
	FormatVersion int               `json:"format_version"`
	Files         map[string]string `json:"files"`
}

// Damage is a file that differs from the manifest.
type Damage struct {
	File string `json:"file"`
	// Change is changed, added or missing.
	Change string `json:"change"`
}

// Seal ends a run folder with the manifest of its files' hashes.
func Seal(runDir string) error {
	files, err := hashFiles(runDir)
	if err != nil {
		return err
	}
	return writeManifest(runDir, files)
}

func writeManifest(runDir string, files map[string]string) error {
	return atomicfile.WriteJSON(filepath.Join(runDir, ManifestFile), manifest{FormatVersion, files})
}

// VerifySeal lists the files that differ from the run folder's manifest.
func VerifySeal(runDir string) ([]Damage, error) {
	found, err := hashFiles(runDir)
	if err != nil {
		return nil, err
	}
	var listed manifest
	switch err := textfile.ReadJSON(filepath.Join(runDir, ManifestFile), &listed); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%s: %w", runDir, ErrUnsealed)
	case err != nil:
		return nil, err
	case listed.FormatVersion != FormatVersion || listed.Files[VerdictFile] == "":
		return nil, fmt.Errorf("%s: %s is not a manifest of format %d", runDir, ManifestFile, FormatVersion)
	}
	names := maps.Clone(found)
	maps.Copy(names, listed.Files)
	var damage []Damage
	for _, name := range slices.Sorted(maps.Keys(names)) {
		switch {
		case found[name] == "":
			damage = append(damage, Damage{name, "missing"})
		case listed.Files[name] == "":
			damage = append(damage, Damage{name, "added"})
		case found[name] != listed.Files[name]:
			damage = append(damage, Damage{name, "changed"})
		}
	}
	return damage, nil
}

func hashFiles(runDir string) (map[string]string, error) {
	runDir, err := filepath.EvalSymlinks(runDir)
	if err != nil {
		return nil, err
	}
	files := map[string]string{}
	err = filepath.WalkDir(runDir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		name, err := filepath.Rel(runDir, path)
		switch {
		case err != nil || name == ManifestFile:
		case name == SignatureFile && entry.Type().IsRegular():
		case entry.Type().IsRegular():
			files[filepath.ToSlash(name)], err = digest.File(path)
		default:
			files[filepath.ToSlash(name)] = notRegular
		}
		return err
	})
	return files, err
}
