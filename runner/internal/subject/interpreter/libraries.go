package interpreter

import (
	"bytes"
	"debug/elf"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

var elfMagic = []byte(elf.ELFMAG)

// showBinary shows a binary and the libraries that it loads. They are read from its
// headers, since ldd may run it. One that is missing is left for the loader to name.
func (f *finder) showBinary(path string) { f.showLibraries(f.show(path), nil) }

// showFolder shows a folder, and what the native modules in it load from elsewhere.
func (f *finder) showFolder(path string) {
	dir := f.show(path)
	if dir == "" || inSystem(dir) || f.scanned[dir] {
		return
	}
	f.scanned[dir] = true
	// A part that cannot be read here cannot be loaded there.
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err == nil && entry.IsDir() && path != dir && f.scanned[path]:
			return fs.SkipDir
		case err == nil && entry.Type().IsRegular() && (strings.HasSuffix(path, ".so") || strings.HasSuffix(path, ".node")):
			f.showLibraries(path, nil)
		}
		return nil
	})
}

// showLibraries takes the folders that the binaries which load this one pass down.
func (f *finder) showLibraries(path string, inherited []string) {
	if f.scanned[path] {
		return
	}
	f.scanned[path] = true
	binary, err := elf.Open(path)
	if err != nil {
		return
	}
	defer binary.Close()
	for _, segment := range binary.Progs {
		if segment.Type == elf.PT_INTERP {
			name, _ := io.ReadAll(io.LimitReader(segment.Open(), 4096)) // a broken one names no file
			if loader := strings.TrimRight(string(name), "\x00"); isBinary(loader) {
				f.show(loader)
			}
		}
	}
	origin := strings.NewReplacer("$ORIGIN", filepath.Dir(path), "${ORIGIN}", filepath.Dir(path))
	entries := func(tag elf.DynTag) []string {
		values, _ := binary.DynString(tag) // a static binary has none
		return filepath.SplitList(origin.Replace(strings.Join(values, ":")))
	}
	inherited = slices.Concat(entries(elf.DT_RPATH), inherited)
	for _, name := range entries(elf.DT_NEEDED) {
		for _, library := range f.candidates(name, slices.Concat(entries(elf.DT_RUNPATH), inherited)) {
			f.showLibraries(f.show(library), inherited)
		}
	}
}

// candidates gives the files that the loader may take for a library.
func (f *finder) candidates(name string, dirs []string) []string {
	if isBinary(name) {
		return []string{name}
	}
	for _, dir := range dirs {
		if path := dir + "/" + name; isBinary(path) {
			return []string{path}
		}
	}
	return f.cached[name]
}

// loaderCache reads the paths out of the cache, which a sandbox shares with the host.
func loaderCache() map[string][]string {
	cache, _ := os.ReadFile("/etc/ld.so.cache") // musl has none
	paths := map[string][]string{}
	for path := range strings.SplitSeq(string(cache), "\x00") {
		if filepath.IsAbs(path) && strings.Contains(path, ".so") {
			paths[filepath.Base(path)] = append(paths[filepath.Base(path)], path)
		}
	}
	return paths
}

// isBinary keeps a subject's headers and settings from naming any other file of the host.
func isBinary(path string) bool {
	if !filepath.IsAbs(path) {
		return false
	}
	head, err := readHead(path)
	return err == nil && bytes.HasPrefix(head, elfMagic)
}

// isMacBinary holds on macOS alone, whose native sandbox can run one. It starts as a 64-bit or a universal binary does.
func isMacBinary(head []byte) bool {
	return runtime.GOOS == "darwin" && (bytes.HasPrefix(head, []byte("\xcf\xfa\xed\xfe")) || bytes.HasPrefix(head, []byte("\xca\xfe\xba\xbe")))
}
