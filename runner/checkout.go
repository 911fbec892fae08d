package runner

import (
	"context"

	"msp-verify/runner/internal/subject/checkout"
)

// ErrNoCheckout says that no folder from the start upward is an msp-skills checkout.
var ErrNoCheckout = checkout.ErrNoCheckout

// Checkout is an msp-skills tree.
type Checkout struct{ tree *checkout.Checkout }

// OpenCheckout opens the checkout that holds dir.
func OpenCheckout(dir string) (*Checkout, error) {
	tree, err := checkout.Find(dir)
	if err != nil {
		return nil, err
	}
	return &Checkout{tree}, nil
}

// Root is the checkout's absolute path.
func (c *Checkout) Root() string { return c.tree.Root }

// Slugs lists the connectors, sorted.
func (c *Checkout) Slugs() []string { return c.tree.Slugs() }

// Head names the commit as a verdict does.
func (c *Checkout) Head(ctx context.Context) string { return checkout.Head(ctx, c.tree.Root) }

// ChangedSince lists the connectors that anything since ref touches, committed or not.
func (c *Checkout) ChangedSince(ctx context.Context, ref string) ([]string, error) {
	return c.tree.ChangedSince(ctx, ref)
}

// Edited lists the connectors whose tracked files differ from the commit. Where git cannot tell, any may.
func (c *Checkout) Edited(ctx context.Context) []string {
	edited, err := c.tree.Edited(ctx)
	if err != nil {
		return c.Slugs()
	}
	return edited
}
