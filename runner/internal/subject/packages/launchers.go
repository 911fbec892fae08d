package packages

import "maps"

// role is what a launcher's flag means here.
type role int

const (
	// ignored flags take no value, and change nothing about which package runs.
	ignored role = iota
	from
	with
	registry
	pythonVersion
)

// launcher is a command that fetches a package and starts it.
type launcher struct {
	program    string
	subcommand []string
	flags      map[string]role
	python     bool
	// lateFlags says that flags after the package are the launcher's too, up to "--".
	lateFlags bool
}

var (
	npmFlags = map[string]role{
		"-y": ignored, "--yes": ignored, "-q": ignored, "--quiet": ignored, "-s": ignored, "--silent": ignored,
		"--prefer-online": ignored, "--ignore-scripts": ignored,
		"-p": from, "--package": from, "--registry": registry,
	}
	// To npm itself, -p is --parseable.
	npmExecFlags = without(npmFlags, "-p")
	bunFlags     = map[string]role{"-y": ignored, "--yes": ignored, "--silent": ignored, "-p": from, "--package": from}
	uvFlags      = map[string]role{
		"-q": ignored, "--quiet": ignored, "--refresh": ignored, "-n": ignored, "--no-cache": ignored,
		"--isolated": ignored, "--no-progress": ignored, "--native-tls": ignored,
		"--from": from, "-w": with, "--with": with, "-p": pythonVersion, "--python": pythonVersion,
		"-i": registry, "--index-url": registry, "--default-index": registry,
	}
	pipxFlags = map[string]role{
		"-q": ignored, "--quiet": ignored, "--no-cache": ignored,
		"--spec": from, "--python": pythonVersion, "-i": registry, "--index-url": registry,
	}
)

var launchers = []launcher{
	{program: "npx", flags: npmFlags},
	{program: "npm", subcommand: []string{"exec"}, flags: npmExecFlags, lateFlags: true},
	{program: "npm", subcommand: []string{"x"}, flags: npmExecFlags, lateFlags: true},
	{program: "pnpm", subcommand: []string{"dlx"}, flags: npmFlags},
	{program: "pnpx", flags: npmFlags},
	{program: "yarn", subcommand: []string{"dlx"}, flags: npmFlags},
	{program: "bunx", flags: bunFlags},
	{program: "bun", subcommand: []string{"x"}, flags: bunFlags},
	{program: "uvx", flags: uvFlags, python: true},
	{program: "uv", subcommand: []string{"tool", "run"}, flags: uvFlags, python: true},
	{program: "pipx", subcommand: []string{"run"}, flags: pipxFlags, python: true},
}

func without(flags map[string]role, name string) map[string]role {
	flags = maps.Clone(flags)
	delete(flags, name)
	return flags
}
