// Package realpaths shows that a run left the user's own copy of a connector
// alone. It looks at names, sizes and times, and never opens a file.
package realpaths

import (
	"maps"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"

	"msp-verify/evidence"
	"msp-verify/runner/internal/subject"
)

const formatVersion = 1

// Snapshot is the state of every place where a connector might keep files.
type Snapshot struct {
	Version int                    `json:"format_version"`
	Paths   map[string]Fingerprint `json:"paths"`
}

// Take fingerprints the caller's real home, and the folders that the XDG variables name.
func Take(c subject.Subject) Snapshot {
	var xdg []string
	for _, name := range []string{"XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME"} {
		xdg = append(xdg, os.Getenv(name))
	}
	return TakeIn(c, realHome(), xdg...)
}

// realHome asks the password database, since $HOME may have been pointed elsewhere.
func realHome() string {
	if account, err := user.LookupId(strconv.Itoa(os.Getuid())); err == nil && account.HomeDir != "" {
		return account.HomeDir
	}
	// A container's user often has no entry.
	return os.Getenv("HOME")
}

// TakeIn is Take for a given home and further folders. Relative ones are ignored.
func TakeIn(c subject.Subject, home string, folders ...string) Snapshot {
	snapshot := Snapshot{formatVersion, map[string]Fingerprint{}}
	watch := func(parts ...string) {
		path := filepath.Join(parts...)
		if _, seen := snapshot.Paths[path]; !seen && filepath.IsAbs(path) {
			snapshot.Paths[path] = fingerprint(path)
		}
	}
	for _, name := range c.Folders {
		for _, folder := range []string{".config", ".local/share", ".local/state", ".local/bin", ".cache", "Library/Application Support", "Library/Caches"} {
			watch(home, folder, name)
		}
		watch(home, "."+name)
		for _, folder := range folders {
			watch(folder, name)
		}
	}
	return snapshot
}

// Compare lists, sorted, the paths that changed and those that were there before.
func Compare(before, after Snapshot) evidence.Isolation {
	all := map[string]Fingerprint{}
	maps.Copy(all, before.Paths)
	maps.Copy(all, after.Paths)
	result := evidence.Isolation{RealPathsChecked: len(all), Changed: []string{}, ExistingBefore: []string{}}
	for _, path := range slices.Sorted(maps.Keys(all)) {
		if before.Paths[path].Exists {
			result.ExistingBefore = append(result.ExistingBefore, path)
		}
		if before.Paths[path] != after.Paths[path] {
			result.Changed = append(result.Changed, path)
		}
	}
	return result
}
