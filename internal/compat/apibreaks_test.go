package compat

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"strings"
	"testing"
)

type importerFunc func(path string) (*types.Package, error)

func (f importerFunc) Import(path string) (*types.Package, error) { return f(path) }

// compile checks a package p that imports one internal package, as in.
func compile(t *testing.T, public, internalPath, internal string) []*types.Package {
	t.Helper()
	check := func(path, text string, imports importerFunc) *types.Package {
		files := token.NewFileSet()
		file, err := parser.ParseFile(files, path, text, 0)
		must(t, err)
		pkg, err := (&types.Config{Importer: imports}).Check(path, files, []*ast.File{file}, nil)
		must(t, err)
		return pkg
	}
	inner := check(module+"/"+internalPath, "package in\n"+internal, nil)
	return []*types.Package{check(module+"/p", "package p\nimport \"in\"\n"+public, func(string) (*types.Package, error) { return inner, nil })}
}

func TestGoBreaksAreFound(t *testing.T) {
	const public = `
const Version = 1
type Row = in.Row
type Options struct{ Jobs int }
type Sink interface{ Put(Row) }
func Run(o Options, slugs ...string) (*Row, error) { return nil, nil }
`
	const internal = `
type Row struct{ Name string "json:\"name\""; Cell Cell; base }
type base struct{ ID int }
type Cell struct{ Width int }
func (Row) Text() string { return "" }
`
	released := parseSurface(describeAPI(compile(t, public, "internal/a", internal), nil).String())
	for _, test := range []struct {
		name  string
		edits []string
		// want starts the one break, or is empty for none.
		want string
	}{
		{"the internal package moves", nil, ""},
		{"a type moves behind an alias", []string{"Options struct{ Jobs int }", "Options = in.Settings", "type base", "type Settings struct{ Jobs int }\ntype base"}, ""},
		{"a type with no public name is renamed", []string{"Cell Cell", "Cell Box", "type Cell", "type Box"}, ""},
		{"types gain public names", []string{"const", "type Cell = in.Cell\ntype Line = Row\nconst"}, ""},
		{"a field is added", []string{"Name string", "First Cell; Name string"}, ""},
		{"a parameter is renamed", []string{"slugs", "names"}, ""},
		{"a function is gone", []string{"Run", "run"}, "p.Run is gone"},
		{"a signature changes", []string{"...string", "[]string"}, "p.Run lost `func(p.Options, ...string) (*p.Row, error)`"},
		{"a constant changes", []string{"= 1", "= 2"}, "p.Version lost `= 1`"},
		{"a field behind an alias is gone", []string{"Name", "Title"}, "p.Row.Name is gone"},
		{"a promoted field is gone", []string{"ID int", ""}, "p.Row.ID is gone"},
		{"a field becomes promoted", []string{"struct{ Jobs int }", "struct{ more }\ntype more struct{ Jobs int }"}, "p.Options.Jobs lost `field`"},
		{"a field of a type with no public name changes", []string{"Width int", "Width int64"}, "p.Row.Cell~.Width lost `int`"},
		{"a JSON name changes", []string{`\"name`, `\"title`}, "p.Row.Name lost `json name`"},
		{"a JSON field may be left out", []string{`\"name`, `\"name,omitempty`}, "p.Row.Name lost `never omitted`"},
		{"a struct is no longer comparable", []string{"; base", "; base; notes []string"}, "p.Row lost `comparable`"},
		{"a method is gone", []string{"Text", "String"}, "p.Row.Text is gone"},
		{"a method needs a pointer", []string{"(Row) Text", "(*Row) Text"}, "p.Row.Text lost `on values`"},
		{"an interface grows", []string{"Put(Row)", "Put(Row); Close()"}, "p.Sink now requires Close"},
	} {
		t.Run(test.name, func(t *testing.T) {
			edit := strings.NewReplacer(test.edits...).Replace
			wantBreak(t, breaks(released, describeAPI(compile(t, edit(public), "internal/b", edit(internal)), released)), test.want)
		})
	}
}
