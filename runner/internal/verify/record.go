package verify

import (
	"os"
	"path/filepath"
	"slices"
	"time"

	"msp-verify/evidence"
	"msp-verify/internal/atomicfile"
	"msp-verify/internal/redact"
)

// keep writes a record into the run folder, without the secrets. Nobody reads it before the verdict is there, so it need not be atomic.
func keep(run *evidence.Run, name string, record any, secrets *redact.Redactor) error {
	data, err := atomicfile.EncodeJSON(record)
	if err != nil {
		return err
	}
	path := filepath.Join(run.RunDir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, secrets.Bytes(data), 0o644)
}

func timed(run *evidence.Run, phase string) (stop func()) {
	started := time.Now()
	return func() { run.Timings[phase] = seconds(started) }
}

func seconds(since time.Time) float64 {
	return float64(time.Since(since).Round(time.Millisecond).Milliseconds()) / 1000
}

func problem(run *evidence.Run, err error) {
	if err != nil && !slices.Contains(run.HarnessProblems, err.Error()) {
		run.HarnessProblems = append(run.HarnessProblems, err.Error())
	}
}
