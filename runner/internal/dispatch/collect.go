package dispatch

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"syscall"

	"msp-verify/evidence"
	"msp-verify/internal/digest"
	"msp-verify/internal/redact"
	"msp-verify/runner/internal/limit"
	"msp-verify/runner/internal/wire"
)

// Collect copies the files that an agent listed from its mount to a feature's
// folder. It takes nothing else, and nothing that differs from the agent's hash.
func Collect(mount string, files map[string]string, folder string, secrets *redact.Redactor) error {
	if len(files) == 0 {
		return nil
	}
	if err := os.Mkdir(folder, 0o755); err != nil {
		return err
	}
	for name, sum := range files {
		data, err := readListed(mount, name)
		if err != nil {
			return err
		}
		if digest.Bytes(data) != sum {
			return fmt.Errorf("%s is not what the agent wrote", name)
		}
		if err := os.WriteFile(filepath.Join(folder, name), secrets.Bytes(data), 0o644); err != nil {
			return err
		}
	}
	return nil
}

func readListed(mount, name string) ([]byte, error) {
	file, err := openPlain(mount, name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, limit.EvidenceFile+1))
}

// openPlain follows no link and waits on no pipe.
func openPlain(mount, name string) (*os.File, error) {
	if name != filepath.Base(name) || !filepath.IsLocal(name) {
		return nil, fmt.Errorf("%q is not a file name", name)
	}
	file, err := os.OpenFile(filepath.Join(mount, name), os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		file.Close()
		return nil, fmt.Errorf("%s is not a regular file", name)
	}
	return file, nil
}

func (d *Dispatcher) eachLine(log string, visit func(line []byte) error) error {
	file, err := openPlain(d.Layout.SidecarDir, log)
	if err != nil {
		return err
	}
	defer file.Close()
	lines := bufio.NewScanner(file)
	lines.Buffer(nil, wire.MaxMessage)
	// A simulator that was killed may have left half a line.
	for lines.Scan() && json.Valid(lines.Bytes()) {
		if err := visit(lines.Bytes()); err != nil {
			return err
		}
	}
	return lines.Err()
}

// CopyLog copies one of the simulator's logs to the run folder, if it holds anything, and counts its lines.
func (d *Dispatcher) CopyLog(log, runDir string, secrets *redact.Redactor) (lines int, err error) {
	var file *os.File
	err = d.eachLine(log, func(line []byte) (err error) {
		if lines++; file == nil {
			if file, err = os.Create(filepath.Join(runDir, log)); err != nil {
				return err
			}
		}
		_, err = file.Write(append(bytes.Clone(secrets.Bytes(line)), '\n'))
		return err
	})
	if file != nil {
		err = cmp.Or(err, file.Close())
	}
	return lines, err
}

// maxAttempts bounds a verdict; the log has them all.
const maxAttempts = 1000

// Attempts lists the hosts that were asked for, once for each feature and target.
// complete is false when there were too many to list.
func (d *Dispatcher) Attempts() (attempts []evidence.EgressEntry, complete bool, err error) {
	attempts, complete = []evidence.EgressEntry{}, true
	seen := map[[3]string]bool{}
	err = d.eachLine(evidence.EgressLog, func(line []byte) error {
		var entry evidence.EgressEntry
		err := json.Unmarshal(line, &entry)
		switch key := [3]string{entry.Feature, entry.Method, entry.Target}; {
		case err != nil || seen[key]:
		case len(attempts) == maxAttempts:
			complete = false
		default:
			seen[key], attempts = true, append(attempts, entry)
		}
		return err
	})
	return attempts, complete, err
}
