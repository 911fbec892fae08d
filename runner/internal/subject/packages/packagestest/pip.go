package packagestest

import (
	"archive/zip"
	"bytes"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"msp-verify/internal/digest"
)

// Pip starts an index, and returns the environment entries that aim pip at it alone.
// Of two entries with one name, the later holds. It skips the test where python3 is missing.
func Pip(t testing.TB, packages ...Package) []string {
	t.Helper()
	need(t, "python3")
	address := serve(t, func(address string) map[string]page { return indexPages(t, address, packages) })
	return append(blank("pip_", "uv_"),
		"PIP_INDEX_URL="+address+"/simple/",
		// This value turns off every file of settings.
		"PIP_CONFIG_FILE="+os.DevNull,
		"PIP_DISABLE_PIP_VERSION_CHECK=1", "PIP_NO_CACHE_DIR=1", "PIP_RETRIES=0",
	)
}

var separators = regexp.MustCompile(`[-_.]+`)

func indexPages(t testing.TB, address string, packages []Package) map[string]page {
	pages := map[string]page{}
	for _, p := range packages {
		name := strings.ToLower(separators.ReplaceAllString(p.Name, "-"))
		stem := strings.ReplaceAll(name, "-", "_") + "-" + p.Version
		file, archive := stem+"-py3-none-any.whl", wheel(t, p, stem, address)
		if p.Source {
			file, archive = p.Name+"-"+p.Version+".tar.gz", tarball(t, stem, p.Files)
		}
		pages["/files/"+file] = page{"application/octet-stream", archive}
		list := "/simple/" + name + "/"
		pages[list] = page{"text/html", fmt.Appendf(pages[list].body,
			"<a href=\"/files/%s#sha256=%s\">%[1]s</a>\n", file, digest.Bytes(p.announced(archive)))}
	}
	return pages
}

func wheel(t testing.TB, p Package, stem, address string) []byte {
	metadata := fmt.Sprintf("Metadata-Version: 2.1\nName: %s\nVersion: %s\n", p.Name, p.Version)
	for _, name := range slices.Sorted(maps.Keys(p.Dependencies)) {
		metadata += "Requires-Dist: " + name + strings.ReplaceAll(p.Dependencies[name], "{{server}}", address) + "\n"
	}
	entryPoints := "[console_scripts]\n"
	for _, name := range slices.Sorted(maps.Keys(p.Bins)) {
		entryPoints += name + " = " + p.Bins[name] + "\n"
	}
	info := stem + ".dist-info/"
	files := map[string]string{
		info + "METADATA":         metadata,
		info + "WHEEL":            "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
		info + "entry_points.txt": entryPoints,
		info + "RECORD":           "",
	}
	maps.Copy(files, p.Files)
	names := slices.Sorted(maps.Keys(files))
	files[info+"RECORD"] = strings.Join(names, ",,\n") + ",,\n"

	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, name := range names {
		w, err := archive.Create(name)
		must(t, err)
		_, err = w.Write([]byte(files[name]))
		must(t, err)
	}
	must(t, archive.Close())
	return out.Bytes()
}
