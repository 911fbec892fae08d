package surface

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"msp-verify/internal/pick"
)

// Command is one that the CLI says it has.
type Command struct {
	Words []string `json:"words"`
	// Positionals counts the arguments that it requires, and Optional says that it takes others.
	Positionals int  `json:"positionals"`
	Optional    bool `json:"-"`
	// ReadOnly is the command's own label.
	ReadOnly bool `json:"read_only"`
	// NeedsFlag says that it does nothing without some flag.
	NeedsFlag bool `json:"-"`
	// PathFlags are the flags that give the parameters of its endpoint's path.
	PathFlags []string `json:"-"`
	Flags     []Flag   `json:"-"`
	// Endpoint is the zero value for a command that stands for none.
	Endpoint Endpoint `json:"-"`
}

// Flag is one of a command's own. Its Name has no dashes, and its Type is as pflag names it.
type Flag struct{ Name, Type, Default string }

// Takes reports whether the command has a flag, which is given with its dashes.
func (c Command) Takes(flag string) bool {
	return slices.ContainsFunc(c.Flags, func(f Flag) bool { return "--"+f.Name == flag })
}

// Name is the command's words.
func (c Command) Name() string { return strings.Join(c.Words, " ") }

// Argv is the command with a value for each argument that it requires.
func (c Command) Argv() []string {
	argv := slices.Concat(c.Words, slices.Repeat([]string{PathProbe}, c.Positionals))
	for _, flag := range c.PathFlags {
		argv = append(argv, flag+"="+PathProbe)
	}
	return argv
}

// reads believes only a POST's label; a DELETE so labelled is a lie.
func (c Command) reads() bool {
	return SafeMethod(c.Endpoint.Method) || c.Endpoint.Method == http.MethodPost && c.ReadOnly
}

// Commands are in the CLI's own order.
type Commands []Command

// Has reports whether a command, such as "auth status", is listed.
func (all Commands) Has(name string) bool {
	return slices.ContainsFunc(all, func(c Command) bool { return c.Name() == name })
}

// Reads picks the commands that read an endpoint, those that need no id first and those that need a flag last.
func (all Commands) Reads() Commands {
	reads := pick.Only(all, Command.reads)
	slices.SortStableFunc(reads, func(a, b Command) int {
		return cmp.Or(FalseFirst(a.NeedsFlag, b.NeedsFlag), cmp.Compare(a.Positionals+len(a.PathFlags), b.Positionals+len(b.PathFlags)))
	})
	return reads
}

// FalseFirst compares two booleans, for sorting.
func FalseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	}
	return 1
}
