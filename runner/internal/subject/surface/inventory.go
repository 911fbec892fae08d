package surface

import (
	"cmp"
	"slices"
	"strings"

	"msp-verify/internal/pick"
	"msp-verify/runner/internal/subject"
)

// Operation is an endpoint, with all that search, the CLI and the catalogue say of it.
type Operation struct {
	Endpoint
	Effect Effect `json:"effect"`
	// Listed is its name in the catalogue, and that of its typed tool.
	Listed string `json:"catalogue_name,omitempty"`
	// Public says that the catalogue wants no credential for it.
	Public bool `json:"public,omitempty"`
	// Command is the zero value when the CLI has none for the endpoint.
	Command Command `json:"command,omitzero"`
	// Withheld says that the CLI labels other commands read-only, and not this one.
	Withheld bool `json:"label_withheld,omitempty"`
}

// Name is what findings and coverage call the operation.
func (o Operation) Name() string { return cmp.Or(o.ID, o.Listed, o.Method+" "+o.Path) }

// Brief leaves out the schema, which only serves to derive arguments.
func (o *Operation) Brief() *Operation {
	if o == nil {
		return nil
	}
	brief := *o
	brief.Schema, brief.Command.Flags = nil, nil
	return &brief
}

// Inventory is every endpoint that a subject reveals. It is for one goroutine.
type Inventory struct {
	Operations []*Operation
	// Open says that the subject may rightly use endpoints which it does not reveal, as a standalone server does.
	Open      bool
	bySegment map[string][]*Operation
}

// NewInventory merges the sources, any of which may be empty. The ids of the endpoints that search found win, since the gateway takes those.
func NewInventory(found []Endpoint, commands Commands, catalogue []subject.Endpoint, settled []subject.Settled) *Inventory {
	m := merger{byAddress: map[[2]string][]*Operation{}, ids: map[string]bool{}}
	for _, e := range found {
		m.add(e)
	}
	labelsReads := slices.ContainsFunc(commands, func(c Command) bool { return c.ReadOnly && c.Endpoint.Path != "" })
	for _, c := range commands {
		if c.Endpoint.Method != "" && c.Endpoint.Path != "" {
			o := m.slot(c.Endpoint, c.Endpoint.ID, func(o *Operation) bool { return o.Command.Words == nil })
			o.Command, o.Withheld = c, labelsReads && !c.ReadOnly
		}
	}
	for _, listed := range catalogue {
		if e := (Endpoint{Method: strings.ToUpper(listed.Method), Path: listed.Path}); e.Method != "" && e.Path != "" {
			o := m.slot(e, listed.Name, func(o *Operation) bool { return o.Listed == "" })
			o.Listed, o.Public = listed.Name, listed.NoAuth
		}
	}
	// A tool may send a request that no source lists, and the profile may settle that too.
	for _, s := range settled {
		if !slices.ContainsFunc(m.all, func(o *Operation) bool {
			_, settles := settledEffect([]subject.Settled{s}, o.Endpoint)
			return settles
		}) {
			m.add(Endpoint{Method: s.Method, Path: s.Path})
		}
	}
	for _, o := range m.all {
		effect, _ := settledEffect(settled, o.Endpoint)
		o.Effect = cmp.Or(effect, o.effect())
	}
	return &Inventory{Operations: m.all}
}

type merger struct {
	all       []*Operation
	byAddress map[[2]string][]*Operation
	ids       map[string]bool
}

func (m *merger) add(e Endpoint) *Operation {
	o, address := &Operation{Endpoint: e}, [2]string{e.Method, e.Path}
	m.all, m.byAddress[address], m.ids[e.ID] = append(m.all, o), append(m.byAddress[address], o), true
	return o
}

// slot finds the operation that another source has already named, or adds one. Several may share a method and a path.
func (m *merger) slot(e Endpoint, name string, free func(*Operation) bool) *Operation {
	var first *Operation
	for _, o := range m.byAddress[[2]string{e.Method, e.Path}] {
		if free(o) && name != "" && Spelling(o.ID) == Spelling(name) {
			return o
		}
		if free(o) {
			first = cmp.Or(first, o)
		}
	}
	if first != nil {
		return first
	}
	if m.ids[e.ID] {
		e.ID = "" // the gateway would take it for its namesake
	}
	return m.add(e)
}

var joints = strings.NewReplacer(".", "_", "-", "_", " ", "_")

// Spelling is the same for an endpoint's id, its tool and its command, which differ only in their joints.
func Spelling(name string) string { return strings.ToLower(joints.Replace(name)) }

// With picks the operations that have one of the effects.
func (inv *Inventory) With(effects ...Effect) []*Operation {
	return pick.Only(inv.Operations, func(o *Operation) bool { return slices.Contains(effects, o.Effect) })
}
