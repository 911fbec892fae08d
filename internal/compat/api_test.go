package compat

import (
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// packages loads those that another module can import.
func (s source) packages(t *testing.T) (public []*types.Package) {
	var paths []string
	for path := range strings.FieldsSeq(s.goCommand(t, "list", "-f", `{{if and .GoFiles (ne .Name "main")}}{{.ImportPath}}{{end}}`, "./...")) {
		if !isInternal(path) {
			paths = append(paths, path)
		}
	}
	exports := parseSurface(s.goCommand(t, append([]string{"list", "-export", "-deps", "-f", "{{.ImportPath}}\t{{.Export}}"}, paths...)...))
	loader := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(exports[path][0]) })
	for _, path := range slices.Sorted(slices.Values(paths)) {
		pkg, err := loader.Import(path)
		must(t, err)
		public = append(public, pkg)
	}
	return public
}

func isInternal(path string) bool { return slices.Contains(strings.Split(path, "/"), "internal") }

// api describes exported names as their users see them. A type goes by its public name,
// wherever it is defined. One that has none goes by the first place that shows it, such as `Task.State~`.
type api struct {
	surface
	// released, if set, limits the walk to a release's names, so that no addition renames a type.
	released surface
	names    map[*types.TypeName]string
	pending  []*types.TypeName
}

func describeAPI(packages []*types.Package, released surface) surface {
	a := api{surface: surface{}, released: released, names: map[*types.TypeName]string{}}
	var objects []types.Object
	for _, pkg := range packages {
		for _, name := range pkg.Scope().Names() {
			if object := pkg.Scope().Lookup(name); object.Exported() && a.wants(publicName(object)) {
				objects = append(objects, object)
			}
		}
	}
	for _, object := range objects {
		named, ok := types.Unalias(object.Type()).(*types.Named)
		if _, isType := object.(*types.TypeName); isType && ok && ours(named.Obj()) && named.TypeArgs() == nil && a.names[named.Obj()] == "" {
			a.name(named.Obj(), publicName(object))
		}
	}
	for _, object := range objects {
		a.object(publicName(object), object)
	}
	for i := 0; i < len(a.pending); i++ {
		a.definition(a.names[a.pending[i]], a.pending[i].Type().(*types.Named))
	}
	return a.surface
}

func (a *api) wants(name string) bool {
	_, ok := a.released[name]
	return ok || a.released == nil
}

func (a *api) name(object *types.TypeName, name string) {
	a.names[object] = name
	a.add(name)
	a.pending = append(a.pending, object)
}

func (a *api) object(name string, object types.Object) {
	spelling := a.spell(object.Type(), name)
	switch object := object.(type) {
	case *types.Const:
		a.add(name, "const "+spelling, "= "+object.Val().ExactString())
	case *types.Var:
		a.add(name, "var "+spelling)
	case *types.Func:
		a.add(name, spelling)
	case *types.TypeName:
		if spelling != name {
			a.add(name, "alias "+spelling)
		}
	}
}

func (a *api) definition(name string, t *types.Named) {
	switch under := t.Underlying().(type) {
	case *types.Struct:
		a.add(name, "struct")
		a.fields(name, t, under, nil)
	case *types.Interface:
		a.add(name, "interface")
		// Users may have types of their own that implement it, unless it has an unexported method.
		if open := !slices.ContainsFunc(slices.Collect(under.Methods()), func(m *types.Func) bool { return !m.Exported() }); open {
			a.add(name, "implementable")
			for method := range under.Methods() {
				a.add(name, demand+method.Name())
			}
		}
	default:
		a.add(name, "type "+a.spell(under, name))
	}
	if t.TypeParams() != nil {
		a.add(name, a.typeParams(t.TypeParams(), name))
	}
	if types.Comparable(t) {
		a.add(name, "comparable")
	}
	onValues := types.NewMethodSet(t)
	all := types.NewMethodSet(types.NewPointer(t))
	if types.IsInterface(t) {
		all = onValues
	}
	for selection := range all.Methods() {
		method := selection.Obj()
		if member := name + "." + method.Name(); method.Exported() && a.wants(member) {
			a.add(member, "method "+a.spell(method.Type(), member))
			if onValues.Lookup(nil, method.Name()) != nil {
				a.add(member, "on values")
			}
		}
	}
}

// fields describes the fields of s, which is owner's own struct or one that it embeds by way of outer.
func (a *api) fields(name string, owner types.Type, s *types.Struct, outer []*types.Struct) {
	for i := range s.NumFields() {
		field := s.Field(i)
		selected, _, _ := types.LookupFieldOrMethod(owner, true, nil, field.Name())
		if member := name + "." + field.Name(); selected == field && field.Exported() && a.wants(member) {
			if outer == nil {
				// Only a struct's own field can be a key in its literal.
				a.add(member, "field")
			}
			a.add(member, a.spell(field.Type(), member))
			a.add(member, jsonTraits(s.Tag(i))...)
		}
		embedded := field.Type().Underlying()
		if pointer, ok := embedded.(*types.Pointer); ok {
			embedded = pointer.Elem().Underlying()
		}
		if inner, ok := embedded.(*types.Struct); ok && field.Embedded() && !slices.Contains(outer, inner) {
			a.fields(name, owner, inner, append(outer, s))
		}
	}
}

func jsonTraits(tag string) []string {
	key, options, _ := strings.Cut(reflect.StructTag(tag).Get("json"), ",")
	switch {
	case key == "" || key == "-":
		return nil
	case strings.Contains(options, "omit"):
		return []string{"json " + key}
	}
	return []string{"json " + key, "never omitted"}
}
