package packagestest

import (
	"crypto/sha512"
	"encoding/base64"
	"encoding/json"
	"maps"
	"path"
	"path/filepath"
	"strings"
	"testing"
)

type manifest struct {
	Name         string            `json:"name"`
	Version      string            `json:"version"`
	Bin          map[string]string `json:"bin,omitempty"`
	Dependencies map[string]string `json:"dependencies,omitempty"`
	Scripts      map[string]string `json:"scripts,omitempty"`
	Dist         dist              `json:"dist,omitzero"`
}

type dist struct {
	Tarball   string `json:"tarball"`
	Integrity string `json:"integrity"`
}

type packument struct {
	Name     string              `json:"name"`
	Tags     map[string]string   `json:"dist-tags"`
	Versions map[string]manifest `json:"versions"`
}

// NPM starts a registry, and returns the environment entries that aim npm at it alone.
// Of two entries with one name, the later holds. It skips the test where npm is missing.
func NPM(t testing.TB, packages ...Package) []string {
	t.Helper()
	need(t, "npm")
	address := serve(t, func(address string) map[string]page { return registryPages(t, address, packages) })
	own := t.TempDir()
	return append(blank("npm_config_"),
		"npm_config_registry="+address+"/",
		"npm_config_userconfig="+filepath.Join(own, "no-user-config"),
		"npm_config_globalconfig="+filepath.Join(own, "no-global-config"),
		"npm_config_cache="+filepath.Join(own, "cache"),
		"npm_config_audit=false", "npm_config_fund=false", "npm_config_update_notifier=false", "npm_config_fetch_retries=0",
	)
}

func registryPages(t testing.TB, address string, packages []Package) map[string]page {
	pages, versions := map[string]page{}, map[string]map[string]manifest{}
	for _, p := range packages {
		m := manifest{Name: p.Name, Version: p.Version, Bin: p.Bins, Scripts: p.Scripts, Dependencies: map[string]string{}}
		for name, wanted := range p.Dependencies {
			m.Dependencies[name] = strings.ReplaceAll(wanted, "{{server}}", address)
		}
		files := map[string]string{"package.json": string(encode(t, m))}
		maps.Copy(files, p.Files)
		archive := tarball(t, "package", files)
		at := "/" + p.Name + "/-/" + path.Base(p.Name) + "-" + p.Version + ".tgz"
		sum := sha512.Sum512(p.announced(archive))
		m.Dist = dist{address + at, "sha512-" + base64.StdEncoding.EncodeToString(sum[:])}
		if versions[p.Name] == nil {
			versions[p.Name] = map[string]manifest{}
		}
		versions[p.Name][p.Version] = m
		pages[at] = page{"application/octet-stream", archive}
		pages["/"+p.Name] = page{"application/json", encode(t, packument{p.Name, map[string]string{"latest": p.Version}, versions[p.Name]})}
	}
	return pages
}

func encode(t testing.TB, v any) []byte {
	data, err := json.Marshal(v)
	must(t, err)
	return data
}
