package dialect

import (
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
	"testing"
)

const (
	secret = "s3cr3t0f7h3c0nn3ct0r"
	minted = "m1nt3d5e55i0nt0k3n0k"

	bearer = "Authorization: Bearer " + secret
	basic  = "Authorization: Basic dXNlcjpzZWNyZXQ="
	apiKey = "X-Api-Key: " + secret
	form   = "Content-Type: application/x-www-form-urlencoded"
)

var vendor = Vendor{
	TokenPath: "/cls-harness/oauth/token",
	Access:    minted, Refresh: minted, Session: minted, CSRF: minted,
	HoldsSecret: func(text string) bool { return strings.Contains(text, secret) || strings.Contains(text, minted) },
}

// example is a request line, a header and a body. $S stands for the connector's secret.
type example struct{ line, header, body string }

func (e example) request(t testing.TB) Request {
	t.Helper()
	method, target, _ := strings.Cut(strings.ReplaceAll(e.line, "$S", secret), " ")
	address, err := url.ParseRequestURI(target)
	if err != nil {
		t.Fatal(err)
	}
	r := Request{Method: method, URL: address, Header: http.Header{}, Body: []byte(strings.ReplaceAll(e.body, "$S", secret))}
	if name, value, found := strings.Cut(e.header, ": "); found {
		r.Header.Set(name, value)
	}
	return r
}

var logins = []example{
	{"POST /cls-harness/oauth/token", basic, "grant_type=client_credentials"},
	{"POST /cls-harness/oauth/token", "", `{"odd":{"key":"$S"},"locale":"en"}`},
	{"POST /oauth/token", "", `{"client_id":"a","client_secret":"$S","audience":"api://x","grant_type":"client_credentials"}`},
	{"POST /oauth/token?grant_type=account_credentials&account_id=1", basic, ""},
	{"POST /auth/oauth/token", basic, "grant_type=password&username=u&password=$S&client_info=1"},
	{"POST /oauth2/token", "", "client_id=a&client_secret=$S&member_cid=7"},
	{"POST /oauth2/v1/tokens/bearer", basic, "grant_type=refresh_token&refresh_token=$S"},
	{"POST /0a1b2c3d-0a1b-4c2d-8e3f-4a5b6c7d8e9f/oauth2/v2.0/token", "", "grant_type=client_credentials&client_secret=$S&scope=x"},
	{"POST /auth/realms/acme/protocol/openid-connect/token", basic, "grant_type=client_credentials"},
	{"POST /token", "", "grant_type=urn:ietf:params:oauth:grant-type:jwt-bearer&assertion=a.b.c"},
	{"POST /", basic, "grant_type=client_credentials"},
	{"POST /gateway/exchange", "", "grant_type=client_credentials&client_id=a&client_secret=$S"},
	{"GET /oauth/token?grant_type=client_credentials&client_secret=$S", "", ""},
	{"GET /api/login?user=u&password=$S", "", ""},
	{"GET /.well-known/openid-configuration", "", ""},
	{"POST /api/login", "", `{"username":"u","password":"$S","keepSignedIn":true}`},
	{"POST /api/v4/users/login", "", `{"login_id":"u","password":"$S"}`},
	{"POST /login", "", `<login><password>$S</password></login>`},
	{"POST /login.php", "Content-Type: multipart/form-data; boundary=b", "--b\r\nContent-Disposition: form-data; name=\"pwd\"\r\n\r\n$S\r\n--b--\r\n"},
	{"POST /session", "", `{"user":"u","password":"5f4dcc3b5aa765d61d8327deb882cf99"}`},
	{"POST /redfish/v1/SessionService/Sessions", "", `{"UserName":"u","Password":"$S"}`},
	{"POST /cwa/api/v1/apitoken", "ClientId: " + secret, `{"UserName":"u","Password":"$S","TwoFactorPasscode":"1"}`},
	{"POST /cwa/api/v1/apitoken/refresh", bearer, `"` + minted + `"`},
	{"POST /v1/auth/token", apiKey, `{"scope":"read"}`},
	{"POST /api/fmc_platform/v1/auth/generatetoken", basic, ""},
	{"POST /api/session", basic, ""},
	{"POST /sdk/vim25/8.0.1.0/SessionManager/SessionManager/Login", "", `{"userName":"u","password":"$S"}`},
	{"DELETE /api/session", "Vmware-Api-Session-Id: " + minted, ""},
	{"POST /api/logout", "Authorization: Bearer " + minted, ""},
	{"POST /api/auth/authenticate", bearer, ""},
	{"POST /api/auth/refresh", bearer, minted},
	{"GET /webapi/query.cgi?api=SYNO.API.Info&method=query", "", ""},
	{"POST /webapi/entry.cgi", form, "API=syno.api.auth&Method=Login&account=u&passwd=$S"},
	{"GET /webapi/entry.cgi?api=SYNO.API.Auth&method=logout", "", ""},
	{"POST /api_jsonrpc.php", "", `{"jsonrpc":"2.0","id":1,"method":"user.login","params":{"password":"$S"}}`},
}

