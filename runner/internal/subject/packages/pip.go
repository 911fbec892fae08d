package packages

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"msp-verify/internal/textfile"
)

// site is where Python's packages go, below the folder.
const site = "site-packages"

//go:embed guard.py
var pipGuard string

// pip has no cache here, since the guard lets it write in the folder alone.
var pipInstall = []string{
	"python3", "-I", "-B", "-c", pipGuard, "install", "--only-binary=:all:", "--target=" + site, "--no-compile", "--no-user",
	"--no-cache-dir", "--no-input", "--no-color", "--disable-pip-version-check", "--no-warn-script-location",
}

func (r Request) installPython(ctx context.Context, f folder) (Fetched, error) {
	env, err := r.pipEnv()
	if err != nil {
		return Fetched{}, err
	}
	reportFile := filepath.Join(f.scratch(), "report.json")
	result, err := f.run(ctx, env, slices.Concat(pipInstall, []string{"--report=" + reportFile, "--"}, r.specs())...)
	switch {
	case err != nil:
		return Fetched{}, err
	case !result.OK() && refused(result):
		return Fetched{}, unsafeDependency("a dependency")
	case !result.OK():
		return Fetched{}, failure("pip", result, "check the name, the version and the index. "+
			"It takes pip 22.2 or later, and a wheel of every package for this python3; otherwise "+installYourself)
	}
	var done report
	if err := textfile.ReadJSON(reportFile, &done); err != nil {
		return Fetched{}, err
	}
	return done.describe(r, f.dir)
}

func (r Request) pipEnv() ([]string, error) {
	// To pass over a private index could fetch a stranger's package of the same name.
	for _, name := range []string{"UV_INDEX", "UV_EXTRA_INDEX_URL"} {
		if os.Getenv(name) != "" {
			return nil, fmt.Errorf("%s is set, and pip cannot rank indexes as uv does; unset it and name one index in UV_DEFAULT_INDEX, or %s", name, installYourself)
		}
	}
	env := []string{"PIP_REQUIRE_VIRTUALENV=0", "PIP_NO_DEPS=0", "PIP_DRY_RUN=0", "PIP_QUIET=0"}
	if index := cmp.Or(r.registry, os.Getenv("UV_DEFAULT_INDEX"), os.Getenv("UV_INDEX_URL")); index != "" {
		env = append(env, "PIP_INDEX_URL="+indexAddress(index))
	}
	return env, nil
}
