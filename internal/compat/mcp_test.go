package compat

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
)

// request asks a new MCP server one thing. It speaks plain JSON-RPC, since a client library would fill in and drop fields.
func (w workspace) request(t *testing.T, method, params string, result any) {
	t.Helper()
	server := w.shell(t, "exec msp-verify mcp serve")
	stdin, err := server.StdinPipe()
	must(t, err)
	stdout, err := server.StdoutPipe()
	must(t, err)
	must(t, server.Start())
	defer func() {
		stdin.Close()
		must(t, server.Wait())
	}()
	replies := json.NewDecoder(stdout)
	call := func(method, params string) json.RawMessage {
		fmt.Fprintf(stdin, `{"jsonrpc":"2.0","id":%q,"method":%[1]q,"params":%s}`+"\n", method, params)
		var reply struct {
			ID            string
			Result, Error json.RawMessage
		}
		for reply.ID != method {
			must(t, replies.Decode(&reply))
		}
		if reply.Error != nil {
			t.Fatalf("%s %s: %s", method, params, reply.Error)
		}
		return reply.Result
	}
	call("initialize", `{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"compat","version":"1"}}`)
	fmt.Fprintln(stdin, `{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	must(t, json.Unmarshal(call(method, params), result))
}

// callTool gives exit 1 for a call that failed.
func (w workspace) callTool(t *testing.T, name, arguments string) reply {
	var result struct {
		IsError bool
		Content []struct{ Text string }
	}
	w.request(t, "tools/call", fmt.Sprintf(`{"name":%q,"arguments":%s}`, name, arguments), &result)
	var r reply
	for _, content := range result.Content {
		r.stdout += content.Text
	}
	if result.IsError {
		r.exit = 1
	}
	return r
}

type tool struct {
	Name        string
	InputSchema *jsonschema.Schema
}

func (w workspace) tools(t *testing.T) surface {
	var result struct{ Tools []tool }
	w.request(t, "tools/list", "{}", &result)
	return describeTools(result.Tools)
}

func describeTools(tools []tool) surface {
	s := surface{}
	for _, tool := range tools {
		s.addSchema(tool.Name, tool.InputSchema)
	}
	return s
}

func (s surface) addSchema(name string, schema *jsonschema.Schema) {
	s.add(name, schema.Types...)
	if schema.Type != "" {
		s.add(name, schema.Type)
	}
	if schema.Enum != nil {
		s.add(name, demand+"a listed value")
	}
	for _, value := range schema.Enum {
		s.add(name, fmt.Sprintf("takes %v", value))
	}
	for _, property := range schema.Required {
		s.add(name, demand+property)
	}
	for property, inner := range schema.Properties {
		s.addSchema(name+"."+property, inner)
	}
	if schema.Items != nil {
		s.addSchema(name+"[]", schema.Items)
	}
}
