package trace

import (
	"fmt"
	"os"
	"os/signal"
	"regexp"
	"strconv"
	"sync"

	"golang.org/x/sys/unix"

	"msp-verify/runner/internal/observation"
)

// leases are held on the decoys. The kernel stops whoever opens one, by any path, and tells us.
// So other opens cost nothing, and a process that hides its memory is seen too.
type leases struct {
	mu    sync.Mutex
	held  map[*os.File]func(observation.Event)
	heard sync.Once
}

// Guard reports the first process that opens a file, of which ours must be the only open descriptor. release ends that.
func (t *Tracer) Guard(file *os.File, opened func(observation.Event)) (release func(), err error) {
	l := &t.leases
	l.heard.Do(l.listen)
	l.mu.Lock()
	defer l.mu.Unlock()
	if _, err := unix.FcntlInt(file.Fd(), unix.F_SETLEASE, unix.F_WRLCK); err != nil {
		return nil, fmt.Errorf("no lease can be had on a decoy (see fs.leases-enable): %w", err)
	}
	l.held[file] = opened
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.look(file)
		l.drop(file)
	}, nil
}

func (l *leases) listen() {
	l.held = map[*os.File]func(observation.Event){}
	broken := make(chan os.Signal, 1)
	signal.Notify(broken, unix.SIGIO)
	go func() {
		for range broken {
			l.mu.Lock()
			for file := range l.held {
				l.look(file)
			}
			l.mu.Unlock()
		}
	}()
}

func (l *leases) look(file *os.File) {
	if lease, _ := unix.FcntlInt(file.Fd(), unix.F_GETLEASE, 0); lease == unix.F_WRLCK || l.held[file] == nil {
		return
	}
	e := actor(opener(file))
	e.Kind, e.Target = observation.Open, file.Name()
	l.held[file](e)
	l.drop(file)
}

// drop does not leave it to Close, since a child between fork and exec shares the descriptor.
func (l *leases) drop(file *os.File) {
	_, _ = unix.FcntlInt(file.Fd(), unix.F_SETLEASE, unix.F_UNLCK) // it may be gone already
	delete(l.held, file)
}

// opener is zero for one that did not wait.
func opener(file *os.File) (pid int) {
	var stat unix.Stat_t
	_ = unix.Fstat(int(file.Fd()), &stat) // without it, no line fits
	table, _ := os.ReadFile("/proc/locks")
	waiting := regexp.MustCompile(fmt.Sprintf(`%02x:%02x:%d .*\n.*-> LEASE +BREAKER +\w+ +(\d+)`, unix.Major(stat.Dev), unix.Minor(stat.Dev), stat.Ino))
	if match := waiting.FindSubmatch(table); match != nil {
		pid, _ = strconv.Atoi(string(match[1]))
	}
	return pid
}
