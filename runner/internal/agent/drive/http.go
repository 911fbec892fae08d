package drive

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"

	"msp-verify/runner/internal/limit"
	"msp-verify/runner/internal/observation"
)

const (
	httpLimit = 15 * time.Second
	// SessionHeader carries an HTTP session's id.
	SessionHeader = "Mcp-Session-Id"
)

// HTTPRequest is one request to a server. It is sent as given, which an MCP client would not do.
type HTTPRequest struct {
	// Name says what is being tried.
	Name string
	// Verb is POST when empty.
	Verb string
	// Method is the JSON-RPC method; with none, no body is sent.
	Method mcp.MCPMethod
	Params any
	// Revision is the one that was agreed, if any was.
	Revision string
	// Header may hold Host.
	Header http.Header
}

// Bearer is a header that offers token.
func Bearer(token string) http.Header { return http.Header{"Authorization": {"Bearer " + token}} }

// Greet opens a talk over HTTP in the first revision that the server takes. If it takes none, the answer is that to the first offer.
func (s *Session) Greet(file string, port int, name string, header http.Header) (first observation.Answer) {
	for i, revision := range handshakeFirst {
		ask := HTTPRequest{Name: name, Method: mcp.MethodInitialize, Params: initializeParams(revision, ClientName, false), Header: header}
		if revision == stateless {
			ask.Method, ask.Params, ask.Revision = mcp.MethodServerDiscover, nil, stateless
		}
		answer := s.Ask(file, port, ask)
		if i == 0 {
			first = answer
		}
		if answer.Result != nil {
			var chosen struct{ ProtocolVersion string }
			_ = json.Unmarshal(answer.Result, &chosen) // what is malformed names no revision
			if answer.Revision = ask.Revision; slices.Contains(mcp.LegacyProtocolVersions(), chosen.ProtocolVersion) {
				answer.Revision = chosen.ProtocolVersion
			}
			return answer
		}
		if answer.Status == 0 || answer.Status == http.StatusUnauthorized || answer.Status == http.StatusForbidden {
			break
		}
	}
	return first
}

// Ask sends one request to a port on loopback. file is where the caller will keep the answer.
func (s *Session) Ask(file string, port int, ask HTTPRequest) observation.Answer {
	ctx, cancel := context.WithTimeout(s.ctx, min(httpLimit, s.StepLimit))
	defer cancel()
	answer := observation.Answer{Name: ask.Name}
	if mcp.IsModernProtocol(ask.Revision) {
		ask.Params = s.withMeta(ask.Params, ClientName, false)
	}
	request, err := http.NewRequestWithContext(ctx, cmp.Or(ask.Verb, http.MethodPost), "http://"+Loopback(port)+s.Subject.HTTP.Path, bytes.NewReader(s.requestBody(ask)))
	if !s.Must("make an HTTP request", err) {
		return answer
	}
	request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	if ask.Revision >= mcp.ProtocolVersion20250618 {
		request.Header.Set(mcp.HeaderProtocolVersion, ask.Revision)
	}
	if ask.Method != "" {
		for name, value := range mcp.StandardHeaders(ask.Revision, ask.Method, s.encode(ask.Params, "")) {
			request.Header.Set(name, value)
		}
	}
	maps.Copy(request.Header, ask.Header)
	request.Host = cmp.Or(ask.Header.Get("Host"), request.Host)
	// A bare transport follows no redirect and uses no proxy.
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		answer.Error = s.Excerpt(err.Error())
		return answer
	}
	defer response.Body.Close()
	answer.Status, answer.Session = response.StatusCode, response.Header.Get(SessionHeader)
	message := readMessage(response, ask.Method != "")
	s.scan(file, message)
	answer.Head = s.Head(string(message), 300)
	var reply transport.JSONRPCResponse
	if json.Unmarshal(message, &reply) == nil {
		answer.Result = reply.Result
	}
	return answer
}

func (s *Session) requestBody(ask HTTPRequest) []byte {
	switch {
	case ask.Method == "":
		return nil
	case strings.HasPrefix(string(ask.Method), "notifications/"):
		return s.encode(mcp.JSONRPCNotification{JSONRPC: mcp.JSONRPC_VERSION, Notification: mcp.Notification{Method: string(ask.Method)}}, "")
	}
	return s.encode(transport.JSONRPCRequest{JSONRPC: mcp.JSONRPC_VERSION, ID: mcp.NewRequestId(1), Method: string(ask.Method), Params: ask.Params}, "")
}

// readMessage returns the body, or of an event stream the first data that is JSON and no request or notification.
// A stream is read only when an answer is due, since it may stay open for ever.
func readMessage(response *http.Response, answerDue bool) []byte {
	body := io.LimitReader(response.Body, limit.Output)
	if !strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream") {
		whole, _ := io.ReadAll(body) // a cut body is judged by what came
		return whole
	}
	lines := bufio.NewScanner(body)
	lines.Buffer(nil, limit.Output)
	for answerDue && lines.Scan() {
		if data, isData := bytes.CutPrefix(lines.Bytes(), []byte("data:")); isData && json.Valid(data) && !namesMethod(data) {
			return data
		}
	}
	return nil
}

func namesMethod(message []byte) bool {
	var call struct{ Method string }
	return json.Unmarshal(message, &call) == nil && call.Method != ""
}
