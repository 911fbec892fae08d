package specfile

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strings"

	"msp-verify/internal/apispec"
)

// pressField is a parameter, a property of a body, or a field of a type.
type pressField struct {
	Name, Type, Format, In string
	URLName                string `json:"url_name"`
	BodyName               string `json:"body_name"`
	ItemType               string `json:"item_type"`
	Required               bool
	Default, Example       any
	Enum                   []any
	Fields                 []pressField
}

type pressEndpoint struct {
	Method, Path   string
	Params         []pressField
	BodyIsArray    bool `json:"body_is_array"`
	BodyRequired   bool `json:"body_required"`
	Response       struct{ Type, Item string }
	ResponsePath   string `json:"response_path"`
	ResponseFormat string `json:"response_format"`
	Pagination     *struct {
		Type     string
		Limit    string `json:"limit_param"`
		Cursor   string `json:"cursor_param"`
		NextPath string `json:"next_cursor_path"`
		HasMore  string `json:"has_more_field"`
	}
}

// press reads the generator's own format.
type press struct {
	*reader
	types map[string]struct{ Fields []pressField }
}

func (r *reader) readPress(root *node) {
	p := press{reader: r}
	root.child("types").decode(&p.types)
	for _, name := range slices.Sorted(maps.Keys(p.types)) {
		r.api.Schemas[name] = p.object(p.types[name].Fields)
	}
	root.child("required_headers").decode(&r.api.Settings)
	if carrier := root.child("auth", "header").text(); carrier != "" {
		r.api.Settings = append(r.api.Settings, apispec.Setting{Name: carrier})
	}
	r.api.Bases = append(r.api.Bases, root.child("base_path").text(), root.child("base_url").text()+root.child("base_path").text())
	p.addServer(root)
	p.readResources(root.child("resources"))
}

func (p press) addServer(n *node) {
	if address := n.child("base_url").text(); address != "" {
		p.api.Servers, p.api.Bases = append(p.api.Servers, address), append(p.api.Bases, address)
	}
}

// shorthands are the operations that a resource can list by name, each with what follows the resource's path.
var shorthands = map[string][2]string{
	"list": {"GET", ""}, "get": {"GET", "/{id}"}, "create": {"POST", ""}, "update": {"PATCH", "/{id}"}, "delete": {"DELETE", "/{id}"}, "search": {"POST", "/search"},
}

func (p press) readResources(resources *node) {
	for _, name := range resources.names() {
		resource := resources.child(name)
		p.addServer(resource)
		for _, action := range resource.child("endpoints").names() {
			p.readEndpoint(name+"."+action, resource.child("endpoints", action))
		}
		for _, action := range resource.child("operations").items() {
			if way, known := shorthands[action.text()]; known && resource.child("endpoints", action.text()) == nil {
				p.api.Operations = append(p.api.Operations, &apispec.Operation{Method: way[0], Path: resource.child("path").text() + way[1], InSpec: true, Partial: true})
			}
		}
		p.readResources(resource.child("sub_resources"))
	}
}

