package trace

import (
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"msp-verify/runner/internal/observation"
)

const (
	writeFlags = unix.O_WRONLY | unix.O_RDWR | unix.O_CREAT | unix.O_TRUNC
	// maxArguments and maxArgv bound what is read of a program's arguments.
	maxArguments, maxArgv = 512, 32 << 10
)

func opens(p at, flags int) rule {
	return rule{argument: flags, bits: writeFlags, describe: changes(p).describe}
}

// opensWithHow has its flags in memory, where the filter cannot see them.
func opensWithHow(c *call) {
	if c.word(c.arguments[2])&writeFlags != 0 {
		changes(at{0, 1}).describe(c)
	}
}

func changes(p at) rule { return rule{describe: func(c *call) { c.wrote(Resolve(c.path(p))) }} }

// makes leaves out what is there already, since programs make each parent of a folder to be sure.
func makes(p at) rule {
	return rule{describe: func(c *call) {
		path := entry(c.path(p))
		if _, err := os.Lstat(path); err != nil {
			c.wrote(path)
		}
	}}
}

func moves(paths ...at) rule {
	return rule{describe: func(c *call) {
		for _, p := range paths {
			c.wrote(entry(c.path(p)))
		}
		if len(paths) == 2 {
			c.events[0].MovedTo = c.events[1].Target
		}
	}}
}

func (c *call) wrote(path string) { c.report(observation.Event{Kind: observation.Write, Target: path}) }

func seeks(p at) rule {
	return rule{seeks: true, describe: func(c *call) {
		// A search of the PATH gives whole paths. Such a call changes nothing, so there is nothing in it to hide.
		c.tree.Seek(c.text(c.arguments[p.name]))
		c.read, c.closed, c.unreadable = nil, nil, false
	}}
}

func starts(p at, argv int) rule {
	return rule{describe: func(c *call) {
		e := observation.Event{Kind: observation.Start, Target: c.path(p)}
		for list, size := c.arguments[argv], 0; list != 0 && len(e.Argv) < maxArguments && size < maxArgv; list += 8 {
			address := c.word(list)
			if address == 0 {
				break
			}
			e.Argv = append(e.Argv, c.text(address))
			size += len(e.Argv[len(e.Argv)-1])
		}
		if c.report(e); c.tree.Seek != nil {
			c.tree.Seek(e.Target)
		}
	}}
}

// entry resolves all but the last name.
func entry(path string) string {
	folder, name := filepath.Split(strings.TrimRight(path, "/"))
	return filepath.Join(Resolve(folder), name)
}
