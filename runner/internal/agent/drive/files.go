package drive

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"msp-verify/internal/term"
	"msp-verify/runner/internal/limit"
	"msp-verify/runner/internal/observation"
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

// ends keeps both ends of a long output, so that an observation fits in a message.
func (d *Driver) ends(output []byte) string {
	const half = 64 << 10
	if output = d.Secrets.Bytes(output); len(output) <= 2*half {
		return string(output)
	}
	return string(output[:half]) + "\n...\n" + string(output[len(output)-half:])
}

// scan notes the secrets in what the subject printed, which the evidence file will show redacted.
func (d *Driver) scan(file string, output []byte) {
	for _, match := range d.Secrets.Find(output) {
		d.leaked(observation.Leak{File: file, Secret: match.Name, Encoding: match.Encoding})
	}
	d.exposed(file, "", d.decoyValues.Find(output))
}

// maxLeaks keeps a result within one message.
const maxLeaks = 2000

func (d *Driver) leaked(leak observation.Leak) {
	d.Observe(func(p *observation.Probe) {
		// Many servers may print one secret; a secret of another name still gets in.
		full := len(p.Leaks) >= maxLeaks
		if !slices.ContainsFunc(p.Leaks, func(l observation.Leak) bool {
			return l == leak || full && l.Secret == leak.Secret && l.Private == leak.Private
		}) {
			p.Leaks = append(p.Leaks, leak)
		}
	})
}
