package specfile

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"msp-verify/internal/apispec"
)

const jsonType = "application/json"

var methods = strings.Fields("get put post delete options head patch")

// readOpenAPI reads Swagger 2 too, since specs mix the two.
func (r *reader) readOpenAPI(root *node) {
	r.readServers(root)
	if host := root.child("host").text(); host != "" {
		r.api.Servers = append(r.api.Servers, "https://"+host)
	}
	r.api.Bases = append(r.api.Bases, root.child("basePath").text())
	for _, schemes := range []*node{root.child("components", "securitySchemes"), root.child("securityDefinitions")} {
		for _, name := range schemes.names() {
			if carrier := r.follow(schemes.child(name)).child("name").text(); carrier != "" {
				r.api.Settings = append(r.api.Settings, apispec.Setting{Name: carrier})
			}
		}
	}
	for _, path := range root.child("paths").names() {
		if strings.HasPrefix(path, "x-") {
			continue
		}
		item := r.follow(root.child("paths", path))
		if !item.isObject() {
			r.unused("the path %s cannot be read", path)
			r.api.LacksPaths = true
			continue
		}
		r.readServers(item)
		for _, method := range item.names() {
			if !slices.Contains(methods, strings.ToLower(method)) {
				continue
			}
			o := &apispec.Operation{Method: strings.ToUpper(method), Path: "/" + strings.TrimPrefix(path, "/"), InSpec: true}
			r.readOperation(o, root, item, r.follow(item.child(method)))
			r.api.Operations = append(r.api.Operations, o)
		}
	}
}

func (r *reader) readServers(n *node) {
	for _, server := range n.child("servers").items() {
		if address := server.child("url").text(); !slices.Contains(r.api.Servers, address) {
			r.api.Servers, r.api.Bases = append(r.api.Servers, address), append(r.api.Bases, address)
		}
	}
}

func (r *reader) readOperation(o *apispec.Operation, root, item, n *node) {
	if o.Partial = !n.isObject(); o.Partial {
		r.unused("%s cannot be read", o)
	}
	r.readServers(n)
	if body := r.follow(n.child("requestBody")); body != nil {
		_, content := preferred(body.child("content"))
		o.Body, o.BodyRequired = cmp.Or(r.schema(content.child("schema")), &apispec.Schema{}), body.child("required").isTrue()
	}
	// The operation's own parameters come first, and so override those of its path.
	for _, listed := range slices.Concat(n.child("parameters").items(), item.child("parameters").items()) {
		if !r.readParameter(o, r.follow(listed)) {
			r.unused("a parameter of %s cannot be read", o)
			o.Partial = true
		}
	}
	produces := slices.Concat(n.child("produces").items(), root.child("produces").items())
	r.readReply(o, n.child("responses"), len(produces) == 0 || slices.ContainsFunc(produces, func(p *node) bool { return isJSON(p.text()) }))
}

func (r *reader) readParameter(o *apispec.Operation, n *node) (understood bool) {
	p := apispec.Param{Name: n.child("name").text(), In: apispec.Location(strings.ToLower(n.child("in").text())), Required: n.child("required").isTrue(), Schema: r.valueSchema(n)}
	switch p.In {
	case apispec.InBody:
		o.Body, o.BodyRequired = cmp.Or(o.Body, p.Schema), p.Required
		return true
	case "formdata":
		p.In = apispec.InBody
	case "cookie":
		return true
	case apispec.InPath, apispec.InQuery, apispec.InHeader:
	default:
		return false
	}
	if p.Name != "" {
		o.AddField(apispec.Field{Param: p, Path: []string{p.Name}})
	}
	return p.Name != ""
}

// valueSchema is that of a parameter or a header. In Swagger 2, such a thing is its own schema.
func (r *reader) valueSchema(n *node) *apispec.Schema {
	_, content := preferred(n.child("content"))
	s := r.schema(cmp.Or(n.child("schema"), content.child("schema"), n))
	if example := n.child("example"); s != nil && s.Example == nil && !example.isObject() {
		example.decode(&s.Example)
	}
	return s
}

func isJSON(mediaType string) bool { return strings.Contains(mediaType, "json") || mediaType == "*/*" }

// preferred picks JSON among the media types.
func preferred(content *node) (string, *node) {
	names := content.names()
	if len(names) == 0 {
		return "", nil
	}
	i := slices.Index(names, jsonType)
	if i < 0 {
		i = max(0, slices.IndexFunc(names, isJSON))
	}
	return names[i], content.child(names[i])
}

// readReply takes the first success that has content, and else the first.
func (r *reader) readReply(o *apispec.Operation, responses *node, producesJSON bool) {
	codes := slices.DeleteFunc(responses.names(), func(code string) bool { return !strings.HasPrefix(code, "2") })
	if len(codes) == 0 && len(responses.names()) == 1 && responses.child("default") != nil {
		codes = []string{"default"}
	}
	if len(codes) == 0 {
		return
	}
	code := codes[max(0, slices.IndexFunc(codes, func(code string) bool {
		reply := r.follow(responses.child(code))
		return len(reply.child("content").names()) > 0 || reply.child("schema") != nil
	}))]
	reply := r.follow(responses.child(code))
	if o.Reply.Status, _ = strconv.Atoi(code); o.Reply.Status < http.StatusOK || o.Reply.Status >= http.StatusMultipleChoices {
		o.Reply.Status = http.StatusOK
	}
	mediaType, content := preferred(reply.child("content"))
	o.Reply.MediaType, o.Reply.Schema = mediaType, r.schema(cmp.Or(content.child("schema"), reply.child("schema")))
	if mediaType == "" && o.Reply.Schema != nil {
		o.Reply.MediaType = map[bool]string{true: jsonType, false: "text/plain"}[producesJSON]
	}
	if strings.Contains(mediaType, "*") {
		o.Reply.MediaType = map[bool]string{true: jsonType, false: "application/octet-stream"}[isJSON(mediaType)]
	}
	for _, name := range reply.child("headers").names() {
		header := r.follow(reply.child("headers", name))
		o.Reply.Headers = append(o.Reply.Headers, apispec.Param{Name: name, In: apispec.InHeader, Required: header.child("required").isTrue(), Schema: r.valueSchema(header)})
	}
}
