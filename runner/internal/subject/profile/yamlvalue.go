package profile

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"
)

// ErrBareBraces is for a placeholder that YAML took for a mapping.
var ErrBareBraces = errors.New("a value that starts with {{ needs quotes around it")

// Resolved follows an alias.
func Resolved(node *yaml.Node) *yaml.Node {
	if node.Alias != nil {
		return node.Alias
	}
	return node
}

// IsNull is true of an absent node too.
func IsNull(node *yaml.Node) bool { return node.ShortTag() == "!!null" }

// toJSON gives a YAML value as JSON text.
func toJSON(node *yaml.Node) (string, error) {
	if err := keepAsText(Resolved(node)); err != nil {
		return "", err
	}
	var value any
	if err := node.Decode(&value); err != nil {
		return "", err
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return "", fmt.Errorf("this value has no JSON form: %w", err)
	}
	return strings.TrimSuffix(text.String(), "\n"), nil
}

// keepAsText stops dates from being respelt, and keys from becoming numbers, which JSON forbids.
func keepAsText(node *yaml.Node) error {
	if node.ShortTag() == "!!timestamp" {
		node.Tag = "!!str"
	}
	for i, child := range node.Content {
		if isKey := node.Kind == yaml.MappingNode && i%2 == 0; isKey && child.ShortTag() != "!!merge" {
			if child.Kind != yaml.ScalarNode {
				return ErrBareBraces
			}
			child.Tag = "!!str"
		}
		if err := keepAsText(child); err != nil {
			return err
		}
	}
	return nil
}

// At gives an error the line of its node.
func At(node *yaml.Node, err error) error { return fmt.Errorf("line %d: %w", node.Line, err) }
