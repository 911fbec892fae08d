// Package redact finds and removes known secrets, plain or encoded, whole or in part.
package redact

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"regexp"
	"slices"
	"strings"
)

// Mask stands where a secret stood.
const Mask = "<redacted>"

// window is the shortest piece of a secret that counts. It is long enough never
// to occur by chance, and leaves alone the last four characters that tools show.
const window = 12

// Secret is a value to look for. Value should be random throughout: give the
// random part of a key or JWT, not the header that all of them share.
type Secret struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Match is one place where a secret shows.
type Match struct {
	Name string `json:"name"`
	// Encoding is plain, url, json, hex or base64.
	Encoding string `json:"encoding"`
	Start    int    `json:"start"`
	End      int    `json:"end"`
}

// Redactor is safe for concurrent use. A nil Redactor finds nothing.
type Redactor struct {
	pieces map[[window]byte]*form
	// maybe spares most positions the map look-up.
	maybe [1 << 16]bool
	// short secrets, such as one-time codes, count only as whole words.
	short []Secret
}

// New indexes the secrets in all their encodings.
func New(secrets ...Secret) *Redactor {
	r := &Redactor{pieces: map[[window]byte]*form{}}
	for _, secret := range secrets {
		if secret.Value == "" {
			continue
		}
		if len(secret.Value) < window {
			r.short = append(r.short, secret)
			continue
		}
		for _, f := range forms(secret) {
			for i := 0; i+window <= len(f.text); i++ {
				piece := [window]byte([]byte(f.text[i : i+window]))
				if r.pieces[piece] == nil {
					r.pieces[piece], r.maybe[bucket(piece[:])] = f, true
				}
			}
		}
	}
	return r
}

// NewAnyCase also knows each secret in lower and in upper case, since host and header names lose theirs on the way.
func NewAnyCase(secrets ...Secret) *Redactor {
	spellings := slices.Clone(secrets)
	for _, secret := range secrets {
		spellings = append(spellings, Secret{secret.Name, strings.ToLower(secret.Value)}, Secret{secret.Name, strings.ToUpper(secret.Value)})
	}
	return New(spellings...)
}

func bucket(piece []byte) uint16 {
	return uint16(binary.LittleEndian.Uint64(piece) * 0x9e3779b97f4a7c15 >> 48)
}

// Find lists the places in data where a secret shows, in order.
func (r *Redactor) Find(data []byte) []Match {
	if r == nil {
		return nil
	}
	var matches []Match
	for i := 0; i < len(data); i++ {
		f := r.at(data, i)
		if f == nil {
			continue
		}
		last := i
		for r.at(data, last+1) != nil {
			last++
		}
		if last+window-i >= f.shortestRun {
			matches = append(matches, Match{f.name, f.encoding, i, last + window})
		}
		i = last
	}
	for _, secret := range r.short {
		matches = append(matches, wholeWords(data, secret)...)
	}
	slices.SortFunc(matches, func(a, b Match) int { return cmp.Compare(a.Start, b.Start) })
	return matches
}

func (r *Redactor) at(data []byte, i int) *form {
	if i+window > len(data) || !r.maybe[bucket(data[i:])] {
		return nil
	}
	return r.pieces[[window]byte(data[i:])]
}

// Bytes returns data with Mask in place of every match.
func (r *Redactor) Bytes(data []byte) []byte {
	matches := r.Find(data)
	if len(matches) == 0 {
		return data
	}
	var out []byte
	done := 0
	for _, m := range matches {
		if m.Start >= done {
			out = append(trimOpenEscape(append(out, data[done:m.Start]...)), Mask...)
		}
		done = max(done, m.End)
	}
	return append(out, data[done:]...)
}

// String is Bytes for a string.
func (r *Redactor) String(s string) string { return string(r.Bytes([]byte(s))) }

// openEscape is the start of a JSON escape at the end of a text.
var openEscape = regexp.MustCompile(`\\(u[0-9a-fA-F]{0,3})?$`)

// trimOpenEscape keeps JSON valid when a match begins inside an escape such as \n or \u00e9.
func trimOpenEscape(out []byte) []byte {
	start := len(out) - len(openEscape.Find(out[max(0, len(out)-len(`\u000`)):]))
	if start == len(out) || endsInOpenSlash(out[:start]) {
		return out
	}
	return out[:start]
}

func endsInOpenSlash(text []byte) bool {
	return (len(text)-len(bytes.TrimRight(text, `\`)))%2 == 1
}
