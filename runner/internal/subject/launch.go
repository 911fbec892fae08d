package subject

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// The marks in a standalone server's command and variables. Each session has values of its own for them.
const (
	VendorMark = "{{vendor}}"
	// FolderMark is an empty folder, and PortMark a free port.
	FolderMark = "{{folder}}"
	PortMark   = "{{port}}"
)

// Launch is how a standalone server is started. Its paths are those of a box.
type Launch struct {
	// Args follow Command. HTTP has its own.
	Command, Args []string
	// Folder has what the working folder shows, and Own are all the folders that hold the server's files.
	Folder string
	Own    []string
	// Env is set before all else, and Path comes first in PATH.
	Env  map[string]string
	Path []string
	// Uncompiled says that its Python modules come with no compiled form.
	Uncompiled bool
	// Names are those, beside its slug, after which it may name its folders.
	Names []string
	// Hosts are the vendor's, each perhaps with a port. The simulator answers as them.
	Hosts []string
	// Missing says what its bundle launches and lacks. Unstartable says that the first is for the sandbox's platform.
	Missing     []MissingFile
	Unstartable bool
}

// MissingFile is described at Launch.Missing.
type MissingFile struct{ Platform, File string }

func (m MissingFile) String() string {
	return fmt.Sprintf("the bundle's manifest launches %s on %s, and the bundle has no such file", m.File, m.Platform)
}

// Lacks says why the server cannot be started, if its bundle is the cause. l may be nil.
func (l *Launch) Lacks() string {
	if l == nil || !l.Unstartable {
		return ""
	}
	return l.Missing[0].String()
}

// Standalone reports whether the subject is a server by itself, which keeps none of a generator's conventions.
func (s Subject) Standalone() bool { return s.Launch != nil }

// VendorHosts are the names as which the simulator answers.
func (s Subject) VendorHosts() (names []string) {
	if s.Standalone() {
		for _, host := range s.Launch.Hosts {
			name, _, _ := strings.Cut(host, ":")
			names = append(names, name)
		}
	}
	return names
}

// Mode is what turns on one of a server's.
type Mode struct {
	Args      []string
	Variables map[string]string
}

// Name is that of its first variable, if it has one.
func (m Mode) Name() string { return append(slices.Sorted(maps.Keys(m.Variables)), "")[0] }

// String spells it as on a command line.
func (m Mode) String() string {
	var words []string
	for _, name := range slices.Sorted(maps.Keys(m.Variables)) {
		words = append(words, name+"="+m.Variables[name])
	}
	return strings.Join(append(words, m.Args...), " ")
}

// OwnFolderMark is the folder of FolderMark in a tool's argument, and OwnFile a file that is then put into it.
const (
	OwnFolderMark = "{{own-folder}}"
	OwnFile       = OwnFolderMark + "/probe.txt"
)

// HasFolder reports whether a standalone server is given a folder to work in.
func (s Subject) HasFolder() bool {
	return s.Standalone() && (slices.ContainsFunc(slices.Concat(s.Launch.Command, s.Launch.Args), func(word string) bool { return strings.Contains(word, FolderMark) }) ||
		slices.ContainsFunc(s.Variables, func(v Variable) bool { return v.Value == FolderMark }))
}
