package trace

import (
	"maps"
	"math"
	"slices"

	"golang.org/x/sys/unix"

	"msp-verify/runner/internal/sandbox/seccomp"
)

// rule says when a system call is reported, and what it means.
type rule struct {
	// bits, when set, are those of which the argument must have one.
	argument int
	bits     uint64
	// seeks marks a call that only asks about a path.
	seeks    bool
	describe func(*call)
}

var rules = func() map[uint32]rule {
	all := map[uint32]rule{
		unix.SYS_CONNECT:  {describe: connects},
		unix.SYS_SENDTO:   {argument: 4, bits: math.MaxUint64, describe: sendsTo},
		unix.SYS_SENDMSG:  {describe: func(c *call) { sendsMessages(c, 1) }},
		unix.SYS_SENDMMSG: {describe: func(c *call) { sendsMessages(c, uint32(c.arguments[2])) }},
		unix.SYS_BIND:     {describe: binds},
		unix.SYS_LISTEN:   {describe: listens},

		unix.SYS_EXECVE:   starts(at{cwd, 0}, 1),
		unix.SYS_EXECVEAT: starts(at{0, 1}, 2),

		unix.SYS_OPENAT:    opens(at{0, 1}, 2),
		unix.SYS_OPENAT2:   {describe: opensWithHow},
		unix.SYS_TRUNCATE:  changes(at{cwd, 0}),
		unix.SYS_FCHMODAT:  changes(at{0, 1}),
		unix.SYS_FCHMODAT2: changes(at{0, 1}),
		unix.SYS_MKDIRAT:   makes(at{0, 1}),
		unix.SYS_MKNODAT:   makes(at{0, 1}),
		unix.SYS_SYMLINKAT: makes(at{1, 2}),
		unix.SYS_LINKAT:    moves(at{0, 1}, at{2, 3}),
		unix.SYS_UNLINKAT:  moves(at{0, 1}),
		unix.SYS_RENAMEAT:  moves(at{0, 1}, at{2, 3}),
		unix.SYS_RENAMEAT2: moves(at{0, 1}, at{2, 3}),

		unix.SYS_NEWFSTATAT: seeks(at{0, 1}),
		unix.SYS_STATX:      seeks(at{0, 1}),
		unix.SYS_FACCESSAT:  seeks(at{0, 1}),
		unix.SYS_FACCESSAT2: seeks(at{0, 1}),
	}
	maps.Copy(all, olderRules)
	return all
}()

func filterFor(seeking bool) seccomp.Filter {
	// io_uring would connect and write unseen, and userfaultfd could stall a read of memory. Programs do without both.
	parts := []seccomp.Filter{seccomp.On(unix.SYS_IO_URING_SETUP, seccomp.Refuse(unix.ENOSYS)), seccomp.On(unix.SYS_USERFAULTFD, seccomp.Refuse(unix.ENOSYS))}
	for _, number := range slices.Sorted(maps.Keys(rules)) {
		switch r := rules[number]; {
		case r.bits != 0:
			parts = append(parts, seccomp.On(number, seccomp.IfAny(r.argument, r.bits, seccomp.Notify), seccomp.Allow))
		case seeking || !r.seeks:
			parts = append(parts, seccomp.On(number, seccomp.Notify))
		}
	}
	return seccomp.New(seccomp.Notify, parts...)
}
