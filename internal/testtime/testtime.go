// Package testtime keeps a contributor's loop quick. CI runs every test.
package testtime

import (
	"os"
	"testing"
)

// Slow is for a test that takes seconds. `go test -short` leaves it out.
func Slow(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("too slow for -short")
	}
}

// Long is for a test that repeats what others show, many times or in another setting.
func Long(t testing.TB) {
	t.Helper()
	if os.Getenv("MSP_VERIFY_TEST_LONG") == "" {
		t.Skip("`make test LONG=1` runs this")
	}
}
