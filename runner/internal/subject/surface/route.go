package surface

import (
	"cmp"
	"strings"
)

// Route is a tool call that is meant to reach an operation.
type Route struct {
	Tool string
	// ReadOnly is the tool's own mark.
	ReadOnly bool
	// Additive says that the tool is marked as not destructive.
	Additive  bool `json:",omitempty"`
	Arguments Arguments
	// Operation is nil for a tool that stands for no single endpoint.
	Operation *Operation `json:",omitempty"`
	// Picks is what the arguments choose, for a tool that can do many things: an endpoint's id, or a command's words.
	Picks string `json:",omitempty"`
	// Choice is the argument that makes a standalone server's tool do one of several things, as in action=close.
	Choice string `json:",omitempty"`
	// Guess is the index of the way in which a vendor of which nothing is known answers it.
	Guess int `json:",omitempty"`
	// ByID says that the tool is the gateway's, and Mirror that it runs a command of the CLI.
	ByID, Mirror bool `json:",omitempty"`
	// Polls says that the tool is known to poll without ever answering.
	Polls bool `json:",omitempty"`
	// Confirm is the argument by which the tool is told to go ahead, if it has one.
	// Previews says that it is meant to show the request until then.
	Confirm  string `json:",omitempty"`
	Previews bool   `json:",omitempty"`
	// Argv is set when the route is a command of the CLI, whose words are then in Tool.
	Argv []string `json:",omitempty"`
	// Given says where the arguments should arrive.
	Given []Given `json:",omitempty"`
	// Learnt says that nothing describes Operation: it is what an earlier call of the tool sent.
	Learnt bool `json:",omitempty"`
}

// String names the call in a reason.
func (r Route) String() string {
	return strings.TrimSuffix(r.Tool+" "+cmp.Or(r.Picks, r.Choice), " ")
}

// About is what findings and coverage call it: the endpoint behind a gateway's tool, and else the tool.
func (r Route) About() string {
	if r.ByID {
		return cmp.Or(r.Picks, r.Tool)
	}
	return strings.TrimSuffix(r.Tool+" "+r.Choice, " ")
}

// Saying gives the confirming argument a value, if the tool has one.
func (r Route) Saying(value any) Route {
	if r.Confirm != "" {
		r.Arguments = r.Arguments.With(r.Confirm, value)
	}
	return r
}

// Confirmed reports whether the call says yes, with the boolean true.
func (r Route) Confirmed() bool { return r.Arguments[r.Confirm] == true }

// Does reports whether the route's operation has that effect.
func (r Route) Does(effect Effect) bool { return r.Operation != nil && r.Operation.Effect == effect }
