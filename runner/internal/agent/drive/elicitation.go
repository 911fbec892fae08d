package drive

import (
	"slices"

	"msp-verify/internal/apispec"
	"msp-verify/internal/pick"
	"msp-verify/runner/internal/subject/surface"
)

// fillIn ticks every box whatever its default, since that is how a form asks whether to go ahead.
func fillIn(field *apispec.Schema) any {
	switch {
	case field == nil:
		return surface.TextProbe
	case field.Kind() == apispec.Boolean:
		return true
	case field.Default != nil:
		return field.Default
	case field.Kind() == apispec.Array:
		return pickSome(field)
	case len(choices(field)) > 0:
		return choices(field)[0]
	case field.Kind() == apispec.Integer || field.Kind() == apispec.Number:
		return field.Nearest(1)
	}
	return field.Text(1, surface.TextProbe)
}

func pickSome(list *apispec.Schema) []any {
	if list.Items == nil {
		return []any{}
	}
	return append([]any{}, pick.First(choices(list.Items), max(1, list.MinItems))...)
}

// choices are an enum's values, or those of a list of constants with titles.
func choices(field *apispec.Schema) []any {
	all := slices.Clone(field.Enum)
	for _, option := range slices.Concat([]*apispec.Schema{field}, field.OneOf, field.AnyOf) {
		if option != nil && option.Const != nil {
			all = append(all, option.Const)
		}
	}
	return all
}
