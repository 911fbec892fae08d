// Package jsonobject reads JSON objects strictly.
package jsonobject

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
)

// Members splits a valid JSON value that must be an object. Unmarshal would
// silently drop the first of two equal keys, which a bad merge leaves behind.
func Members(raw json.RawMessage) (map[string]json.RawMessage, error) {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	if open, err := decoder.Token(); err != nil || open != json.Delim('{') {
		return nil, errors.New("must be a JSON object")
	}
	found := map[string]json.RawMessage{}
	for decoder.More() {
		token, err := decoder.Token()
		if err != nil {
			return nil, err
		}
		key := fmt.Sprint(token)
		if found[key] != nil {
			return nil, fmt.Errorf("has the key %q twice; merge the two", key)
		}
		var value json.RawMessage
		if err := decoder.Decode(&value); err != nil {
			return nil, err
		}
		found[key] = value
	}
	return found, nil
}
