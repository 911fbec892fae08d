package surface

import (
	"cmp"
	"slices"
	"strings"

	"msp-verify/runner/internal/subject"
)

// Operation is an endpoint, with all that search, agent-context and the catalogue say of it.
type Operation struct {
	Endpoint
	Effect Effect `json:"effect"`
	// Listed is its name in the catalogue, and that of its typed tool.
	Listed string `json:"catalogue_name,omitempty"`
	// Public says that the catalogue wants no credential for it.
	Public bool `json:"public,omitempty"`
	// Command is the zero value when agent-context does not name the endpoint.
	Command Usage `json:"command,omitzero"`
}

// Name names the operation in a reason.
func (o Operation) Name() string { return cmp.Or(o.ID, o.Listed, o.Method+" "+o.Path) }

// Usage is a command of the CLI.
type Usage struct {
	Words       []string `json:"words"`
	Positionals int      `json:"positionals"`
	// ReadOnly is the command's own label.
	ReadOnly bool `json:"read_only"`

	endpoint Endpoint
}

// Inventory is every endpoint that a connector reveals.
type Inventory struct {
	Operations []*Operation
	commands   []Usage
}

func usages(parent []string, nodes []typedCommand) []Usage {
	var all []Usage
	for _, n := range nodes {
		words := append(slices.Clone(parent), n.Name)
		all = append(all, Usage{
			Words: words, Positionals: positionals(n.Use), ReadOnly: n.Annotations["mcp:read-only"] == "true",
			endpoint: Endpoint{ID: n.Annotations["pp:endpoint"], Method: strings.ToUpper(n.Annotations["pp:method"]), Path: n.Annotations["pp:path"]},
		})
		all = append(all, usages(words, n.Subcommands)...)
	}
	return all
}

// positionals counts those that are required. Failing any it counts an optional one, which "tail [resource]" needs all the same.
func positionals(use string) int {
	return cmp.Or(strings.Count(use, "<"), min(1, strings.Count(strings.ReplaceAll(use, "[flags]", ""), "[")))
}

// NewInventory merges the three sources, any of which may be empty. Search's ids win, since the gateway takes those.
func NewInventory(found []Endpoint, agentContext string, catalogue []subject.Endpoint) Inventory {
	var tree struct{ Commands []typedCommand }
	DecodeJSON(agentContext, &tree)
	inv := Inventory{commands: usages(nil, tree.Commands)}
	for _, e := range found {
		inv.Operations = append(inv.Operations, &Operation{Endpoint: e})
	}
	labelsReads := false
	for _, c := range inv.commands {
		if c.endpoint.Method != "" && c.endpoint.Path != "" {
			o := inv.slot(c.endpoint, c.endpoint.ID, func(o *Operation) bool { return o.Command.Words == nil })
			o.Command, labelsReads = c, labelsReads || c.ReadOnly
		}
	}
	for _, listed := range catalogue {
		if e := (Endpoint{Method: strings.ToUpper(listed.Method), Path: listed.Path}); e.Method != "" && e.Path != "" {
			o := inv.slot(e, listed.Name, func(o *Operation) bool { return o.Listed == "" })
			o.Listed, o.Public = listed.Name, listed.NoAuth
		}
	}
	for _, o := range inv.Operations {
		o.Effect = o.effect(labelsReads)
	}
	return inv
}

// slot finds the operation that another source has already named, or adds one. Several may share a method and a path.
func (inv *Inventory) slot(e Endpoint, name string, free func(*Operation) bool) *Operation {
	var first *Operation
	for _, o := range inv.Operations {
		if o.Method == e.Method && o.Path == e.Path && free(o) {
			if sameName(o.ID, name) {
				return o
			}
			first = cmp.Or(first, o)
		}
	}
	if first == nil {
		if slices.ContainsFunc(inv.Operations, func(o *Operation) bool { return o.ID == e.ID }) {
			e.ID = "" // the gateway would take it for its namesake
		}
		first = &Operation{Endpoint: e}
		inv.Operations = append(inv.Operations, first)
	}
	return first
}

var joints = strings.NewReplacer(".", "_", "-", "_", " ", "_")

// sameName holds for an endpoint's id, its tool and its command, which differ only in their joints.
func sameName(a, b string) bool {
	return a != "" && len(a) == len(b) && strings.EqualFold(joints.Replace(a), joints.Replace(b))
}

// With picks the operations that have one of the effects.
func (inv Inventory) With(effects ...Effect) []*Operation {
	return slices.DeleteFunc(slices.Clone(inv.Operations), func(o *Operation) bool { return !slices.Contains(effects, o.Effect) })
}

// Behind is the operation that a typed or mirror tool stands for, or nil.
func (inv Inventory) Behind(tool Tool) *Operation {
	for _, name := range []func(*Operation) string{
		func(o *Operation) string { return o.Listed },
		func(o *Operation) string { return o.ID },
		func(o *Operation) string { return strings.Join(o.Command.Words, " ") },
	} {
		if i := slices.IndexFunc(inv.Operations, func(o *Operation) bool { return sameName(name(o), tool.Name) }); i >= 0 {
			return inv.Operations[i]
		}
	}
	return nil
}

// ToolArguments fills what a typed or mirror tool requires, and leaves confirm out.
func (inv Inventory) ToolArguments(tool Tool) Arguments {
	arguments := tool.Schema.Placeholders()
	delete(arguments, "confirm")
	if arguments[wholeBody] == textProbe {
		arguments[wholeBody] = "{}"
	}
	if o := inv.Behind(tool); o != nil {
		for _, name := range pathName.FindAllStringSubmatch(o.Path, -1) {
			if _, set := arguments[name[1]]; !set && tool.Takes(name[1]) {
				arguments[name[1]] = tool.Schema.Properties[name[1]].placeholder()
			}
		}
	}
	for _, c := range inv.commands {
		if c.Positionals > 0 && tool.Takes(MirrorArguments) && sameName(strings.Join(c.Words, " "), tool.Name) {
			arguments[MirrorArguments] = c.after(len(c.Words))
		}
	}
	return arguments
}

// MirrorArguments is the argument whose words a mirror tool appends to its command.
const MirrorArguments = "args"

// wholeBody is the argument that holds a body as JSON text, where the generator could not list its fields.
const wholeBody = "body_json"

// ProbeFile is the file that a derived argument names, should a tool take it for one.
const ProbeFile = textProbe

// Below returns the arguments that lead from the mirror of a command group to the operation, or nil if it is not in that group.
// Such a tool passes on any argument as a flag, declared or not.
func (o Operation) Below(tool Tool, catalogue []subject.Endpoint) Arguments {
	for n := 1; n < len(o.Command.Words); n++ {
		if sameName(strings.Join(o.Command.Words[:n], " "), tool.Name) {
			flags, _ := o.Arguments(catalogue)["params"].(Arguments)
			for _, name := range pathName.FindAllStringSubmatch(o.Path, -1) {
				delete(flags, name[1])
			}
			return flags.With(MirrorArguments, o.Command.after(n))
		}
	}
	return nil
}

func (u Usage) after(words int) string {
	return strings.Join(slices.Concat(u.Words[words:], slices.Repeat([]string{pathProbe}, u.Positionals)), " ")
}
