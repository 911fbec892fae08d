package confine

import (
	"encoding/json"
	"os"

	"golang.org/x/sys/unix"

	"msp-verify/runner/internal/limit"
)

// boxStage is started by the keeper, with a Plan as its argument.
const boxStage = stageVariable + "=box"

func stageFor(entry string) (func() error, bool) {
	stage, ok := map[string]func() error{Keeper: keep, Rehearsal: prepareCell, boxStage: enterBox, Plain: enterPlain}[entry]
	// Outside namespaces of their own, the others would change the host's settings.
	return stage, ok && (entry == Plain || os.Getpid() == 1)
}

// Plan describes one box.
type Plan struct {
	// Root is an empty folder of the host, over which the box builds its own root.
	Root HostPath
	// Hidden folders stay out of sight even when they lie in a system folder.
	Hidden               []HostPath
	Agent, Bin, Evidence Share
	// Shares are read-only, and each may also be a file.
	Shares []Share
	// Program, Home and Tmp are paths inside the box.
	Program, Home, Tmp string
	UID, GID           int
	ResolvConf         []byte
	Env                []string
}

// HostPath is bytes because JSON would alter a name that is not UTF-8.
type HostPath []byte

// Share is a folder of the host that the box sees.
type Share struct {
	Host   HostPath
	Inside string
}

func enterBox() error {
	var plan Plan
	if err := json.Unmarshal([]byte(os.Args[len(os.Args)-1]), &plan); err != nil {
		return step("read the box's plan", err)
	}
	unix.Umask(0o022)
	// A user namespace of its own would give a connector every capability again.
	if err := os.WriteFile("/proc/sys/user/max_user_namespaces", []byte("0"), 0); err != nil {
		return err
	}
	if err := unix.Sethostname([]byte(hostname)); err != nil {
		return step("name the host", err)
	}
	if err := plan.enterRoot(); err != nil {
		return err
	}
	if err := dropPrivileges(plan.UID, plan.GID); err != nil {
		return err
	}
	if err := filterCalls(); err != nil {
		return err
	}
	// The kernel counts tasks by user namespace, and so for this box alone.
	if err := lowerLimit(unix.RLIMIT_NPROC, limit.HardTasks); err != nil {
		return err
	}
	if err := limitMemory(); err != nil {
		return err
	}
	return becomeAgent(plan.Program, plan.Env)
}

func enterPlain() error {
	// With no PID namespace, the agent must outlive a killed runner to end its children.
	if err := unix.Prctl(unix.PR_SET_PDEATHSIG, 0, 0, 0, 0); err != nil {
		return step("clear the parent-death signal", err)
	}
	if err := limitMemory(); err != nil {
		return err
	}
	return becomeAgent(os.Args[0], os.Environ())
}
