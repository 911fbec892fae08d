// Package press reads what a connector of the generator (cli-printing-press) says while it runs:
// its commands, its doctor's report, its search results and its previews. It is the half of the
// checkout adapter that works inside a box. Probes hand its neutral results on, so no check knows these shapes.
package press

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"msp-verify/internal/apispec"
	"msp-verify/runner/internal/subject/surface"
)

type command struct {
	Name, Use   string
	Annotations map[string]string
	Flags       []surface.Flag
	Subcommands []command
}

var positional = regexp.MustCompile(`<[^<>]*>`)

// Commands reads the output of agent-context. A CLI without that command lists none.
func Commands(output string) surface.Commands {
	var tree struct{ Commands []command }
	surface.DecodeJSON(output, &tree)
	return flatten(nil, tree.Commands)
}

func flatten(parents []string, nodes []command) (all surface.Commands) {
	for _, n := range nodes {
		if n.Name == "" || strings.ContainsRune(n.Name, 0) {
			continue // no command line can hold it
		}
		c := surface.Command{
			Words: append(slices.Clone(parents), n.Name), Positionals: len(positional.FindAllString(n.Use, -1)),
			Optional: strings.Contains(strings.ReplaceAll(n.Use, "[flags]", ""), "["),
			ReadOnly: n.Annotations["mcp:read-only"] == "true", NeedsFlag: n.Annotations["pp:requires-input"] == "true",
			Endpoint: surface.Endpoint{ID: n.Annotations["pp:endpoint"], Method: strings.ToUpper(n.Annotations["pp:method"]), Path: n.Annotations["pp:path"]},
		}
		c.Flags = slices.DeleteFunc(n.Flags, func(f surface.Flag) bool { return strings.ContainsRune(f.Name, 0) })
		for _, flag := range c.Flags {
			inPath := slices.ContainsFunc(c.Endpoint.PathNames(), func(name string) bool { return slices.Equal(apispec.Words(name), apispec.Words(flag.Name)) })
			if inPath && c.Positionals == 0 {
				c.PathFlags = append(c.PathFlags, "--"+flag.Name)
			}
		}
		all = append(append(all, c), flatten(c.Words, n.Subcommands)...)
	}
	return all
}

// Found reads a search tool's answer.
func Found(answer string) (endpoints []surface.Endpoint) {
	type result struct {
		surface.Endpoint
		OtherID string `json:"id"`
	}
	var found struct{ Results []result }
	if surface.DecodeJSON(answer, &found); found.Results == nil {
		surface.DecodeJSON(answer, &found.Results)
	}
	for _, r := range found.Results {
		if r.ID, r.Method = cmp.Or(r.ID, r.OtherID), strings.ToUpper(r.Method); r.ID != "" {
			endpoints = append(endpoints, r.Endpoint)
		}
	}
	return endpoints
}

// Preview is nil unless the answer is one by its own flags.
func Preview(answer string) *surface.Preview {
	var p struct {
		surface.Preview
		Flagged  bool `json:"preview"`
		Required bool `json:"confirmation_required"`
	}
	if surface.DecodeJSON(answer, &p); !p.Flagged && !p.Required {
		return nil
	}
	return &p.Preview
}

var (
	saysReachable   = regexp.MustCompile(`(?i)^(reachable|ok)\b`)
	saysUnreachable = regexp.MustCompile(`(?i)^(unreachable|not reachable|refused|blocked|error|fail)`)
	callsItGood     = regexp.MustCompile(`(?i)^\W*(valid|verified|accepted|authenticated|good|ok|true)\b`)
	// callsItVerified is for the key "auth", where "ok" may only mean that a credential is set.
	callsItVerified = regexp.MustCompile(`(?i)^\W*(valid|verified|accepted|authenticated)\b`)
)

// Health reads the output of doctor --json.
func Health(output string) surface.Health {
	type folder struct{ Dir string }
	var report struct {
		API                              string
		Credentials, Authenticated, Auth any
		ConfigPath                       string `json:"config_path"`
		Paths                            struct{ Config, Data, State, Cache folder }
	}
	var object map[string]json.RawMessage
	h := surface.Health{HoldsJSON: surface.DecodeJSON(output, &report), IsObject: json.Unmarshal([]byte(output), &object) == nil && object != nil}
	h.Vendor, h.Reachable, h.Unreachable = report.API, saysReachable.MatchString(report.API), saysUnreachable.MatchString(report.API)
	h.ConfigFile, h.Config, h.Store = report.ConfigPath, report.Paths.Config.Dir, cmp.Or(report.Paths.Data.Dir, databaseFolder(output))
	h.State, h.Cache = report.Paths.State.Dir, report.Paths.Cache.Dir
	h.Praise = cmp.Or(praise("credentials", report.Credentials, callsItGood), praise("authenticated", report.Authenticated, callsItGood),
		praise("auth", report.Auth, callsItVerified))
	return h
}

func praise(key string, value any, good *regexp.Regexp) string {
	if nested, isObject := value.(map[string]any); isObject {
		value = nested["status"]
	}
	if said := fmt.Sprint(value); good.MatchString(said) {
		return fmt.Sprintf("%s: %q", key, said)
	}
	return ""
}

// databaseFolder is that of the first absolute path in the report that ends in .db, as older presses name their store.
func databaseFolder(report string) string {
	var whole json.RawMessage
	surface.DecodeJSON(report, &whole)
	tokens := json.NewDecoder(bytes.NewReader(whole))
	for {
		token, err := tokens.Token()
		if err != nil {
			return ""
		}
		if path, _ := token.(string); filepath.IsAbs(path) && strings.HasSuffix(path, ".db") {
			return filepath.Dir(path)
		}
	}
}
