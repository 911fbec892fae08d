package drive

import (
	"bytes"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"msp-verify/internal/term"
	"msp-verify/runner/internal/limit"
	"msp-verify/runner/internal/wire"
)

// Keep stores an evidence file, redacted. Files stay in memory, out of the connector's reach, until it is dead.
func (d *Driver) Keep(name string, data []byte) {
	data = d.Secrets.Bytes(data)
	d.mu.Lock()
	defer d.mu.Unlock()
	d.fileBytes += len(data) - len(d.files[name])
	if len(data) > limit.EvidenceFile || d.fileBytes > limit.Evidence {
		d.Stop("produced more than the %d MiB of evidence that a file, or the %d MiB that a feature, may hold", limit.EvidenceFile>>20, limit.Evidence>>20)
		return
	}
	d.files[name] = data
}

// KeepJSON is Keep for a value.
func (d *Driver) KeepJSON(name string, v any) { d.Keep(name, d.encode(v, "  ")) }

func (d *Driver) encode(v any, indent string) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	d.Must("encode a record", encoder.Encode(v))
	return out.Bytes()
}

// Files returns what was kept, by name.
func (d *Driver) Files() map[string][]byte {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.files
}

// Head is the start of a text. It redacts first, since a secret cut in two might not be recognised.
func (d *Driver) Head(text string, length int) string {
	return term.Head(d.Secrets.String(text), length)
}

// Excerpt is the start of a text as one short line, for a reason.
func (d *Driver) Excerpt(text string) string {
	return d.Head(strings.Join(strings.Fields(text), " "), 200)
}

// scan notes the secrets in what a connector printed, which the evidence file will show redacted.
func (d *Driver) scan(file string, output []byte) {
	matches := d.Secrets.Find(output)
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, match := range matches {
		leak := wire.Leak{File: path.Join(d.folder, file), Secret: match.Name, Encoding: match.Encoding}
		if !slices.Contains(d.leaks, leak) {
			d.leaks = append(d.leaks, leak)
		}
	}
}

// Leaks lists the secrets that this feature's processes have printed so far.
func (d *Driver) Leaks() []wire.Leak {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Clone(d.leaks)
}
