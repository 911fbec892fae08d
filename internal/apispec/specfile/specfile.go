// Package specfile reads an API's description: OpenAPI 3.0 and 3.1, Swagger 2, or the generator's own format.
// Real ones are often invalid, so it uses what it can and lists the rest.
package specfile

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"msp-verify/internal/apispec"
)

// maxModel keeps the description, without its prose, within one message to a sandbox.
const maxModel = 8 << 20

// Read follows a reference to another file only below the folder within, and never to a URL.
func Read(path, within string) (api *apispec.API, err error) {
	r := &reader{api: &apispec.API{Source: filepath.Base(path), Schemas: map[string]*apispec.Schema{}}, documents: map[string]*node{}}
	if r.within, err = filepath.EvalSymlinks(within); err != nil {
		return nil, err
	}
	if path, err = filepath.EvalSymlinks(path); err != nil {
		return nil, err
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", path)
	}
	root, err := r.document(path)
	if err != nil {
		return nil, err
	}
	switch {
	case root.child("paths") != nil || root.child("openapi") != nil || root.child("swagger") != nil:
		r.readOpenAPI(root)
	case root.child("resources") != nil:
		r.readPress(root)
	default:
		return nil, fmt.Errorf("%s is neither OpenAPI, Swagger nor the generator's format: it has no paths and no resources", path)
	}
	r.readReferences()
	slices.Sort(r.api.Unused)
	r.api.Unused = slices.Compact(r.api.Unused)
	if len(r.api.Operations) == 0 {
		return nil, fmt.Errorf("%s has no operation that can be used", path)
	}
	if model, err := json.Marshal(r.api); err != nil || len(model) > maxModel {
		return nil, cmp.Or(err, fmt.Errorf("the schemas of %s are larger than the limit of %d MiB", path, maxModel>>20))
	}
	r.api.Link()
	return r.api, nil
}

type reader struct {
	api       *apispec.API
	within    string
	documents map[string]*node
	bytes     int
	// wanted are the schemas that are referred to and not yet read.
	wanted []*node
}

func (r *reader) unused(format string, args ...any) {
	r.api.Unused = append(r.api.Unused, fmt.Sprintf(format, args...))
}

// schema reads one, and notes what it refers to. It is nil for a nil node.
func (r *reader) schema(n *node) *apispec.Schema {
	if n == nil {
		return nil
	}
	s := apispec.ReadSchema(n.raw)
	s.Walk(func(inner *apispec.Schema) {
		// Only a scalar example is of use, and others can be most of a spec.
		switch inner.Example.(type) {
		case map[string]any, []any:
			inner.Example = nil
		}
		if inner.Ref == "" {
			return
		}
		target := r.resolve(n, inner.Ref)
		if inner.Ref = ""; target != nil {
			inner.Ref, r.wanted = target.key(), append(r.wanted, target)
		}
	})
	return s
}

func (r *reader) readReferences() {
	for len(r.wanted) > 0 {
		next := r.wanted[0]
		if r.wanted = r.wanted[1:]; r.api.Schemas[next.key()] == nil {
			r.api.Schemas[next.key()] = r.schema(next)
		}
	}
}