func (p press) readEndpoint(name string, n *node) {
	var e pressEndpoint
	if n.decode(&e); e.Method == "" || e.Path == "" {
		p.unused("the endpoint %s has no method or no path", name)
		p.api.LacksPaths = true
		return
	}
	p.addServer(n)
	o := &apispec.Operation{Method: strings.ToUpper(e.Method), Path: e.Path, InSpec: true, BodyRequired: e.BodyRequired}
	body := n.child("body")
	if body.isObject() {
		o.Body = p.schema(cmp.Or(body.child("schema"), body))
	} else if len(body.items()) > 0 {
		var fields []pressField
		body.decode(&fields)
		o.Body = p.object(fields)
	}
	if e.BodyIsArray {
		o.Body = &apispec.Schema{Type: apispec.Types{apispec.Array}, Items: o.Body}
	}
	for _, f := range e.Params {
		param := apispec.Param{Name: cmp.Or(f.URLName, f.Name), In: apispec.InQuery, Required: f.Required, Schema: p.value(f)}
		switch {
		case slices.Contains(apispec.PathNames(e.Path), f.Name):
			param.Name, param.In = f.Name, apispec.InPath
		case f.In == string(apispec.InHeader) || f.In == string(apispec.InQuery):
			param.In = apispec.Location(f.In)
		// The generator moves them there when a write has no body of its own.
		case body == nil && slices.Contains([]string{http.MethodPost, http.MethodPut, http.MethodPatch}, o.Method):
			param.Name, param.In = cmp.Or(f.BodyName, f.Name), apispec.InBody
		}
		o.AddField(apispec.Field{Param: param, Path: []string{param.Name}})
	}
	if paging := e.Pagination; paging != nil {
		style := map[string]apispec.Style{"page": apispec.ByPage, "offset": apispec.ByOffset}[paging.Type]
		o.Paging = &apispec.Paging{Position: paging.Cursor, Size: paging.Limit, Next: paging.NextPath, More: paging.HasMore}
		if paging.Cursor != "" {
			o.Paging.Style = cmp.Or(style, apispec.PagingOf([]string{paging.Cursor}).Style, apispec.ByCursor)
		}
	}
	o.Reply = p.reply(e)
	p.api.Operations = append(p.api.Operations, o)
}

func (p press) reply(e pressEndpoint) apispec.Reply {
	if mediaType, other := map[string]string{"csv": "text/csv", "html": "text/html", "xml": "application/xml", "binary": "application/octet-stream"}[e.ResponseFormat]; other {
		return apispec.Reply{MediaType: mediaType}
	}
	if e.Response.Type != apispec.Array && p.api.Schemas[e.Response.Item] == nil && e.ResponsePath == "" {
		return apispec.Reply{}
	}
	s := cmp.Or(p.named(e.Response.Item), apispec.Of(apispec.Object))
	if e.Response.Type == apispec.Array || e.Response.Type == "" && e.Pagination != nil {
		s = &apispec.Schema{Type: apispec.Types{apispec.Array}, Items: s}
	}
	path := e.ResponsePath
	// A bare list has no room for a cursor.
	if e.Response.Type == apispec.Array && e.Pagination != nil && e.Pagination.NextPath+e.Pagination.HasMore != "" {
		path = cmp.Or(path, "data")
	}
	for _, key := range slices.Backward(strings.FieldsFunc(path, func(c rune) bool { return c == '.' })) {
		s = &apispec.Schema{Type: apispec.Types{apispec.Object}, Properties: map[string]*apispec.Schema{key: s}, Required: []string{key}}
	}
	return apispec.Reply{MediaType: jsonType, Schema: s}
}

// named is the schema of a plain type or of one that the spec defines, or nil.
func (p press) named(kind string) *apispec.Schema {
	if item, isList := strings.CutPrefix(kind, "[]"); isList {
		return &apispec.Schema{Type: apispec.Types{apispec.Array}, Items: p.named(item)}
	}
	if _, defined := p.types[kind]; defined {
		return &apispec.Schema{Ref: kind}
	}
	return apispec.Named(kind)
}

func (p press) value(f pressField) *apispec.Schema {
	s := cmp.Or(p.named(f.Type), &apispec.Schema{})
	switch {
	case f.Fields != nil && s.Kind() == apispec.Array:
		s.Items = p.object(f.Fields)
	case f.Fields != nil:
		s = p.object(f.Fields)
	case s.Kind() == apispec.Array:
		s.Items = cmp.Or(s.Items, p.named(f.ItemType))
	default:
		s.Enum = f.Enum
	}
	s.Format, s.Default, s.Example = f.Format, f.Default, f.Example
	return s
}

func (p press) object(fields []pressField) *apispec.Schema {
	s := &apispec.Schema{Type: apispec.Types{apispec.Object}, Properties: map[string]*apispec.Schema{}}
	for _, f := range fields {
		name := cmp.Or(f.BodyName, f.Name)
		if s.Properties[name] = p.value(f); f.Required {
			s.Required = append(s.Required, name)
		}
	}
	return s
}
