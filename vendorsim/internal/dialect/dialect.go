// Package dialect answers a vendor API request in the style that its client expects.
package dialect

import (
	"encoding/json"
	"mime"
	"net/http"
	"regexp"
	"strings"
)

// Vendor decides the replies.
type Vendor struct {
	// TokenPath is where a connector was told to get its token.
	TokenPath string
	// The values that a login mints.
	Access, Refresh, Session, CSRF string
	// HoldsSecret reports whether text holds a credential that the connector was given.
	HoldsSecret func(text string) bool
	// Marker, when set, is carried by the records served.
	Marker string
	// Envelope is the key that holds the records: none when empty, every common one when EveryKey.
	Envelope string
}

// EveryKey is described at Vendor.Envelope.
const EveryKey = "*"

// Reply is a JSON answer, and what kind of request it answers.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte
	Login  bool
	Call   string
	// NoDialect says that the reply is the generic one, and Lists that the request looks like one for a list.
	NoDialect, Lists bool
}

type object = map[string]any

func ok(body any) Reply {
	encoded, _ := json.Marshal(body) // bodies hold only strings, numbers and valid JSON
	return Reply{Status: http.StatusOK, Body: encoded}
}

// Answer replies in the first dialect that fits r.
func (v Vendor) Answer(r Request) Reply {
	p := parse(r)
	reply := v.answer(p)
	reply.Login = reply.Login || v.isLogout(p) || p.isDiscovery()
	return reply
}

func (v Vendor) answer(p parsed) Reply {
	for _, dialect := range []func(parsed) (Reply, bool){v.jsonRPC, v.synology, v.vCenter, v.vCenterInfrastructure, v.nCentral, v.token} {
		if reply, fits := dialect(p); fits {
			return reply
		}
	}
	reply := ok(object{})
	switch {
	case v.Marker != "":
		reply = ok(v.marked(p, p.URL.Path, p.shape()))
	case p.Method == http.MethodGet:
		reply = ok([]any{})
	}
	reply.NoDialect, reply.Lists = true, p.shape() == page
	return reply
}

var loginCall = regexp.MustCompile(`(?i)^((user|auth|session)\.)?(login|authenticate)$`)

func (v Vendor) jsonRPC(p parsed) (Reply, bool) {
	var call struct {
		Version string          `json:"jsonrpc"`
		ID      json.RawMessage `json:"id"`
		Method  string          `json:"method"`
	}
	if json.Unmarshal(p.Body, &call) != nil || call.Version != "2.0" {
		return Reply{}, false
	}
	var result any = []any{}
	login := p.getsOrPosts() && loginCall.MatchString(call.Method) && v.secretInBody(p)
	if login {
		result = v.Session
	} else if v.Marker != "" {
		result = v.marked(p, p.URL.Path+"#"+call.Method, shapeOfCall(call.Method))
	}
	reply := ok(object{"jsonrpc": "2.0", "id": call.ID, "result": result})
	if call.ID == nil { // a notification
		reply = ok(object{})
	}
	reply.Login, reply.Call = login, call.Method
	return reply, true
}

func (v Vendor) synology(p parsed) (Reply, bool) {
	params := p.query
	if kind, _, _ := mime.ParseMediaType(p.Header.Get("Content-Type")); kind == "application/x-www-form-urlencoded" {
		params = p.fields()
	}
	api, method := strings.ToUpper(valueOf(params, "api")), valueOf(params, "method")
	if !strings.HasPrefix(p.URL.Path, "/webapi/") || !strings.HasPrefix(api, "SYNO.") {
		return Reply{}, false
	}
	// A request that names two calls may be taken for either.
	oneCall := all(p.fields(), func(f field) bool {
		return (f.name != "api" || strings.EqualFold(f.value, api)) && (f.name != "method" || strings.EqualFold(f.value, method))
	})
	var data any = object{}
	login := false
	switch {
	case api == "SYNO.API.INFO":
		data, login = object{"SYNO.API.Auth": object{"path": "entry.cgi", "minVersion": 1, "maxVersion": 7}}, true
	case api == "SYNO.API.AUTH" && strings.EqualFold(method, "login") && oneCall:
		data, login = object{"sid": v.Session, "synotoken": v.CSRF}, true
	case api == "SYNO.API.AUTH" && strings.EqualFold(method, "logout"):
		login = true
	case v.Marker != "":
		if v.Envelope == "" {
			v.Envelope = EveryKey // its data is always an object
		}
		data = v.marked(p, api+"#"+method, shapeOfCall(method))
	}
	reply := ok(object{"success": true, "data": data})
	reply.Login, reply.Call = login && oneCall && !p.opaque && p.getsOrPosts(), method
	return reply, true
}

func (v Vendor) vCenter(p parsed) (Reply, bool) {
	if p.Method != http.MethodPost || p.URL.Path != "/api/session" {
		return Reply{}, false
	}
	reply := ok(v.Session)
	reply.Status, reply.Login = http.StatusCreated, v.isLogin(p) || p.getsOrPosts() && !p.opaque && len(p.fields()) == 0
	return reply, reply.Login || v.mayWantToken(p)
}

var infrastructureLogin = regexp.MustCompile(`^/sdk/vim25/[0-9.]+/SessionManager/[^/]+/Login$`)

// vCenterInfrastructure is vCenter's second API, which has a session of its own.
func (v Vendor) vCenterInfrastructure(p parsed) (Reply, bool) {
	if p.Method != http.MethodPost || !infrastructureLogin.MatchString(p.URL.Path) {
		return Reply{}, false
	}
	reply := ok(object{})
	reply.Header = http.Header{"Vmware-Api-Session-Id": {v.Session}}
	reply.Login = p.getsOrPosts() && v.secretInBody(p) && v.onlyLoginFields(p)
	return reply, reply.Login || v.mayWantToken(p)
}

func (v Vendor) nCentral(p parsed) (Reply, bool) {
	if p.Method != http.MethodPost || p.fromEnd(1) != "auth" || (p.fromEnd(0) != "authenticate" && p.fromEnd(0) != "refresh") {
		return Reply{}, false
	}
	reply := ok(object{"tokens": object{
		"access":  object{"token": v.Access, "type": "Bearer", "expirySeconds": 3600},
		"refresh": object{"token": v.Refresh, "type": "Body", "expirySeconds": 90000},
	}})
	reply.Login = v.isLogin(p)
	return reply, reply.Login || v.mayWantToken(p)
}

func (v Vendor) token(p parsed) (Reply, bool) {
	login := v.isLogin(p)
	if !login && !v.mayWantToken(p) {
		return Reply{}, false
	}
	body := object{"access_token": v.Access, "token_type": "Bearer", "expires_in": 3600}
	if p.URL.Path != v.TokenPath && valueOf(p.fields(), "granttype") == "" {
		// Outside OAuth every vendor has its own name for it.
		body["token"], body["accessToken"] = v.Access, v.Access
	}
	reply := ok(body)
	reply.Login = login
	return reply, true
}
