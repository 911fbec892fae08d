package report

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// tool is a tool as the server listed it. Any field may matter to a client.
type tool = map[string]any

func toolChanges(was, now *row) []change {
	if was.cells[toolsFeature] == nil || now.cells[toolsFeature] == nil {
		return nil // featureChanges has said so
	}
	before, errBefore := was.tools()
	after, errAfter := now.tools()
	switch {
	case errBefore != nil:
		return []change{{Subject: "tool", Change: "not compared", Detail: "in the old evidence, " + errBefore.Error()}}
	case errAfter != nil:
		return []change{{Subject: "tool", Change: "not compared", Detail: "in the new evidence, " + errAfter.Error()}}
	}
	var changes []change
	for _, name := range differingKeys(before, after) {
		c := change{Subject: "tool", Name: name}
		switch {
		case before[name] == nil:
			c.Change = "added"
		case after[name] == nil:
			c.Change = "removed"
		default:
			c.Change, c.Detail = "changed", strings.Join(differingFields(before[name], after[name], 3), ", ")
		}
		changes = append(changes, c)
	}
	return changes
}

// differingFields gives dotted paths, such as annotations.readOnlyHint, of up to depth parts.
func differingFields(a, b map[string]any, depth int) []string {
	var paths []string
	for _, key := range differingKeys(a, b) {
		innerA, okA := a[key].(map[string]any)
		innerB, okB := b[key].(map[string]any)
		if !okA || !okB || depth == 1 {
			paths = append(paths, key)
			continue
		}
		for _, path := range differingFields(innerA, innerB, depth-1) {
			paths = append(paths, key+"."+path)
		}
	}
	return paths
}

func differingKeys[V any](a, b map[string]V) []string {
	either := maps.Clone(a)
	maps.Copy(either, b)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(either)), func(key string) bool {
		valueA, inA := a[key]
		valueB, inB := b[key]
		return inA == inB && reflect.DeepEqual(valueA, valueB)
	})
}

const (
	toolsFeature = "mcp-stdio"
	toolsFile    = "f2-mcp-stdio/tools.json"
)

func (r *row) tools() (map[string]tool, error) {
	var listed []tool
	switch err := r.cells[toolsFeature].from.decode(toolsFile, &listed); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%s is missing or not a regular file", toolsFile)
	case err != nil:
		return nil, err
	}
	tools := map[string]tool{}
	for _, t := range listed {
		if t != nil {
			tools[fmt.Sprint(t["name"])] = t
		}
	}
	return tools, nil
}
