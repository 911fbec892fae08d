package trace

import "golang.org/x/sys/unix"

// olderRules are for the calls that take no folder, which later architectures lack.
var olderRules = map[uint32]rule{
	unix.SYS_OPEN:    opens(at{cwd, 0}, 1),
	unix.SYS_CREAT:   changes(at{cwd, 0}),
	unix.SYS_CHMOD:   changes(at{cwd, 0}),
	unix.SYS_MKDIR:   makes(at{cwd, 0}),
	unix.SYS_MKNOD:   makes(at{cwd, 0}),
	unix.SYS_SYMLINK: makes(at{cwd, 1}),
	unix.SYS_LINK:    moves(at{cwd, 0}, at{cwd, 1}),
	unix.SYS_UNLINK:  moves(at{cwd, 0}),
	unix.SYS_RMDIR:   moves(at{cwd, 0}),
	unix.SYS_RENAME:  moves(at{cwd, 0}, at{cwd, 1}),
	unix.SYS_STAT:    seeks(at{cwd, 0}),
	unix.SYS_ACCESS:  seeks(at{cwd, 0}),
}
