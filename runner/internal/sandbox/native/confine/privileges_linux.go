package confine

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"

	"msp-verify/runner/internal/limit"
)

// dropPrivileges leaves the calling thread no capability, and no way to get one.
func dropPrivileges(uid, gid int) error {
	for capability := uintptr(0); ; capability++ {
		err := unix.Prctl(unix.PR_CAPBSET_DROP, capability, 0, 0, 0)
		if errors.Is(err, unix.EINVAL) && capability > 0 {
			break // past the last one that this kernel knows
		}
		if err != nil {
			return step("empty the bounding set", err)
		}
	}
	if os.Getuid() != uid {
		if err := errors.Join(unix.Setgroups(nil), unix.Setresgid(gid, gid, gid), unix.Setresuid(uid, uid, uid)); err != nil {
			return step("give up root", err)
		}
	}
	// The ambient set empties with these.
	var none [2]unix.CapUserData
	if err := unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &none[0]); err != nil {
		return step("drop the capabilities", err)
	}
	return step("forbid new privileges", unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
}

// limitMemory bounds the data of each process. A bound on address space would crash Go programs.
func limitMemory() error {
	return errors.Join(lowerLimit(unix.RLIMIT_DATA, limit.HardMemory), lowerLimit(unix.RLIMIT_CORE, 0))
}

// lowerLimit keeps a stricter limit of the caller's, which could not be raised.
func lowerLimit(resource int, most uint64) error {
	var current unix.Rlimit
	if err := unix.Getrlimit(resource, &current); err != nil {
		return step("read a resource limit", err)
	}
	most = min(most, current.Max)
	return step("set a resource limit", unix.Setrlimit(resource, &unix.Rlimit{Cur: most, Max: most}))
}
