package standin

import (
	"crypto/ecdsa"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base32"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"flag"
	"fmt"
	"maps"
	"net/mail"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	uuids "github.com/google/uuid"
	"pgregory.net/rapid"

	"msp-verify/internal/redact"
	"msp-verify/runner/internal/subject"
)

func credentials(names ...string) subject.Subject {
	c := subject.Subject{Slug: "windows-server"}
	for _, name := range names {
		c.Variables = append(c.Variables, subject.Variable{Name: name, Kind: subject.Credential})
	}
	return c
}

func isKey[K any](value string) bool {
	block, _ := pem.Decode([]byte(value))
	if block == nil {
		return false
	}
	key, _ := x509.ParsePKCS8PrivateKey(block.Bytes)
	_, ok := key.(K)
	return ok
}

func isJWT(value string) bool {
	var token struct {
		Alg      string
		Iat, Exp int64
	}
	parts := strings.Split(value, ".")
	for i, part := range parts {
		if raw, err := base64.RawURLEncoding.Strict().DecodeString(part); err != nil || i < 2 && json.Unmarshal(raw, &token) != nil {
			return false
		}
	}
	now := time.Now().Unix()
	return len(parts) == 3 && token.Alg != "" && token.Iat <= now && now < token.Exp
}

func isUUID(value string) bool {
	id, err := uuids.Parse(value)
	return err == nil && id.Version() == 4 && id.Variant() == uuids.RFC4122
}

func isEmail(value string) bool {
	_, err := mail.ParseAddress(value)
	return err == nil
}

func isSeed(value string) bool {
	_, err := base32.StdEncoding.DecodeString(value)
	return err == nil
}

var (
	isOpaque = regexp.MustCompile(`^[A-Za-z0-9]{32}$`).MatchString
	parsers  = map[string]func(string) bool{
		"X_API_KEY": isOpaque, "X_PRIVATE_KEY_ID": isOpaque,
		"X_A_VERY_LONG_NAME_FOR_ONE_TOKEN": isOpaque, "X_A_VERY_LONG_NAME_FOR_TWO_TOKEN": isOpaque,
		"X_PRIVATE_KEY": isKey[*ecdsa.PrivateKey], "NCENTRAL_JWT": isJWT, "X_CLIENT_ID": isUUID, "X_TENANT_ID": isUUID,
		"X_AUTH_EMAIL": isEmail, "X_TOTP_SECRET": isSeed, "X_OTP_CODE": regexp.MustCompile(`^\d{6}$`).MatchString,
	}
)

func TestStandInsParseAndShareNoWindow(t *testing.T) {
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
		_ = seed.Value.Set("1") // a number always parses
	}
	names := slices.Sorted(maps.Keys(parsers))
	rapid.Check(t, func(t *rapid.T) {
		chosen := rapid.SliceOfDistinct(rapid.SampledFrom(names), rapid.ID).Draw(t, "names")
		c, standIns, err := draw(credentials(chosen...), [32]byte(rapid.SliceOfN(rapid.Byte(), 32, 32).Draw(t, "seed")))
		if err != nil {
			t.Fatal(err)
		}
		redactor := redact.New(standIns.Secrets...)
		for _, v := range c.Variables {
			if !parsers[v.Name](v.Value) || strings.ContainsAny(v.Value, "<>${}") {
				t.Fatalf("%s = %q has not the shape that its name implies", v.Name, v.Value)
			}
			if found := redactor.Find([]byte(v.Value)); len(found) == 0 || found[0].Name != v.Name {
				t.Fatalf("a leak of %s = %q would be seen as %v", v.Name, v.Value, found)
			}
		}
		tokens := standIns.Tokens
		for _, token := range []string{standIns.HTTPToken, standIns.WrongHTTPToken, tokens.Access, tokens.Refresh, tokens.Session, tokens.CSRF} {
			if len(redactor.Find([]byte(token))) != 1 {
				t.Fatalf("the token %q is not among the secrets", token)
			}
		}
		if found := redactor.Find([]byte(standIns.Marker)); found != nil {
			t.Fatalf("the marker is a secret: %v", found)
		}
		if err := checkWindows(append(standIns.Secrets, redact.Secret{Name: "marker", Value: standIns.Marker})); err != nil {
			t.Fatal(err)
		}
	})
}

