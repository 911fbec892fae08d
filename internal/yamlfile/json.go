package yamlfile

import (
	"bytes"
	"encoding/json"
	"fmt"

	"go.yaml.in/yaml/v3"

	"msp-verify/internal/textfile"
)

// maxJSON and maxDepth stop aliases that multiply, or that hold themselves.
const maxJSON, maxDepth = 2 * textfile.MaxSize, 500

// AsJSON respells a document that somebody else wrote, and so is not strict: of two equal keys the later wins,
// and what JSON has no form for, such as a date, stays text.
func AsJSON(name string, text []byte) ([]byte, error) {
	var root yaml.Node
	if err := yaml.Unmarshal(text, &root); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	var w jsonWriter
	if w.value(&root, 0); w.spent() {
		return nil, fmt.Errorf("%s: with its aliases written out, it is larger than the limit of %d MiB or has no end", name, maxJSON>>20)
	}
	return w.Bytes(), nil
}

type jsonWriter struct {
	bytes.Buffer
	steps   int
	endless bool
}

func (w *jsonWriter) spent() bool { return w.endless || w.Len()+w.steps > maxJSON }

func (w *jsonWriter) enter(depth int) bool {
	w.steps, w.endless = w.steps+1, w.endless || depth > maxDepth
	return !w.spent()
}

func (w *jsonWriter) value(n *yaml.Node, depth int) {
	switch {
	case !w.enter(depth):
	case n.Alias != nil:
		w.value(n.Alias, depth+1)
	case n.Kind == yaml.DocumentNode:
		w.value(n.Content[0], depth)
	case n.Kind == yaml.MappingNode:
		w.WriteByte('{')
		w.members(n, depth)
		w.close('}')
	case n.Kind == yaml.SequenceNode:
		w.WriteByte('[')
		for _, item := range n.Content {
			w.value(item, depth+1)
			w.WriteByte(',')
		}
		w.close(']')
	default:
		w.scalar(n)
	}
}

func (w *jsonWriter) close(bracket byte) {
	if bytes.HasSuffix(w.Bytes(), []byte(",")) {
		w.Truncate(w.Len() - 1)
	}
	w.WriteByte(bracket)
}

// members writes what is merged in first, so that a mapping's own keys win.
func (w *jsonWriter) members(n *yaml.Node, depth int) {
	switch {
	case !w.enter(depth):
	case n.Alias != nil:
		w.members(n.Alias, depth+1)
	case n.Kind == yaml.SequenceNode:
		for _, item := range n.Content {
			w.members(item, depth+1)
		}
	default:
		for i := 0; i+1 < len(n.Content); i += 2 {
			if n.Content[i].ShortTag() == "!!merge" {
				w.members(n.Content[i+1], depth+1)
			}
		}
		for i := 0; i+1 < len(n.Content) && !w.spent(); i += 2 {
			if key := n.Content[i]; key.ShortTag() != "!!merge" {
				w.encode(key.Value)
				w.WriteByte(':')
				w.value(n.Content[i+1], depth+1)
				w.WriteByte(',')
			}
		}
	}
}

func (w *jsonWriter) scalar(n *yaml.Node) {
	var value any
	switch n.ShortTag() {
	case "!!null", "!!bool", "!!int", "!!float":
		if n.Decode(&value) == nil && w.encode(value) {
			return
		}
	}
	w.encode(n.Value)
}

func (w *jsonWriter) encode(value any) bool {
	text, err := json.Marshal(value)
	w.Write(text)
	return err == nil
}
