package bundle

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(got, want); diff != "" {
		t.Errorf("%s (-got +want):\n%s", what, diff)
	}
}

func TestLaunchAnswersTheOptions(t *testing.T) {
	b := open(t, strings.ReplaceAll(`{"name":"acme","server":{"type":"node","entry_point":"a.js","mcp_config":{"command":"node",
		"args":["a.js","--key=§key}","--url","§base_url}","--note","§note}","--note=§note}","§dirs}","§tags}","§size}","${HOME}${/}x"],
		"env":{"A_KEY":"§key}","A_URL":"§base_url}","B_URL":"§api}","C_URL":"https://§team}.a.example/v1","D_URL":"§note}","E_URL":"https://a.example/v3",
			"AUTH":"Bearer §key}","CERT":"§cert}","DEBUG":"§debug}","EMPTY":"","LIB":"${__dirname}/lib","MODE":"base","NOTE":"§note}","SERVER":"§base_url}","TEAM":"§team}"},
		"platform_overrides":{"linux":{"env":{"MODE":"linux"}},"darwin":{"args":[]}}}},
		"user_config":{"key":{"type":"string","sensitive":true,"default":"real"},"base_url":{"type":"string"},"note":{"type":"string","default":""},
			"api":{"type":"string","default":"https://a.example/api/v2/"},"team":{"type":"string","required":true},"cert":{"type":"file"},
			"dirs":{"type":"directory","default":["${HOME}/a","${DOCUMENTS}"]},"tags":{"type":"string","default":["a","b"]},
			"size":{"type":"number","required":true,"min":5},"debug":{"type":"boolean","default":false}}}`, "§", "${user_config."), item{name: "a.js"})
	command, variables, err := b.Launch("linux", "amd64", "/b")
	must(t, err)
	same(t, "command", command, []string{"node", "/b/a.js", "--key={{secret}}", "--url", "{{vendor}}", "{{folder}}", "a", "b", "5", "{{folder}}/x"})
	var lines []string
	for _, v := range variables {
		lines = append(lines, v.Name+"="+v.Value)
	}
	same(t, "variables", lines, []string{"AUTH=Bearer {{secret}}", "A_KEY=", "A_URL=", "B_URL={{vendor}}/api/v2", "C_URL={{vendor}}/v1", "DEBUG=false",
		"D_URL=", "E_URL={{vendor}}/v3", "LIB=/b/lib", "MODE=linux", "SERVER={{vendor}}", "TEAM="})
	command, _, err = b.Launch("darwin", "arm64", "/b")
	must(t, err)
	same(t, "command on macOS", command, []string{"node"})
}

func TestLaunchChecksTheProgram(t *testing.T) {
	b := open(t, plainManifest, item{name: "bin/acme", text: "\x7fELF" + strings.Repeat("\x00", 14) + "\x3e\x00"})
	command, _, err := b.Launch("linux", "amd64", "/b")
	must(t, err)
	same(t, "command", command, []string{"/b/bin/acme"})
	_, _, err = b.Launch("linux", "arm64", "/b")
	wantError(t, err, "built for X86_64")
	_, _, err = open(t, plainManifest, item{name: "bin/acme", text: "\xca\xfe\xba\xbe"}).Launch("linux", "amd64", "/b")
	wantError(t, err, "for macOS or Windows")
	b = open(t, plainManifest, item{name: "bin/acme.exe"})
	_, _, err = b.Launch("linux", "amd64", "/b")
	wantError(t, err, `lacks "bin/acme"`)
	command, _, err = b.Launch("windows", "amd64", "/b")
	must(t, err)
	same(t, "command on Windows", command, []string{"/b/bin/acme.exe"})
}

func TestLaunchFromTheEntryPoint(t *testing.T) {
	command, _, err := open(t, `{"name":"a","server":{"type":"uv","entry_point":"src/a.py"}}`, item{name: "src/a.py"}).Launch("linux", "amd64", "/b")
	must(t, err)
	same(t, "command", command, []string{"uv", "run", "--directory", "/b", "/b/src/a.py"})
}

func TestMissing(t *testing.T) {
	const (
		binary = `"type":"binary","entry_point":"bin/a","mcp_config":{"command":"${__dirname}/bin/a"`
		node   = `"type":"node","entry_point":"a.js","mcp_config":{"command":`
	)
	for _, c := range []struct {
		name, server, platforms, files string
		want                           []Missing
	}{
		{"only suffixed binaries", binary, `"linux","win32"`, "bin/a-linux-amd64", []Missing{{"linux", "bin/a"}, {"win32", "bin/a"}}},
		{"implied exe", binary, `"linux","win32"`, "bin/a.exe", []Missing{{"linux", "bin/a"}}},
		{"no platform listed", binary, ``, "bin/a.exe", nil},
		{"letter case", binary, ``, "bin/A", []Missing{{AnyPlatform, "bin/a"}}},
		{"a folder is no program", binary, `"linux"`, "bin/a/b", []Missing{{"linux", "bin/a"}}},
		{"override replaces the base", binary + `,"platform_overrides":{"linux":{"command":"bin/l"}}`, `"linux"`, "bin/l", nil},
		{"override lacks its file", binary + `,"platform_overrides":{"win32":{"command":"${__dirname}\\bin\\w.exe"}}`, `"linux"`, "bin/a", []Missing{{"win32", "bin/w.exe"}}},
		{"data argument", binary + `,"args":["${__dirname}/out.js"]`, `"linux"`, "bin/a", nil},
		{"script", node + `"node","args":["--no-warnings","${__dirname}${/}b.js"]`, `"linux"`, "a.js", []Missing{{"linux", "b.js"}}},
		{"script outside", node + `"node","args":["${__dirname}/../a.js"]`, `"linux"`, "a.js", []Missing{{"linux", "../a.js"}}},
		{"entry point", node + `"node","args":["b.js"]`, `"linux"`, "b.js", []Missing{{"linux", "a.js"}}},
		{"script's own argument", node + `"node","args":["${__dirname}/a","${__dirname}/out.js"]`, `"linux"`, "a.js", nil},
		{"module", node + `"python","args":["-m","a","${__dirname}/out.py"]`, `"linux"`, "a.js", nil},
		{"another folder", node + `"uv","args":["run","--directory","${__dirname}/src","b.py"]`, `"linux"`, "a.js src/b.py", nil},
		{"fetched", node + `"npx","args":["acme"]`, `"linux"`, "", nil},
	} {
		var items []item
		for name := range strings.FieldsSeq(c.files) {
			items = append(items, item{name: name})
		}
		b := open(t, `{"name":"a","server":{`+c.server+`}},"compatibility":{"platforms":[`+c.platforms+`]}}`, items...)
		same(t, c.name, b.Missing(), c.want)
	}
}