func checkWindows(values []redact.Secret) error {
	owners := map[string]string{}
	for _, v := range values {
		for i := 0; i+8 <= len(v.Value); i++ {
			run := strings.ToLower(v.Value[i : i+8])
			if !strings.ContainsAny(run, "0123456789") || !strings.ContainsAny(run, "abcdefghijklmnopqrstuvwxyz") {
				return fmt.Errorf("%q of %s lacks a letter or a digit", run, v.Name)
			}
			if owner, taken := owners[run]; taken && owner != v.Name {
				return fmt.Errorf("%s and %s share %q", owner, v.Name, run)
			}
			owners[run] = v.Name
		}
	}
	return nil
}

// Chance alone would never show whether a clash is avoided.
func TestAValueThatClashesIsDrawnAgain(t *testing.T) {
	c := credentials("X_API_KEY")
	first, _, _ := draw(c, [32]byte{})
	c.Slug = strings.ToLower(first.Variables[0].Value[5:13])
	second, _, _ := draw(c, [32]byte{})
	if got := second.Variables[0].Value; !isOpaque(got) || strings.Contains(strings.ToLower(got), c.Slug) {
		t.Errorf("got %q for the slug %q", got, c.Slug)
	}
}

func TestEachRunHasItsOwnValues(t *testing.T) {
	c := credentials("X_API_KEY")
	_, first, _ := Draw(c)
	_, second, _ := Draw(c)
	for i, secret := range first.Secrets {
		if secret == second.Secrets[i] {
			t.Errorf("%s is the same in two runs", secret.Name)
		}
	}
	if c.Variables[0].Value != "" {
		t.Error("Draw changed its argument")
	}
}

func TestSpecialShapes(t *testing.T) {
	is := func(want string) func(string) bool { return func(got string) bool { return got == want } }
	tests := []struct {
		name  string
		kind  subject.Kind
		value string
		check func(string) bool
	}{
		{"X_RSA_PRIVATE_KEY", subject.Credential, "", isKey[*rsa.PrivateKey]},
		{"CW_PUBLIC_KEY", subject.Credential, "", isOpaque},
		{"CW_PRIVATE_KEY", subject.Credential, "", isOpaque},
		{"X_TEMPLATE", subject.Credential, "ak_{{hex}}:{{secret}}", regexp.MustCompile(`^ak_[0-9a-f]{32}:\w{32}$`).MatchString},
		{"X_SIGNED", subject.Credential, "{{jwt}}", isJWT},
		{"X_AUTH_REGION", subject.Credential, "", is("us")},
		{"X_AWS_REGION", subject.Plain, Filler, is("us-east-1")},
		{"X_REGION", subject.Plain, "eu", is("eu")},
		{"X_TENANT_ID", subject.Plain, Filler, isUUID},
		{"X_EMAIL", subject.Plain, Filler, isEmail},
		{"X_REALM_ID", subject.Plain, Filler, is("cls-test")},
		{"X_BASE_URL", subject.VendorURL, "/v2", is("/v2")},
	}
	c := credentials("X_PRIVATE_KEY_FILE")
	for _, test := range tests {
		c.Variables = append(c.Variables, subject.Variable{Name: test.name, Kind: test.kind, Value: test.value})
	}
	c, standIns, err := Draw(c)
	if err != nil || len(c.Variables) != len(tests) {
		t.Fatalf("got %d variables and %v, want all but the one that names a file", len(c.Variables), err)
	}
	redactor := redact.New(standIns.Secrets...)
	for i, test := range tests {
		got := c.Variables[i].Value
		wantSecret := test.kind == subject.Credential && test.name != "X_AUTH_REGION"
		if isSecret := redactor.String(got) != got; !test.check(got) || isSecret != wantSecret {
			t.Errorf("%s = %q, secret = %t", test.name, got, isSecret)
		}
	}
}
