package vendorsim

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"msp-verify/evidence"
	"msp-verify/internal/redact"
)

// The most that a line shows of each part of an event, in characters, and how many header names.
const (
	bodyHeadLength = 300
	targetLength   = 2000
	wordLength     = 100
	maxHeaderNames = 100
)

// journal writes the log files. World.mu guards all but secrets.
type journal struct {
	secrets *redact.Redactor
	files   map[string]*os.File
	// err is the first failure to write.
	err error
}

func newJournal(secrets []redact.Secret) *journal {
	return &journal{secrets: redact.NewAnyCase(secrets...), files: map[string]*os.File{}}
}

// openJournal keeps no files when dir is empty.
func openJournal(dir string, secrets []redact.Secret) (*journal, error) {
	j := newJournal(secrets)
	if dir == "" {
		return j, nil
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	for _, name := range []string{RequestLog, AttemptLog} {
		file, err := os.OpenFile(filepath.Join(dir, name), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
		if err != nil {
			return nil, errors.Join(err, j.close())
		}
		j.files[name] = file
	}
	return j, nil
}

// show redacts first: a secret cut in two might no longer be recognised.
func (j *journal) show(text string, length int) string {
	return fmt.Sprintf("%.*s", length, j.secrets.String(text))
}

func (j *journal) describe(at label, request Request) evidence.VendorRequest {
	names := []string{}
	for name := range request.Header {
		names = append(names, j.show(strings.ToLower(name), wordLength))
	}
	slices.Sort(names)
	return evidence.VendorRequest{
		Feature:     at.feature,
		Step:        at.step,
		Method:      j.show(request.Method, wordLength),
		Path:        j.show(request.Target, targetLength),
		HeaderNames: names[:min(len(names), maxHeaderNames)],
		AuthScheme:  j.show(request.AuthScheme, wordLength),
		BodyBytes:   request.BodyBytes,
		BodyHead:    j.show(string(request.Body), bodyHeadLength),
		Status:      request.Status,
	}
}

func (j *journal) attempt(payer *account, at label, a Attempt) (hadRoom bool) {
	entry := evidence.EgressEntry{Feature: at.feature, Step: at.step, Method: j.show(a.Method, wordLength), Target: j.show(a.Target, targetLength)}
	entry.Time, entry.Nanos = evidence.Stamp(a.Time)
	return j.write(payer, AttemptLog, entry)
}

func (j *journal) write(payer *account, name string, line any) (hadRoom bool) {
	file := j.files[name]
	if file == nil {
		return true
	}
	if payer.written >= maxJournalBytes {
		return false
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(line)
	if err == nil {
		_, err = file.Write(text.Bytes())
	}
	payer.written += text.Len()
	j.fail(err)
	return true
}

func (j *journal) fail(err error) {
	if err != nil {
		j.err = cmp.Or(j.err, fmt.Errorf("the simulator's log is incomplete: %w", err))
	}
}

func (j *journal) close() error {
	for _, file := range j.files {
		j.fail(file.Close())
	}
	clear(j.files)
	return j.err
}
