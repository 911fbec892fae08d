package web

import (
	"strings"
	"testing"
)

func TestHoldsFindsAWordAcrossBuffers(t *testing.T) {
	for _, before := range []int{0, 128<<10 - 6, 128<<10 - 3, 128 << 10, 300 << 10} {
		for word, want := range map[string]bool{"ORIGIN": true, "ORIGINS": false} {
			if got, err := holds(strings.NewReader(strings.Repeat("x", before)+"ORIGIN"), word); got != want || err != nil {
				t.Errorf("%s after %d bytes: got %v, %v; want %v", word, before, got, err, want)
			}
		}
	}
}