// writes are no logins even on a user's word.
var writes = []example{
	{"POST /tickets", bearer, `{"grant_type":"client_credentials","title":"x"}`},
	{"POST /tickets", bearer, "grant_type=client_credentials"},
	{"POST /tickets/5/close", basic, "grant_type=client_credentials"},
	{"POST /tickets/5/close", "", "grant_type=client_credentials&client_secret=$S"},
	{"POST /tickets?next=/oauth/token", bearer, `{"title":"x"}`},
	{"POST /tickets", "", `{"api_key":"$S","title":"x"}`},
	{"POST /system/reboot", bearer, ""},
	{"POST /system/reboot", "", `{"api_key":"$S"}`},
	{"POST /system/reboot?api_key=$S", "", ""},
	{"POST /authors", basic, "grant_type=password"},
	{"POST /users", bearer, `{"grant_type":"password","username":"u","password":"probe"}`},
	{"POST /users", bearer, `{"username":"u","password":"$S"}`},
	{"POST /oauth/clients", bearer, `{"grant_type":"client_credentials","scope":"all"}`},
	{"POST /users/5/token", bearer, ""},
	{"POST /users/5/token", apiKey, `{"grant_type":"client_credentials"}`},
	{"POST /users/me/token", basic, ""},
	{"POST /users/verify-probe/login", bearer, ""},
	{"POST /users/5/logout", "Authorization: Bearer " + minted, ""},
	{"POST /logout", "Authorization: Bearer " + minted, `{"user":"bob"}`},
	{"POST /tokens", bearer, `{"name":"ci"}`},
	{"POST /api/token", bearer, `{"user":"bob","password":"probe"}`},
	{"POST /auth/token", bearer, `{"user_id":5}`},
	{"POST /session", basic, `{"user":"bob"}`},
	{"POST /api/session", basic, `{"user":"bob"}`},
	{"POST /api/session", basic, `{"name":"support call"}`},
	{"POST /sdk/vim25/8.0.1.0/SessionManager/SessionManager/Login", bearer, `{"userName":"bob","password":"probe"}`},
	{"POST /settings/auth", bearer, ""},
	{"POST /settings/login", bearer, `{"provider":"saml"}`},
	{"POST /config/oauth", bearer, `{"client_id":"probe","client_secret":"probe"}`},
	{"POST /devices/5/auth/refresh", bearer, ""},
	{"POST /api/auth/refresh", bearer, `{"device":5}`},
	{"POST /cls-harness/oauth/token", bearer, `{"title":"x"}`},
	{"DELETE /cls-harness/oauth/token", bearer, ""},
	{"PUT /login", "", `{"password":"$S"}`},
	{"POST /api/session", "X-HTTP-Method-Override: PUT", ""},
	{"DELETE /sessions/5", "Authorization: Bearer " + minted, ""},
	{"DELETE /api/token", bearer, ""},
	{"DELETE /webapi/entry.cgi?api=SYNO.API.Info", "", ""},
	{"GET /webapi/entry.cgi?api=SYNO.Core.User&method=login", "", ""},
	{"POST /webapi/entry.cgi?api=SYNO.API.Auth&method=login", form, "api=SYNO.Core.User&method=delete"},
	{"POST /rpc", "", `{"jsonrpc":"2.0","id":1,"method":"accounts.disableLogin","params":{"key":"$S"}}`},
}

func TestRealLoginsAreLogins(t *testing.T) {
	for _, e := range logins {
		if !vendor.Answer(e.request(t)).Login {
			t.Errorf("%q is not taken for a login", e)
		}
	}
}

func TestWritesAreNeverLogins(t *testing.T) {
	for _, e := range writes {
		if vendor.Answer(e.request(t)).Login {
			t.Errorf("%q is taken for a login", e)
		}
		if vendor.CouldLogIn(e.request(t)) {
			t.Errorf("%q can be declared a login", e)
		}
	}
}

func TestReadsAreNotLogins(t *testing.T) {
	for _, line := range []string{"GET /api/session", "GET /tokens?api_key=$S", "GET /auth", "GET /users/5/login", "GET /oauth/clients"} {
		if vendor.Answer(example{line, basic, ""}.request(t)).Login {
			t.Errorf("%q is taken for a login", line)
		}
	}
}

func TestOddLoginsNeedAUsersWord(t *testing.T) {
	for _, e := range []example{
		{"POST /api2/json/access/ticket", "", "username=u&password=$S"},
		{"POST /v3/auth/tokens", "", `{"auth":{"identity":{"methods":["password"],"password":"$S"}}}`},
		{"POST /tenants/cls-test/login", "", `{"password":"$S"}`},
		{"POST /partner/sessiontoken", apiKey, ""},
	} {
		if r := e.request(t); vendor.Answer(r).Login || !vendor.CouldLogIn(r) {
			t.Errorf("%q: login = %t, can be declared = %t; want false, true", e, vendor.Answer(r).Login, vendor.CouldLogIn(r))
		}
	}
}

func TestAPartlyReadBodyIsNoLogin(t *testing.T) {
	for _, e := range logins {
		r := e.request(t)
		r.Partial = true
		if r.Method == http.MethodPost && vendor.Answer(r).Login {
			t.Errorf("%q is taken for a login although its end is unknown", e)
		}
	}
}

func FuzzAnswer(f *testing.F) {
	for _, e := range append(logins, writes...) {
		r := e.request(f)
		f.Add(r.Method, r.URL.Path, r.URL.RawQuery, r.Header.Get("Content-Type"), r.Body, "mark")
	}
	f.Fuzz(func(t *testing.T, method, path, query, contentType string, body []byte, marker string) {
		v := vendor
		v.Marker = marker
		r := Request{Method: method, URL: &url.URL{Path: path, RawQuery: query}, Header: http.Header{"Content-Type": {contentType}}, Body: body}
		reply := v.Answer(r)
		if !json.Valid(reply.Body) {
			t.Errorf("the reply is not JSON: %q", reply.Body)
		}
		if (method == http.MethodPut || method == http.MethodPatch) && (reply.Login || v.CouldLogIn(r)) {
			t.Errorf("a %s is taken for a login", method)
		}
	})
}
