package drive

import (
	"bytes"
	"encoding/json"
	"io"
	"sync"
	"time"

	"msp-verify/evidence"
)

// transcript records the raw lines of a stdio session, since the client drops those that are not JSON.
type transcript struct {
	driver *Driver
	mu     sync.Mutex
	lines  []byte
}

func (t *transcript) add(direction string, message []byte) {
	message = bytes.TrimRight(message, "\r\n")
	if direction == "recv" && !json.Valid(message) {
		direction = "recv-raw"
	}
	line := evidence.TranscriptLine{Dir: direction, Msg: t.driver.Secrets.Bytes(message)}
	line.Time, line.Nanos = evidence.Stamp(time.Now())
	if direction == "recv-raw" || !json.Valid(line.Msg) {
		line.Msg = t.driver.encode(string(line.Msg), "")
	}
	encoded := t.driver.encode(line, "")
	t.mu.Lock()
	defer t.mu.Unlock()
	t.lines = append(t.lines, encoded...)
}

func (t *transcript) bytes() []byte {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.lines
}

// sender records what goes to the server. The client writes one message at a time.
type sender struct {
	io.WriteCloser
	transcript *transcript
}

func (s sender) Write(message []byte) (int, error) {
	s.transcript.add("send", message)
	return s.WriteCloser.Write(message)
}

// receiver records what comes from the server, a line at a time, and passes it on.
type receiver struct {
	transcript *transcript
	client     io.Writer
	partial    []byte
}

// maxTranscript keeps a flood of short lines from filling memory, as each grows by its time stamp.
const maxTranscript = 12 << 20

func (r *receiver) Write(p []byte) (int, error) {
	for piece := range bytes.Lines(p) {
		r.partial = append(r.partial, piece...)
		if bytes.HasSuffix(piece, []byte("\n")) {
			r.flush()
		}
	}
	return r.client.Write(p)
}

func (r *receiver) flush() {
	if len(r.transcript.bytes()) > maxTranscript {
		r.transcript.driver.Stop("printed more than the %d MiB that a transcript holds", maxTranscript>>20)
	} else if len(r.partial) > 0 {
		r.transcript.add("recv", r.partial)
	}
	r.partial = r.partial[:0]
}
