package drive

import (
	"fmt"
	"math"
	"os"
	"runtime"
	"syscall"
	"time"

	"msp-verify/runner/internal/wire"
)

// memoryStep and cpuStep are the least changes that the runner is told of.
const memoryStep, cpuStep = 16 << 20, 0.25

// meter measures what a box takes of the machine.
type meter struct {
	at   time.Time
	cpu  time.Duration
	told wire.Load
}

func newMeter() *meter { return &meter{at: time.Now(), cpu: ownCPU(), told: wire.Load{CPUs: 1}} }

// read takes whether the box waits for the simulator, which then works for it.
func (m *meter) read(members []member, simulating bool) (load wire.Load, changed bool) {
	if runtime.GOOS != "linux" {
		return load, false // the process table has no times there
	}
	now, cpu := time.Now(), ownCPU()
	for _, process := range members {
		cpu, load.Memory = cpu+process.CPU, load.Memory+process.Resident
	}
	used := float64(cpu-m.cpu) / float64(now.Sub(m.at))
	m.at, m.cpu = now, cpu
	// On a crowded machine a box gets less than it wants, and would otherwise pass for one that waits.
	crowd := Crowd()
	if load.CPUs = math.Max(0, math.Round(used/cpuStep)*cpuStep); simulating || crowd > Swamped || crowd > 1 && used > 0.05 {
		load.CPUs = math.Max(load.CPUs, 1)
	}
	load.Memory = load.Memory / memoryStep * memoryStep
	changed, m.told = load != m.told, load
	return load, changed
}

// ownCPU is the agent's, with that of the processes that it has collected.
func ownCPU() (total time.Duration) {
	for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
		var usage syscall.Rusage
		_ = syscall.Getrusage(who, &usage) // it fails for no such argument
		total += time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	return total
}

// Swamped is the Crowd above which even busy work gets next to no CPU.
const Swamped = 5

// Crowd is the number of tasks that are ready to run, for each CPU of the machine.
func Crowd() float64 {
	var ready float64
	text, _ := os.ReadFile("/proc/loadavg") // then none is
	_, _ = fmt.Sscanf(string(text), "%f %f %f %f/", new(float64), new(float64), new(float64), &ready)
	return ready / float64(runtime.NumCPU())
}

// Reserve asks for the memory that the box will need in all, and returns what the machine can spare of it.
func (d *Driver) Reserve(memory int64) int64 {
	granted, err := d.host.Reserve(d.ctx, memory)
	d.Must("reach the runner", err)
	return granted
}
