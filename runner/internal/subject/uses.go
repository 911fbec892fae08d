package subject

import (
	"regexp"
	"slices"
	"strings"
)

// UserFolders are those below the home in which every program has a folder of its own.
var UserFolders = []string{".config", ".local/share", ".local/state", ".cache", "Library/Application Support", "Library/Caches"}

// Owns reports whether a path below the home is in a folder that bears the subject's name, or is a file that does.
func (s Subject) Owns(below string) bool {
	names := []string{s.Slug}
	if s.Standalone() {
		names = append(names, s.Launch.Names...)
	}
	return slices.ContainsFunc(append([]string{"."}, UserFolders...), func(folder string) bool {
		rest, inside := strings.CutPrefix(below, strings.TrimPrefix(folder+"/", "./"))
		name, _, _ := strings.Cut(strings.TrimPrefix(rest, "."), "/")
		return inside && (slices.Contains(s.Folders, name) || slices.ContainsFunc(names, func(own string) bool {
			more, named := strings.CutPrefix(strings.ToLower(name), own)
			return named && (more == "" || strings.ContainsAny(more[:1], "-_."))
		}))
	})
}

// Uses is what verify.yaml says that the subject really uses on its host. A path starts with "~/", "./" or "/", and a file may also be a decoy's variable.
type Uses struct {
	// Programs are names, which the PATH resolves, or paths.
	Programs, Folders, Files []string
}

// Covers reports whether a file is declared: by itself, by its folder, or as the journal, lock or backup of one that is.
func (u Uses) Covers(place string) bool {
	return slices.Contains(u.Files, place) || slices.Contains(u.Files, companion.ReplaceAllString(place, "")) ||
		slices.ContainsFunc(u.Folders, func(folder string) bool { return strings.HasPrefix(place+"/", folder+"/") })
}

var companion = regexp.MustCompile(`(-journal|-wal|-shm|\.lock|\.tmp|\.bak|~)$`)

// InstallerPrograms are those with which an installer fetches, checks, unpacks and puts in place.
var InstallerPrograms = strings.Fields(`
	curl wget  sha256sum sha512sum shasum md5sum openssl gpg gpgv cosign minisign  tar gzip gunzip unzip xz bzip2 zstd
	sh bash dash env which getconf ldd uname arch id whoami sysctl sw_vers xattr codesign tput tty stty date sleep timeout sync true false test [
	awk gawk mawk sed grep egrep fgrep jq cat cut tr wc head tail sort uniq tee xargs od cmp diff expr seq echo printf
	basename dirname readlink realpath pwd ls find stat file df du mktemp mkdir rmdir rm mv cp ln install chmod touch`)
