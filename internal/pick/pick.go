// Package pick chooses from lists, and leaves them as they are.
package pick

import (
	"cmp"
	"maps"
	"slices"
)

// Only lists the items to keep.
func Only[S ~[]T, T any](all S, keep func(T) bool) S {
	return slices.DeleteFunc(slices.Clone(all), func(item T) bool { return !keep(item) })
}

// First is the start of a list.
func First[S ~[]T, T any](all S, most int) S { return all[:min(len(all), most)] }

// Commonest lists the names of groups, the largest first and equal ones in alphabetical order.
func Commonest(groups map[string][]string) []string {
	return slices.SortedFunc(maps.Keys(groups), func(a, b string) int { return cmp.Or(len(groups[b])-len(groups[a]), cmp.Compare(a, b)) })
}
