// Package timeline reads what a feature recorded in its run folder as one list
// of events. It follows no link out of the folder and bounds what it reads.
package timeline

import (
	"bufio"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"time"

	"msp-verify/evidence"
	"msp-verify/internal/term"
)

// The kinds of event.
const (
	Command  = "command"
	Sent     = "sent"
	Received = "received"
	Vendor   = "vendor"
	Egress   = "egress"
	// Call is a tool call with its answer.
	Call = "call"
	// File is any other record, shown as it is.
	File = "file"
)

// Event is one thing that happened. Its text is the connector's and is not escaped.
type Event struct {
	// Time is zero for a record that has none.
	Time              time.Time
	Kind, Title, Body string
	// File is relative to the run folder.
	File string
}

const (
	fileLimit = 16 << 20
	// maxEvents and bodyLimit bound the memory of one feature's list.
	maxEvents = 4000
	bodyLimit = 4000
)

// Run is an open run folder.
type Run struct {
	root *os.Root
	// traffic is the vendor's and the proxy's logs, by feature.
	traffic map[string]*list
	// lastRecord is the one that an exhibit was last taken from, as the next often is.
	lastRecord struct {
		name   string
		faults []fault
		calls  []evidence.ToolCall
	}
}

// list counts the events that it has no room for.
type list struct {
	events  []Event
	dropped int
}

func (l *list) add(e Event) {
	if len(l.events) >= maxEvents {
		l.dropped++
		return
	}
	e.Title, e.Body = term.Cut(e.Title, 300), term.Cut(e.Body, bodyLimit)
	l.events = append(l.events, e)
}

// Open opens a run folder. Close it when done.
func Open(dir string) (*Run, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	r := &Run{root: root, traffic: map[string]*list{}}
	r.readTraffic()
	return r, nil
}

// Close releases the folder.
func (r *Run) Close() error { return r.root.Close() }

// Events returns the feature's events in time order, then those with no time,
// and the number that it had to drop. cited names files or folders to read
// first, wherever they are in the run folder.
func (r *Run) Events(feature evidence.Feature, cited []string) (events []Event, dropped int) {
	var own list
	read := map[string]bool{evidence.VendorLog: true, evidence.EgressLog: true}
	for _, start := range append(slices.Clone(cited), feature.Folder()) {
		_ = fs.WalkDir(r.root.FS(), path.Clean(start), func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && !read[name] {
				read[name] = true
				r.readFile(name, &own)
			}
			return nil // a feature that did not run has no folder
		})
	}
	if traffic := r.traffic[feature.ID]; traffic != nil {
		own.events, own.dropped = append(own.events, traffic.events...), own.dropped+traffic.dropped
	}
	slices.SortStableFunc(own.events, func(a, b Event) int {
		if a.Time.IsZero() != b.Time.IsZero() {
			return b.Time.Compare(a.Time)
		}
		return a.Time.Compare(b.Time)
	})
	return own.events, own.dropped
}

// OpenRegular opens a file in root, unless it is a link, a pipe or a device.
func OpenRegular(root *os.Root, name string) (*os.File, error) {
	info, err := root.Lstat(name)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", name)
	}
	return root.Open(name)
}

// eachLine reports an error for a file that it could not read to the end.
func (r *Run) eachLine(name string, visit func([]byte)) error {
	file, err := OpenRegular(r.root, name)
	if err != nil {
		return err
	}
	defer file.Close()
	limited := &io.LimitedReader{R: file, N: fileLimit}
	lines := bufio.NewScanner(limited)
	lines.Buffer(nil, 2*fileLimit)
	for lines.Scan() {
		if len(lines.Bytes()) > 0 {
			visit(lines.Bytes())
		}
	}
	if limited.N == 0 {
		return fmt.Errorf("only the first %d MiB were read", fileLimit>>20)
	}
	return lines.Err()
}
