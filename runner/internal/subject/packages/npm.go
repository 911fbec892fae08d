package packages

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

//go:embed guard.cjs
var npmGuard []byte

// npmInstall overrides each setting of the user's that would run code, or change what is put where.
var npmInstall = []string{
	"npm", "install", "--ignore-scripts", "--git=false", "--no-audit", "--no-fund", "--no-update-notifier",
	"--global=false", "--location=project", "--workspaces=false", "--dry-run=false", "--install-links=false", "--install-strategy=hoisted",
	"--save", "--save-prod", "--bin-links", "--package-lock", "--lockfile-version=3", "--omit-lockfile-registry-resolved=false",
	"--loglevel=error", "--logs-max=0", "--json=false", "--color=false",
}

func (r Request) installNPM(ctx context.Context, f folder) (Fetched, error) {
	guard := filepath.Join(f.scratch(), "guard.cjs")
	// With no package.json, npm would install in a project further up.
	manifest := filepath.Join(f.dir, "package.json")
	if err := errors.Join(os.WriteFile(guard, npmGuard, 0o600), os.WriteFile(manifest, []byte("{}\n"), 0o600)); err != nil {
		return Fetched{}, err
	}
	quoted := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(guard)
	env := []string{fmt.Sprintf(`NODE_OPTIONS=%s --require "%s"`, os.Getenv("NODE_OPTIONS"), quoted)}
	var registryFlag []string
	if r.registry != "" {
		registryFlag = []string{"--registry=" + r.registry}
	}

	// The first pass only plans, since npm changes the modes of files in a folder that it links to.
	var tree lock
	for _, pass := range [][]string{append([]string{"--package-lock-only", "--"}, r.specs()...), {"--package-lock-only=false"}} {
		result, err := f.run(ctx, env, slices.Concat(npmInstall, registryFlag, pass)...)
		switch {
		case err != nil:
			return Fetched{}, err
		case !result.OK() && refused(result):
			return Fetched{}, unsafeDependency("a dependency")
		case !result.OK():
			return Fetched{}, failure("npm", result, "check the name, the version and npm's registry settings")
		}
		if tree, err = readLock(f.dir); err != nil {
			return Fetched{}, err
		}
	}
	// These have the registry's address, which may hold a credential.
	for _, name := range []string{lockFile, "node_modules/.package-lock.json"} {
		if err := os.RemoveAll(filepath.Join(f.dir, name)); err != nil {
			return Fetched{}, err
		}
	}
	return tree.describe(r, f.dir)
}
