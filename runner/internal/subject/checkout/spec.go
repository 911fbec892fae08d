package checkout

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"msp-verify/internal/apispec"
	"msp-verify/internal/apispec/specfile"
	"msp-verify/internal/pick"
	"msp-verify/runner/internal/subject"
	"msp-verify/runner/internal/subject/profile"
)

var specName = regexp.MustCompile(`(?i)^spec\.(json|ya?ml)$`)

// API describes the vendor by the spec and, for what that lacks, by the catalogue. named, when set, is the spec to take.
// A spec that was named must be usable. One that was only found and is not leaves a note.
func (c *Connector) API(named string) (api *apispec.API, notes []string, err error) {
	path := cmp.Or(named, c.Spec, c.foundSpec())
	if path != "" && named == "" && !profile.Holds(c.Dir, path) {
		err = fmt.Errorf("%s lies outside the connector's folder, or links there", path)
	} else if path != "" {
		api, err = specfile.Read(path, c.Dir)
	}
	switch {
	case err != nil && cmp.Or(named, c.Spec) != "":
		return nil, nil, fmt.Errorf("the spec cannot be used: %w", err)
	case err != nil:
		notes = []string{"the spec is not used: " + err.Error()}
	case api != nil:
		notes = api.Omissions()
	}
	api = cmp.Or(api, &apispec.API{})
	api.Settings = append(api.Settings, c.FixedHeaders...)
	if c.VendorURL != "" {
		api.Servers, api.Bases = append(api.Servers, c.VendorURL), append(api.Bases, c.VendorURL)
	}
	for _, v := range c.Variables {
		if v.Kind == subject.VendorURL {
			api.Bases = append(api.Bases, v.Value)
		}
	}
	// Finding builds an index, so that is done on a copy which will not grow.
	spec := &apispec.API{Operations: slices.Clone(api.Operations), Bases: api.Bases}
	for _, e := range c.Catalogue {
		if e.Method == "" || e.Path == "" || spec.Find(e.Method, e.Path) != nil {
			continue
		}
		o := &apispec.Operation{Method: e.Method, Path: e.Path}
		for _, param := range e.Params {
			o.AddField(param.Field())
		}
		api.Operations = append(api.Operations, o)
	}
	api.PagingKeys, err = pagingKeys(c.ModuleDir)
	return api, notes, err
}

func (c *Connector) foundSpec() string {
	for _, dir := range []string{filepath.Join(c.Dir, "press"), c.ModuleDir, filepath.Join(c.ModuleDir, "press")} {
		entries, _ := os.ReadDir(dir) // a folder that is not there has none
		if i := slices.IndexFunc(entries, func(e os.DirEntry) bool { return specName.MatchString(e.Name()) }); i >= 0 {
			return filepath.Join(dir, entries[i].Name())
		}
	}
	return ""
}

const maxPagingKeys = 80

// pagingKey finds a text, or a JSON tag, that could be a reply's name for the next page, for a total, or for the object that holds those.
var pagingKey = regexp.MustCompile(`(?i)"([@a-z_.-]{0,20}(?:next|continuation|cursor|more|total|(?:page|record|item|result|row)s?_?count|page_?(?:details|info)|_meta|_?metadata|result_info)[a-z_-]{0,20})[",]`)

// pagingKeys lets the simulator speak of the next page in the connector's own words, where no spec gives the vendor's.
func pagingKeys(moduleDir string) (keys []string, err error) {
	var buffer bytes.Buffer
	for _, folder := range []string{"internal/api", "internal/client", "internal/cli", "internal/mcp"} {
		files, err := goFiles(filepath.Join(moduleDir, folder))
		if err != nil {
			return nil, err
		}
		for _, path := range files {
			if err := readInto(&buffer, path); err != nil {
				return nil, err
			}
			for line := range bytes.Lines(buffer.Bytes()) {
				if !slices.ContainsFunc(pagingHints, func(hint string) bool { return bytes.Contains(line, []byte(hint)) }) {
					continue
				}
				for _, match := range pagingKey.FindAllSubmatch(line, -1) {
					keys = append(keys, string(match[1]))
				}
			}
		}
	}
	slices.Sort(keys)
	return pick.First(slices.Compact(keys), maxPagingKeys), nil
}

// pagingHints spare the pattern most lines.
var pagingHints = []string{"ext", "ontinuation", "ursor", "more", "More", "otal", "ount", "age", "eta", "_info"}
