// Package limit states what a connector may use. The agent stops a connector at
// the soft limits and says why; the kernel holds the hard ones behind them.
package limit

import "time"

// Soft limits, for each feature.
const (
	Processes = 256
	Memory    = 1 << 30
	// Output bounds each stream of each process.
	Output = 8 << 20
	// EvidenceFile and Evidence bound one file and all files.
	EvidenceFile = 16 << 20
	Evidence     = 96 << 20
	// Events bounds, in bytes, what the tracer keeps of each kind.
	Events = 24 << 20
	// Step is the default time for a command or an MCP request.
	Step = 60 * time.Second
	// ACall is what each call or command of a sweep adds to its time. Many run side by side, so a slower one fits too.
	ACall = time.Second
	// Prompt is the time for what needs no vendor.
	Prompt = 5 * time.Second
	// Polling is the least time for which a tool that is known to poll is watched.
	Polling = 20 * time.Second
	// StepsAFeature, times the step limit, bounds a whole feature. A sweep adds time by its size.
	StepsAFeature = 15
)

// Hard limits, for each box.
const (
	HardTasks  = 2048
	HardMemory = 2 << 30
	Home       = 512 << 20
	Tmp        = 128 << 20
	Files      = 50_000
)

// Quiet is how long a late write or a late listener is watched for, since
// proving that nothing happens has no event to wait on. Deep features use DeepQuiet.
const (
	Quiet     = 500 * time.Millisecond
	DeepQuiet = 2 * time.Second
)
