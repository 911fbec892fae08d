package selftest

import (
	"fmt"
	"slices"

	"msp-verify/evidence"
	"msp-verify/runner/internal/demo"
)

// Choose returns the cases of these features in their order, each feature's led by the untouched sound connector.
// Names, when there are any, narrow them.
func Choose(features []evidence.Feature, names []string) ([]Case, error) {
	var chosen []Case
	all := Cases()
	for _, feature := range features {
		chosen = append(chosen, Case{Name: demo.Sound, Feature: feature.ID, Want: evidence.Pass})
		chosen = append(chosen, slices.DeleteFunc(slices.Clone(all), func(c Case) bool { return c.Feature != feature.ID })...)
	}
	for _, name := range names {
		if !slices.ContainsFunc(chosen, func(c Case) bool { return c.Name == name }) {
			return nil, fmt.Errorf("no case of these features is named %q; `msp-verify selftest --list` names them", name)
		}
	}
	return slices.DeleteFunc(chosen, func(c Case) bool { return len(names) > 0 && !slices.Contains(names, c.Name) }), nil
}

// Lay adds the cases' connectors to the checkout in dir, and returns the features to drive on each.
func Lay(dir string, cases []Case) (map[string][]string, error) {
	features := map[string][]string{}
	for _, c := range cases {
		// Only the sound connector serves several cases.
		if c.Name != demo.Sound || features[c.Name] == nil {
			if err := demo.Add(dir, c.Name, c.Edits...); err != nil {
				return nil, err
			}
		}
		features[c.Name] = slices.Concat(features[c.Name], c.Beside, []string{c.Feature})
	}
	return features, nil
}
