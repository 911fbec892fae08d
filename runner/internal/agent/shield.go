package agent

import (
	"errors"
	"os"
	"os/signal"
	"runtime"
	"sync"
	"syscall"

	"msp-verify/internal/proc"
	"msp-verify/runner/internal/limit"
)

// fatalSignals are those that end or stop a Go program.
var fatalSignals = []os.Signal{
	syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGABRT, syscall.SIGILL, syscall.SIGTRAP, syscall.SIGBUS,
	syscall.SIGFPE, syscall.SIGSEGV, syscall.SIGSYS, syscall.SIGPIPE, syscall.SIGTSTP, syscall.SIGTTIN, syscall.SIGTTOU, ownFatalSignal,
}

// shieldSelf puts the agent beyond its children's reach, before it starts any.
func shieldSelf() error {
	// A child shares our user, and could otherwise end us. Handlers, unlike ignored signals, are not inherited.
	signal.Notify(make(chan os.Signal, 1), fatalSignals...)
	exits := make(chan os.Signal, 1)
	signal.Notify(exits, syscall.SIGCHLD)
	go func() {
		for range exits {
			proc.ReapOrphans()
		}
	}()
	// The evidence mount has no size of its own, so each file needs one.
	return errors.Join(shield(), lower(syscall.RLIMIT_FSIZE, limit.Home), lower(syscall.RLIMIT_CORE, 0))
}

func lower(resource int, most uint64) error {
	var now syscall.Rlimit
	if err := syscall.Getrlimit(resource, &now); err != nil {
		return err
	}
	return syscall.Setrlimit(resource, &syscall.Rlimit{Cur: min(now.Cur, most), Max: min(now.Max, most)})
}

// spareThreads is what the agent needs to stop a connector that has taken every other task of the sandbox.
const spareThreads = 16

// reserveThreads has the runtime start threads now. It keeps idle ones, and crashes when it cannot start one.
func reserveThreads() {
	var held sync.WaitGroup
	held.Add(spareThreads)
	for range spareThreads {
		go func() {
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
			held.Done()
			held.Wait()
		}()
	}
}
