package compat

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// surface gives each thing that a program can name, such as a flag, the traits that it can rely on.
type surface map[string][]string

// demand starts a trait that asks something of the caller. Such a trait may go, but may not be added.
const demand = "requires "

func (s surface) add(name string, traits ...string) { s[name] = append(s[name], traits...) }

// String gives a line for each name, with tabs between the traits.
func (s surface) String() string {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(s)) {
		fmt.Fprintln(&text, strings.Join(append([]string{name}, s[name]...), "\t"))
	}
	return text.String()
}

func parseSurface(text string) surface {
	s := surface{}
	for line := range strings.Lines(text) {
		cells := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
		s.add(cells[0], cells[1:]...)
	}
	return s
}

// breaks lists what a program written against the released surface would miss in today's.
func breaks(released, today surface) (found []string) {
	for _, name := range slices.Sorted(maps.Keys(released)) {
		traits, ok := today[name]
		if !ok {
			found = append(found, name+" is gone")
			continue
		}
		for _, trait := range released[name] {
			if !strings.HasPrefix(trait, demand) && !slices.Contains(traits, trait) {
				found = append(found, fmt.Sprintf("%s lost `%s`, and has `%s`", name, trait, strings.Join(traits, "`, `")))
			}
		}
		for _, trait := range traits {
			if strings.HasPrefix(trait, demand) && !slices.Contains(released[name], trait) {
				found = append(found, name+" now "+trait)
			}
		}
	}
	return found
}
