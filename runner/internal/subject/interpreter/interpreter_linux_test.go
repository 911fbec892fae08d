package interpreter

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// layout maps a path in a home to its content, to native, or to "-> " and a link's target. ~ is the home.
type layout = map[string]string

const native = "a native program"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newHome lays out a home with the working folder ~/work, and puts ~/bin first on PATH.
func newHome(t *testing.T, files layout) string {
	home, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	must(t, os.Mkdir(home+"/work", 0o755))
	binary, err := os.ReadFile("/bin/true")
	must(t, err)
	for name, content := range files {
		path := filepath.Join(home, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		content = strings.ReplaceAll(content, "~", home)
		switch target, isLink := strings.CutPrefix(content, "-> "); {
		case isLink:
			must(t, os.Symlink(target, path))
		case content == native:
			must(t, os.WriteFile(path, binary, 0o755))
		default:
			must(t, os.WriteFile(path, []byte(content), 0o755))
		}
	}
	t.Setenv("HOME", home)
	t.Setenv("PATH", home+"/bin:/usr/bin:/bin")
	return home
}

func and(a, b layout) layout {
	all := maps.Clone(a)
	maps.Copy(all, b)
	return all
}

func python(prefix string) layout {
	return layout{
		prefix + "/bin/python3.12": native, prefix + "/bin/python3": "-> python3.12", prefix + "/bin/other": native,
		prefix + "/lib/python3.12/os.py": "", prefix + "/lib/python3.1/os.py": "", prefix + "/etc/secret": "",
	}
}

var node = layout{"nvm/bin/node": native, "nvm/etc/npmrc": "", "nvm/lib/node_modules/other/a.js": "", "bin": "-> nvm/bin"}

// answers is a manager that reads the version from the folder in which it is asked.
const answers = "#!/bin/sh\n[ \"$1\" = which ] && echo ~/versions/$(cat .version)/bin/$2\n"

func TestFind(t *testing.T) {
	managed := layout{"versions/20/bin/node": native, "work/.version": "20", "bin": "-> tool/shims"}
	const managedNode = "~/versions/20/bin/node"
	for name, c := range map[string]struct {
		files                              layout
		program, argv, shares, links, path string
	}{
		"a lone binary":          {layout{"go/bin/x": native, "go/bin/y": native}, "../go/bin/x", "~/go/bin/x", "~/go/bin/x", "", "~/go/bin"},
		"a binary of many names": {layout{"opt/box": native, "bin/x": "-> ../opt/box"}, "x", "~/bin/x", "~/opt/box", "~/bin/x=../opt/box", "~/bin"},
		"nvm or fnm":             {node, "node", "~/nvm/bin/node", "~/nvm/bin/node", "", "~/nvm/bin"},
		"asdf": {and(managed, layout{"tool/asdf": answers, "tool/shims/node": "#!/usr/bin/env bash\nexec ~/tool/asdf exec \"node\" \"$@\"\n"}),
			"node", managedNode, managedNode, "", "~/versions/20/bin"},
		"mise": {and(managed, layout{"tool/mise": answers, "tool/shims/node": "-> ../mise"}), "node", managedNode, managedNode, "", "~/versions/20/bin"},
		"volta": {and(managed, layout{"tool/volta": answers, "tool/volta-shim": native, "tool/shims/node": "-> ../volta-shim"}),
			"node", managedNode, managedNode, "", "~/versions/20/bin"},
		"pyenv": {and(python("versions/20"), layout{"work/.version": "20", "bin": "-> tool/shims", "tool/pyenv": answers,
			"tool/shims/python3": "#!/usr/bin/env bash\nexec \"~/tool/pyenv\" exec \"$program\" \"$@\"\n"}),
			"python3", "~/versions/20/bin/python3.12", "~/versions/20/bin/python3.12 ~/versions/20/lib/python3.12",
			"~/versions/20/bin/python3=python3.12", "~/versions/20/bin"},
		"a Python in .local": {python(".local"), "~/.local/bin/python3.12", "~/.local/bin/python3.12",
			"~/.local/bin/python3.12 ~/.local/lib/python3.12", "", "~/.local/bin"},
		"Homebrew": {and(python("Cellar/py"), layout{"bin/python3": "-> ../Cellar/py/bin/python3", "lib/python3.12/site-packages/a.py": "",
			"Cellar/py/lib/python3.12/site-packages": "-> ../../../../lib/python3.12/site-packages"}),
			"python3", "~/Cellar/py/bin/python3.12", "~/Cellar/py/bin/python3.12 ~/Cellar/py/lib/python3.12 ~/lib/python3.12/site-packages",
			"~/Cellar/py/bin/python3=python3.12 ~/bin/python3=../Cellar/py/bin/python3", "~/bin"},
		"an environment of uv": {and(python("uv/3.12.1"), layout{"uv/3.12": "-> 3.12.1", "work/.venv/bin/python": "-> ~/uv/3.12/bin/python3.12",
			"work/.venv/pyvenv.cfg": "home = ~/uv/3.12/bin\nversion_info = 3.12.1\n"}),
			".venv/bin/python", "~/work/.venv/bin/python", "~/uv/3.12.1/bin/python3.12 ~/uv/3.12.1/lib/python3.12 ~/work/.venv", "~/uv/3.12=3.12.1", "~/work/.venv/bin"},
		"an environment with a copy, as Windows saves it": {and(python("py"), layout{"v/bin/python": native,
			"v/pyvenv.cfg": "\ufeffHome=~/py/bin \r\n\r\nVERSION = 3.12.1\r\n"}),
			"../v/bin/python", "~/v/bin/python", "~/py/bin/python3.12 ~/py/lib/python3.12 ~/v", "", "~/v/bin"},
		"an environment that is the working folder": {and(python("py"), layout{"work/bin/python": "-> ~/py/bin/python3.12", "work/.env": "",
			"work/pyvenv.cfg": "home = ~/py/bin\nversion = 3.12.1", "work/lib/a.py": "", "work/lib64": "-> ~/py/etc"}),
			"bin/python", "~/work/bin/python", "~/py/bin/python3.12 ~/py/lib/python3.12 ~/work/bin ~/work/lib ~/work/pyvenv.cfg", "", "~/work/bin"},
		"pipx": {and(python("py"), layout{"bin/x": "-> ~/v/bin/x", "v/bin/x": "#!~/v/bin/python -E\n", "v/bin/python": "-> ~/py/bin/python3.12", "v/pyvenv.cfg": ""}),
			"x", "~/v/bin/python -E ~/v/bin/x", "~/py/bin/python3.12 ~/py/lib/python3.12 ~/v", "", "~/v/bin"},
		"a script that may move": {and(python("py"), layout{"v/bin/python": "-> ~/py/bin/python3.12", "v/pyvenv.cfg": "",
			"v/bin/x": "#!/bin/sh\n'''exec' \"$(dirname -- \"$(realpath -- \"$0\")\")\"/'python' \"$0\" \"$@\"\n' '''\n"}),
			"../v/bin/x", "~/v/bin/python ~/v/bin/x", "~/py/bin/python3.12 ~/py/lib/python3.12 ~/v", "", "~/v/bin"},
		"a global npm bin": {and(node, layout{"nvm/bin/x": "-> ../lib/node_modules/@a/x/dist/x.js", "nvm/lib/node_modules/@a/x/dist/x.js": "#!/usr/bin/env node\n"}),
			"x", "~/nvm/bin/node ~/nvm/lib/node_modules/@a/x/dist/x.js", "~/nvm/bin/node ~/nvm/lib/node_modules/@a/x", "", "~/nvm/bin"},
		"env -S, as Windows saves it": {and(node, layout{"work/x": "\ufeff#! /usr/bin/env -S node --title 'a'\r\n"}),
			"./x", "~/nvm/bin/node --title a ~/work/x", "~/nvm/bin/node ~/work/x", "", "~/nvm/bin"},
	} {
		t.Run(name, func(t *testing.T) {
			home := newHome(t, c.files)
			expand := func(text string) []string { return strings.Fields(strings.ReplaceAll(text, "~", home)) }
			want := Program{Argv: expand(c.argv), Shares: expand(c.shares), Path: expand(c.path), Links: map[string]string{}}
			for _, link := range expand(c.links) {
				path, target, _ := strings.Cut(link, "=")
				want.Links[path] = target
			}
			got, err := Find(t.Context(), expand(c.program)[0], home+"/work")
			must(t, err)
			if diff := cmp.Diff(got, want, cmpopts.EquateEmpty()); diff != "" {
				t.Errorf("-got +want:\n%s", diff)
			}
		})
	}
}

func TestFindRefuses(t *testing.T) {
	const runs = "#!/bin/sh\n: > ~/marker\n"
	shim := func(manager string) string { return fmt.Sprintf("#!/bin/sh\nexec %q exec \"$0\"\n", manager) }
	for name, c := range map[string]struct {
		files         layout
		program, want string
	}{
		"no such name":           {nil, "absent", "is not on PATH"},
		"no such file":           {nil, "./absent", "build it first"},
		"a folder":               {nil, "../work", "is not a program"},
		"no first line":          {layout{"work/x": "print(1)"}, "./x", "put its interpreter before it"},
		"no interpreter":         {layout{"work/x": "#!/usr/bin/env absent"}, "./x", `"absent" is not on PATH`},
		"env with a variable":    {layout{"work/x": "#!/usr/bin/env -S A=1 sh"}, "./x", "does more than name"},
		"its own interpreter":    {layout{"work/x": "#!~/work/x"}, "./x", "more than 8"},
		"no library":             {layout{"bin/python3": native}, "python3", "no standard library"},
		"a base that is gone":    {layout{"v/bin/python": native, "v/pyvenv.cfg": "home = ~/s", "s/python": "secret"}, "../v/bin/python", "make the environment again"},
		"the home as a venv":     {and(python("py"), layout{".local/bin/python": "-> ~/py/bin/python3", ".local/pyvenv.cfg": ""}), "../.local/bin/python", "your own files"},
		"a manager in the work":  {layout{"bin": "-> shims", "shims/x": shim("~/work/pyenv"), "work/pyenv": runs}, "x", "in the working folder"},
		"a shim in the work":     {layout{"work/shims/x": shim("~/pyenv"), "pyenv": runs}, "shims/x", "in the working folder"},
		"mise in the work":       {layout{"bin/x": "-> ~/work/mise", "work/mise": runs}, "x", "in the working folder"},
		"a version that is gone": {layout{"bin": "-> shims", "shims/x": shim("~/pyenv"), "pyenv": "#!/bin/sh\necho not installed >&2; exit 1"}, "x", "(not installed)"},
	} {
		t.Run(name, func(t *testing.T) {
			home := newHome(t, c.files)
			if _, err := Find(t.Context(), c.program, home+"/work"); err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v; want %q", err, c.want)
			}
			if isFile(home + "/marker") {
				t.Error("code of the working folder ran")
			}
		})
	}
}

func TestManagerStartsNothingOfTheWorkingFolder(t *testing.T) {
	home := newHome(t, layout{
		"versions/20/bin/node": native, "work/.version": "20", "work/cat": "#!/bin/sh\n: > ~/marker\n", "mise": answers, "bin/node": "-> ~/mise",
	})
	t.Setenv("PATH", home+"/bin:"+home+"/work:.::/usr/bin:/bin")
	if _, err := Find(t.Context(), "node", home+"/work"); err != nil || isFile(home+"/marker") {
		t.Errorf("got %v, and the marker is there: %v", err, isFile(home+"/marker"))
	}
}
