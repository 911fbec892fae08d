package tasks

import (
	"context"
	"testing"

	"msp-verify/evidence/receipts"
)

func TestATreeThatTheChainDidNotSeeGetsNoVerdict(t *testing.T) {
	t.Parallel()
	f := proven(t, "")
	_, err := f.WithChain(func(context.Context, string) (string, error) {
		path := f.receipt(receipts.Check{Name: "test", Status: receipts.Pass, Exit: new(0)})
		f.change("src/a.go", "broken")
		return path, nil
	}).RequestVerdict(t.Context(), slug, "")
	wantError(t, err, "", "changed while it was being judged")
}
