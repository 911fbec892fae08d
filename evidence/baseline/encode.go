package baseline

import (
	"bytes"
	"encoding/json"
)

const defaultComment = `"Results that CI accepts for now: FAILs in connectors, ERRORs in known_errors. Remove an entry in the change that cures it. Written by msp-verify baseline write."`

// encode lays the file out as msp-skills' gate does, so that a diff shows only entries.
func (f *file) encode() ([]byte, error) {
	lists := map[string]map[string][]string{failList: {}, errorList: {}}
	for _, p := range sortedPairs(f.lists) {
		list := lists[f.lists[p]]
		list[p.slug] = append(list[p.slug], p.feature)
	}
	comment := f.comment
	if f.absent {
		comment = json.RawMessage(defaultComment)
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", " ")
	err := encoder.Encode(struct {
		Comment     json.RawMessage     `json:"_comment,omitempty"`
		Connectors  map[string][]string `json:"connectors"`
		KnownErrors map[string][]string `json:"known_errors"`
	}{comment, lists[failList], lists[errorList]})
	return text.Bytes(), err
}
