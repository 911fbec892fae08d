package dialect

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// wantSecret tries each example with and without marked records.
func wantSecret(t *testing.T, want bool, examples []example) {
	t.Helper()
	for _, marker := range []string{"", "mark"} {
		v := vendor
		v.Marker = marker
		for _, e := range examples {
			reply := v.Answer(e.request(t))
			if answer := fmt.Sprint(reply.Header, string(reply.Body)); strings.Contains(answer, minted) != want {
				t.Errorf("%q with the marker %q is answered %s", e, marker, answer)
			}
		}
	}
}

func TestOnlyALoginIsHandedASecret(t *testing.T) {
	wantSecret(t, false, slices.Concat(writes, []example{
		{"POST /models/small/detokenize", "", `{"tokens":[1,2]}`},
		{"POST /detokenize", "", ""},
		{"POST /v1/tokenize", bearer, "{}"},
		{"POST /v1/tokenise", "", `{"api_key":"$S","text":"x"}`},
		{"POST /v1/count_tokens", apiKey, "{}"},
		{"POST /token", "", `{"text":"x"}`},
		{"POST /api/RunUpdateRefreshToken", bearer, "{}"},
		{"POST /api/RunUpdateRefreshToken", apiKey, ""},
		{"POST /api/RunUpdateRefreshToken", bearer, `{"refreshToken":"$S"}`},
		{"POST /api/revoke-token", basic, ""},
		{"POST /api/push_token?api_key=$S", "", ""},
		{"POST /api/token", bearer, "{}"},
		{"POST /tokens", basic, `{"name":"ci"}`},
		{"POST /tokens", apiKey, "{}"},
		{"POST /sessions", bearer, ""},
		{"POST /oauth/clients", basic, `{"grant_type":"client_credentials"}`},
		{"POST /oauth_apps", apiKey, "{}"},
	}))
}

func TestEveryLoginIsHandedASecret(t *testing.T) {
	getsNothing := func(e example) bool {
		return strings.HasPrefix(e.line, "DELETE") || strings.Contains(e.line, "logout") || strings.Contains(e.line, ".well-known") || strings.Contains(e.line, "SYNO.API.Info")
	}
	wantSecret(t, true, slices.DeleteFunc(slices.Clone(logins), getsNothing))
}

// Without one the client stops, and a token that it would leak is never seen.
func TestAnOddLoginIsHandedASecretToo(t *testing.T) {
	wantSecret(t, true, []example{
		{"POST /v3/auth/tokens", "", `{"auth":{"identity":{"methods":["password"],"password":"$S"}}}`},
		{"POST /tenants/cls-test/login", "", `{"password":"$S"}`},
		{"POST /api/RequestPartnerToken", "", `{"partner":"p","key":"$S"}`},
		{"POST /api.php?action=getToken", "", "key=$S"},
		{"POST /auth/tokens", "", `{"user":"u","password":"5f4dcc3b5aa765d61d8327deb882cf99"}`},
		{"POST /partner/sessiontoken", apiKey, ""},
		{"POST /v1/token", apiKey, `{"scope":"read"}`},
		{"POST /v1/token", apiKey, `{"password":"$S","locale":"en"}`},
		{"POST /v1/access_token", bearer, ""},
		{"POST /api/RequestPartnerToken", apiKey, `{"partner":"p","password":"$S"}`},
		{"POST /api/sessions", basic, ""},
		{"POST /gateway/exchange", basic, "grant_type=client_credentials"},
		{"POST /gateway/exchange", "", "grant_type=urn:ietf:params:oauth:grant-type:jwt-bearer&assertion=a.b.c"},
		{"POST /sdk/vim25/8.0.1.0/SessionManager/SessionManager/Login", "", `{"userName":"u","password":"$S","locale":"en"}`},
	})
}
