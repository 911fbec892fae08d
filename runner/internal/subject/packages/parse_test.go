package packages

import (
	"fmt"
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	for command, want := range map[string]string{
		"npx -y acme --port 1":                            "acme [acme]  [--port 1]",
		"/usr/local/bin/npx --yes -q @acme/mcp@next":      "@acme/mcp [@acme/mcp@next]  []",
		`C:\node\NPX.CMD -- acme@^1.2 -y`:                 "acme [acme@^1.2]  [-y]",
		"npx -p a@1 --package=b serve -- x":               "a [a@1 b] serve [-- x]",
		"npx --registry http://127.0.0.1:1/ acme":         "acme [acme]  [] http://127.0.0.1:1/",
		"npm exec acme --yes stdio -- --port 1":           "acme [acme]  [stdio --port 1]",
		"npm -y x -- acme --port":                         "acme [acme]  [--port]",
		"pnpm --package acme dlx serve":                   "acme [acme] serve []",
		"yarn dlx -q acme":                                "acme [acme]  []",
		"bunx acme@1.0.0 a":                               "acme [acme@1.0.0]  [a]",
		"uvx acme --from x":                               "acme [acme] acme [--from x]",
		"uvx -q --refresh acme@latest":                    "acme [acme] acme []",
		"uvx acme[cli,web]@1.2":                           "acme [acme[cli,web]==1.2] acme []",
		"uvx.exe --python 3.12 acme==1.2":                 "acme [acme==1.2] acme []",
		"uv tool run --from acme>=1,<2 serve":             "acme [acme>=1,<2] serve []",
		"uvx --with a[x,y],b>1,<3 --with=c acme":          "acme [acme a[x,y] b>1,<3 c] acme []",
		"uvx --default-index own=http://127.0.0.1:1 acme": "acme [acme] acme [] http://127.0.0.1:1",
		"pipx run --spec acme==1 serve -v":                "acme [acme==1] serve [-v]",
	} {
		r, isPackage, err := Parse(strings.Fields(command))
		got := strings.TrimSpace(fmt.Sprintf("%s %v %s %v %s", r.Name(), r.specs(), r.program, r.args, r.registry))
		if err != nil || !isPackage || got != want {
			t.Errorf("%s: got %q, %v, %v; want %q", command, got, isPackage, err, want)
		}
	}
}

func TestParseLeavesOtherCommands(t *testing.T) {
	for _, command := range []string{
		"", "node npx", "npm", "npm start", "npm run exec", "npm -s run x", "uv run server.py", "uv --directory d run tool run",
		"yarn start", "bun run x", "pipx list", "./npx-like a",
	} {
		if _, isPackage, err := Parse(strings.Fields(command)); isPackage || err != nil {
			t.Errorf("%q: got %v, %v; want no package", command, isPackage, err)
		}
	}
}

func TestParseRefuses(t *testing.T) {
	for want, commands := range map[string][]string{
		"can run code; install it yourself": {
			"npx github:acme/mcp", "npx acme/mcp", "npx .", "npx ./server", "npx /srv/mcp", "npx acme.tgz", "npx acme@file:x", "npx acme@..",
			"npx acme@npm:other", "npx -p git+https://u:s3cret@git.example/a.git a", "npx https://files.example/s3cret/a.tgz",
			"uvx --from git+https://s3cret@git.example/a a", "uvx --from . a", "uvx a@https://u:s3cret/x@files.example/a.whl",
			"uvx --with ./lib a", "uvx a-1-py3-none-any.whl", "uvx a.zip[x]", "pipx run server.py", "uvx --from -e a",
		},
		"is not known here": {
			"npx -c ls", "npx --token=s3cret a", "npm exec a --port 1", "npm exec -p a b", "uvx --with-editable . a",
			"uv --directory d tool run a", "bunx --bun a",
		},
		"nothing to run":            {"npx", "npx -y", "uvx --from a"},
		"needs a value":             {"npx -p", "uvx --from"},
		"starts with https://":      {"npx --registry s3cret a", "uvx -i file:///srv a"},
		"not the name of a program": {"uvx --from a ../../b"},
	} {
		for _, command := range commands {
			_, isPackage, err := Parse(strings.Fields(command))
			if !isPackage || err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "s3cret") {
				t.Errorf("%s: got %v, %v; want %q and no credential", command, isPackage, err, want)
			}
		}
	}
}
