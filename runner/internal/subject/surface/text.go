package surface

import (
	"encoding/json"
	"maps"
	"slices"

	"msp-verify/internal/apispec"
)

// Description is the tool's own with an empty name, and else that of an argument.
func (t Tool) Description(argument string) string {
	var tool struct {
		Description string
		InputSchema struct {
			Properties map[string]struct{ Description string }
		}
	}
	_ = json.Unmarshal(t.Raw, &tool) // what is malformed describes nothing
	if argument == "" {
		return tool.Description
	}
	return tool.InputSchema.Properties[argument].Description
}

// Shapes has a whole value for each of the tool's arguments, whether or not the form places it.
func (f Form) Shapes(tool Tool) Values {
	if f.Within != "" {
		return f.Values()
	}
	var own Form
	for _, name := range slices.Sorted(maps.Keys(tool.Schema.Properties)) {
		own.Slots = append(own.Slots, Slot{Name: name, Takes: tool.Schema.Properties[name], Field: apispec.Field{Param: apispec.Param{In: apispec.InBody}}})
	}
	shapes := own.Values()
	for name, placed := range f.Values() {
		if _, isText := shapes[name].(string); !isText {
			shapes[name] = placed
		}
	}
	return shapes
}

// Retext copies a value with each of its texts changed, and counts them. Keys stay as they are.
func Retext(value any, change func(string) string) (changed any, texts int) {
	each := func(part any) any {
		part, n := Retext(part, change)
		texts += n
		return part
	}
	switch value := value.(type) {
	case string:
		return change(value), 1
	case Arguments:
		object, texts := Retext(map[string]any(value), change)
		return Arguments(object.(map[string]any)), texts
	case map[string]any:
		object := map[string]any{}
		for key, part := range value {
			object[key] = each(part)
		}
		return object, texts
	case []any:
		list := []any{}
		for _, part := range value {
			list = append(list, each(part))
		}
		return list, texts
	}
	return value, 0
}
