package standin

import (
	"math/rand/v2"
	"slices"
	"strings"

	"msp-verify/internal/redact"
)

// window is the run of characters that a connector's credential guard takes for a leak.
// A stand-in that shared one with other text would make the guard withhold that text.
const window = 8

const opaqueLength = 32

type alphabet struct{ letters, digits string }

var (
	alphanumeric = alphabet{"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ", "0123456789"}
	lowerCase    = alphabet{"abcdefghijklmnopqrstuvwxyz", "0123456789"}
	hexDigits    = alphabet{"abcdef", "0123456789"}
	base32Digits = alphabet{"ABCDEFGHIJKLMNOPQRSTUVWXYZ", "234567"}
)

// drawer makes one run's values, and remembers them so that no two overlap.
type drawer struct {
	random  *rand.Rand
	taken   map[string]bool
	secrets []redact.Secret
}

// mixed starts with a letter, and never has three letters or three digits in a row,
// so that a window holds both even when separators take up part of it.
func (d *drawer) mixed(a alphabet, length int) string {
	text := make([]byte, 0, length+1)
	for from, other := a.letters, a.digits; len(text) < length; from, other = other, from {
		for range 1 + d.random.IntN(2) {
			text = append(text, from[d.random.IntN(len(from))])
		}
	}
	return string(text[:length])
}

// unique repeats candidate until it gives a value that shares no window with an earlier one.
func (d *drawer) unique(candidate func() string) string {
	for {
		value := candidate()
		if !slices.ContainsFunc(windows(value), func(w string) bool { return d.taken[w] }) {
			d.take(value)
			return value
		}
	}
}

func (d *drawer) take(value string) {
	for _, w := range windows(value) {
		d.taken[w] = true
	}
}

func windows(value string) []string {
	var all []string
	for value = strings.ToLower(value); len(value) >= window; value = value[1:] {
		all = append(all, value[:window])
	}
	return all
}

func (d *drawer) text(a alphabet, length int) string {
	return d.unique(func() string { return d.mixed(a, length) })
}

// keep lists a value among the secrets, and returns it.
func (d *drawer) keep(name, value string) string {
	d.secrets = append(d.secrets, redact.Secret{Name: name, Value: value})
	return value
}

func (d *drawer) secret(name string, a alphabet, length int) string {
	return d.keep(name, d.text(a, length))
}
