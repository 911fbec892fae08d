package checkout

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"
)

var errBareBraces = errors.New("a value that starts with {{ needs quotes around it")

// resolved follows an alias.
func resolved(node *yaml.Node) *yaml.Node {
	if node.Alias != nil {
		return node.Alias
	}
	return node
}

// isNull is true of an absent node too.
func isNull(node *yaml.Node) bool { return node.ShortTag() == "!!null" }

// toJSON gives a YAML value as JSON text.
func toJSON(node *yaml.Node) (string, error) {
	if err := keepAsText(resolved(node)); err != nil {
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
				return errBareBraces
			}
			child.Tag = "!!str"
		}
		if err := keepAsText(child); err != nil {
			return err
		}
	}
	return nil
}
