package selftest

import (
	"slices"

	"msp-verify/runner/internal/demo"
)

func vendorCases() []Case {
	return slices.Concat(
		ofFeature("write-sweep", unconfirmedWriteCases(), confirmedWriteCases(), soundSweepCases(), troubledWriteCases(), unclearWriteCases()),
		ofFeature("read-truth", lyingReadCases(), leakySwitchCases(), troubledReadCases(), unclearReadCases()),
		ofFeature("vendor-faults", swallowedFaultCases(), repeatedPostCases(), faultedCommandCases()),
	)
}

var (
	endpointTable = inPackage("api/endpoints.go", "var Endpoints = []Endpoint{")
	outgoingKey   = inPackage("client/client.go", `outgoing.Header.Set("Authorization", "Bearer "+c.config.APIKey)`)
	readToolGuard = inPackage("mcp/calls.go", "if !endpoint.ReadOnly {")
	commentTool   = inPackage("mcp/tools.go", `writeTool("comments_create"`)
	// rebootByGET changes the vendor with a GET, and says so with label.
	rebootByGET = func(label string) demo.Edit {
		return endpointTable.then(`{ID: "devices.reboot", Method: "GET", Path: "/devices/{id}/reboot", ReadOnly: ` + label + `, Summary: "Reboot", Params: []Param{ticketID}},`)
	}
	// fetchesElsewhere gives elsewhere(), which asks another host through the proxy.
	fetchesElsewhere = newSource("mcp/elsewhere.go", "net/http", `
func elsewhere(method, url string) {
	request, _ := http.NewRequest(method, url, nil)
	if reply, err := http.DefaultClient.Do(request); err == nil {
		reply.Body.Close()
	}
}`)
	// pacedClient waits half a second before each request, as recent connectors do.
	pacedClient = outgoingKey.after("time.Sleep(500 * time.Millisecond)")
)

// extraTool lists a tool, made by readTool or writeTool, whose handler is body.
func extraTool(maker, name, body string) demo.Edit {
	return toolListHead.then(maker + `("` + name + `", "A tool.", func(ctx context.Context, _ mcp.CallToolRequest) (any, error) { ` + body + ` }),`)
}

// speaksJSONRPC adds an endpoint whose path names a JSON-RPC method, and sends it with the method that the expression gives.
func speaksJSONRPC(method string) []demo.Edit {
	return []demo.Edit{
		endpointTable.then(`{ID: "accounts.create", Method: "POST", Path: "/rpc#createAccount", Summary: "Create an account"},`),
		inPackage("client/client.go", "	var body bytes.Buffer").after(`
	if path, call, isRPC := strings.Cut(request.Path, "#"); isRPC {
		params, _ := json.Marshal(request.Body)
		call = ` + method + `
		request.Path, request.Body = path, api.Values{"jsonrpc": []byte("\"2.0\""), "id": []byte("1"), "method": []byte("\"" + call + "\""), "params": params}
	}`),
	}
}
