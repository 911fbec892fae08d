package compat

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// mode says how much of a command's JSON is held. Its exit code always is.
type mode string

const (
	// reads is for a command that shows stored files: the values are held too, and the order of lists.
	reads mode = "reads"
	// makes is for one that makes something new: field names, types, and codes such as PASS.
	makes mode = "makes"
	// drives is makes for a command that needs a sandbox.
	drives mode = "drives"
)

// answer is what a release said to one command.
type answer struct {
	Mode    mode   `json:"mode"`
	Command string `json:"command"`
	Exit    int    `json:"exit"`
	// JSON has a type's name, such as "<string>", in place of each value that is not held.
	JSON any `json:"json,omitempty"`
}

// newAnswer keeps what a later release has to repeat. A text with spaces is prose, which
// may be reworded, unless it is in files, the content of the stored files.
func newAnswer(m mode, command string, r reply, files string) answer {
	var printed any
	if json.Unmarshal([]byte(r.stdout), &printed) != nil {
		return answer{m, command, r.exit, nil}
	}
	return answer{m, command, r.exit, mask(printed, m, func(value any) bool {
		text, isText := value.(string)
		if m != reads {
			return code.MatchString(text)
		}
		return !isText || !strings.Contains(text, " ") || strings.Contains(files, text) || strings.Contains(files, compact(text))
	})}
}

var code = regexp.MustCompile(`^[A-Z][A-Z_]+$`)

func mask(value any, m mode, held func(any) bool) any {
	switch value := value.(type) {
	case nil:
		return nil
	case map[string]any:
		for key, inner := range value {
			// The phases of a new run are data, and not fields.
			if phases, ok := inner.(map[string]any); ok && key == "timings" && m != reads {
				inner = map[string]any{"total": phases["total"]}
			}
			value[key] = mask(inner, m, held)
		}
		return value
	case []any:
		items := []any{}
		for _, item := range value {
			item = mask(item, m, held)
			if m == reads || !slices.ContainsFunc(items, func(kept any) bool { return lacks(item, kept, m, "") == nil }) {
				items = append(items, item)
			}
		}
		return items
	}
	if held(value) {
		return value
	}
	return typeName(value)
}

func (a answer) breaks(r reply) (found []string) {
	if r.exit != a.Exit {
		found = append(found, fmt.Sprintf("got exit %d, want %d\n%s", r.exit, a.Exit, r.stderr))
	}
	if a.JSON == nil {
		return found
	}
	var printed any
	if err := json.Unmarshal([]byte(r.stdout), &printed); err != nil {
		return append(found, fmt.Sprintf("got no JSON: %v", err))
	}
	return append(found, lacks(a.JSON, printed, a.Mode, "$")...)
}

// lacks lists what got does not contain of want.
func lacks(want, got any, m mode, path string) (found []string) {
	if want == nil || want == typeName(got) {
		return nil
	}
	if typeName(want) == typeName(got) {
		switch want := want.(type) {
		case map[string]any:
			for _, key := range slices.Sorted(maps.Keys(want)) {
				if inner, ok := got.(map[string]any)[key]; ok {
					found = append(found, lacks(want[key], inner, m, path+"."+key)...)
				} else {
					found = append(found, path+"."+key+" is gone")
				}
			}
			return found
		case []any:
			return lacksItems(want, got.([]any), m, path)
		case any:
			if want == got {
				return nil
			}
		}
	}
	return []string{fmt.Sprintf("%s: got %.200s, want %.200s", path, compact(got), compact(want))}
}

// lacksItems allows new items anywhere. For one that has no match, it reports on the nearest.
func lacksItems(want, got []any, m mode, path string) (found []string) {
	for i, item := range want {
		at := fmt.Sprintf("%s[%d]", path, i)
		nearest := []string{at + " is gone"}
		for j, candidate := range got {
			if missed := lacks(item, candidate, m, at); j == 0 || len(missed) < len(nearest) {
				nearest = missed
			}
			if nearest == nil {
				if m == reads {
					got = got[j+1:]
				}
				break
			}
		}
		found = append(found, nearest...)
	}
	return found
}

func typeName(value any) string {
	switch value.(type) {
	case string:
		return "<string>"
	case float64:
		return "<number>"
	case bool:
		return "<boolean>"
	case []any:
		return "<array>"
	case map[string]any:
		return "<object>"
	}
	return "<null>"
}

func compact(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // it was decoded from JSON
	return strings.TrimSuffix(text.String(), "\n")
}
