package surface

import (
	"net/url"
	"slices"
	"strings"

	"msp-verify/internal/apispec"
	"msp-verify/internal/payload"
	"msp-verify/vendorsim"
)

// Learn is for a tool that stands for no known endpoint. From a call of the form, it finds the request that got most of
// the values, and gives the form that has those slots in their places. It reports whether any value got into a request.
func (f Form) Learn(values Values, requests []vendorsim.Request) (best Form, found bool) {
	for _, r := range requests {
		if learnt := f.learnFrom(values, r); !r.Login && len(learnt.Slots) > len(best.Slots) {
			best = learnt
		}
	}
	return best, len(best.Slots) > 0
}

func (f Form) learnFrom(values Values, r vendorsim.Request) Form {
	learnt, sent, template := Form{Route: f.Call(values)}, TakeApart(r, Endpoint{}), apispec.Segments(r.Target)
	for _, slot := range f.Slots {
		leaves := payload.Of(slot.Name, values[slot.Name])
		if len(leaves) != 1 {
			continue
		}
		// A short value could be there by chance, so it must have its name too.
		value := Given{Leaf: leaves[0]}
		slot.Field = apispec.Field{}
		for _, in := range []apispec.Location{apispec.InQuery, apispec.InBody} {
			if i := slices.IndexFunc(sent.Parts[in], func(l payload.Leaf) bool { return value.isIn(l.Text) && (value.Distinct() || value.isNamed(l.Key)) }); i >= 0 {
				slot.Field.Param = apispec.Param{Name: sent.Parts[in][i].Key, In: in}
			}
		}
		if i := slices.IndexFunc(template, func(segment string) bool {
			text, _ := url.PathUnescape(segment) // the simulator has refused any other
			return value.Distinct() && value.isIn(text)
		}); i >= 0 {
			slot.Field.Param, slot.Required, template[i] = apispec.Param{Name: slot.Name, In: apispec.InPath}, true, "{"+slot.Name+"}"
		}
		if slot.Field.In != "" {
			learnt.Slots = append(learnt.Slots, slot)
			delete(learnt.Route.Arguments, slot.Name)
		}
	}
	learnt.Route.Given, learnt.Route.Learnt = nil, true
	learnt.Route.Operation = &Operation{Endpoint: Endpoint{ID: f.Route.Tool, Method: r.Method, Path: "/" + strings.Join(template, "/")}}
	return learnt
}
