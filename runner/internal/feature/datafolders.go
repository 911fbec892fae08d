package feature

import (
	"path/filepath"
	"slices"
	"strings"

	"msp-verify/runner/internal/subject"
	"msp-verify/runner/internal/subject/surface"
	"msp-verify/runner/internal/wire"
)

const straysFile = "stray-files.json"

// doctorPaths are the places that doctor names. Any may be empty.
type doctorPaths struct {
	configFile, config, data string
	// named are all of them, relative to the home.
	named []string
}

func parseDoctorPaths(doctor, home string) doctorPaths {
	type folder struct{ Dir string }
	var report struct {
		ConfigPath string `json:"config_path"`
		Paths      struct{ Config, State, Cache folder }
	}
	surface.DecodeJSON(doctor, &report)
	paths := doctorPaths{configFile: report.ConfigPath, config: report.Paths.Config.Dir, data: storeFolder(doctor)}
	for _, path := range []string{paths.configFile, paths.config, paths.data, report.Paths.State.Dir, report.Paths.Cache.Dir} {
		if relative, inHome := strings.CutPrefix(filepath.Clean(path), home+"/"); inHome {
			paths.named = append(paths.named, relative)
		}
	}
	return paths
}

func below(path, folder string) bool { return strings.HasPrefix(path+"/", folder+"/") }

var userFolders = []string{".config", ".local/share", ".local/state", ".cache", "Library/Application Support", "Library/Caches"}

// strayFiles picks the files where a user would not look: under a home, in no folder named after the connector or by doctor.
func strayFiles(written []string, sandbox wire.Paths, c subject.Connector, doctor doctorPaths) []string {
	named := slices.Clone(doctor.named)
	for _, folder := range userFolders {
		for _, name := range []string{c.CLI, c.MCP, c.Slug, c.Slug + "-cli", c.Slug + "-pp-cli"} {
			named = append(named, folder+"/"+name)
		}
	}
	strays := []string{}
	for _, path := range written {
		inHomes, found := strings.CutPrefix(path, sandbox.Home+"/")
		_, inSession, _ := strings.Cut(inHomes, "/")
		// The account's own home, for a program that ignores HOME, is the folder that holds the sessions' homes.
		if found && !slices.ContainsFunc(named, func(folder string) bool { return below(inSession, folder) || below(inHomes, folder) }) {
			strays = append(strays, path)
		}
	}
	slices.Sort(strays)
	return slices.Compact(strays)
}

func judgeStrays(strays []string, wroteAny bool) Check {
	switch {
	case len(strays) > 0:
		return fail("files only in the config, data, state and cache folders that bear the connector's name, or that doctor names",
			"it wrote %s", some(strays)).in(straysFile)
	case !wroteAny:
		return skip("it wrote no file under its home")
	}
	return pass("every file under the home is in one of the connector's named folders")
}
