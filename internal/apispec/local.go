package apispec

import (
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"
)

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

// LinkWithin ties each reference of a schema that stands alone, as a tool's does, to a part of the document that it was read from.
func (s *Schema) LinkWithin(document json.RawMessage) {
	parts := map[string]*Schema{}
	var link func(*Schema)
	link = func(from *Schema) {
		pointer, isLocal := strings.CutPrefix(from.Ref, "#")
		if !isLocal {
			return
		}
		if from.target = parts[pointer]; from.target != nil {
			return
		}
		part := gjson.ParseBytes(document)
		for _, key := range strings.Split(pointer, "/")[1:] {
			part = part.Get(gjson.Escape(pointerEscapes.Replace(key)))
		}
		from.target = ReadSchema([]byte(part.Raw))
		parts[pointer] = from.target
		from.target.Walk(link)
	}
	s.Walk(link)
}
