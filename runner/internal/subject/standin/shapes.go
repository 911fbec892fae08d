package standin

import (
	"encoding/base64"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"msp-verify/runner/internal/subject"
)

// shape draws a credential's value, and keeps its random part as a secret under name.
type shape func(d *drawer, name string) (string, error)

const uuidName = `UUID|GUID|(TENANT|SUBSCRIPTION|DIRECTORY)_ID`

// ending matches the last words of a name, so that X_PRIVATE_KEY_ID is no key.
func ending(words string) *regexp.Regexp { return regexp.MustCompile(`(?i)(^|_)(` + words + `)$`) }

// The first match wins.
var credentialShapes = []struct {
	name  *regexp.Regexp
	shape shape
}{
	{ending(`RSA_(\w+_)?(KEY|PEM)|KEY_RSA`), rsaKey},
	{ending(`PRIVATE_?KEY|PEM`), ecKey},
	{ending(`JWT|(JWT|ID)_TOKEN|ASSERTION`), jwt},
	{ending(`(T?OTP|MFA|2FA)_(SECRET|SEED|KEY)`), textOf(base32Digits)},
	{ending(`T?OTP|(T?OTP|MFA|2FA|ONE_TIME)_(CODE|PASSWORD)`), oneTimeCode},
	{ending(uuidName + `|CLIENT_ID`), uuid},
	{ending(`E_?MAIL|EMAIL_ADDRESS`), email},
	{ending(`REGION|PORT`), notSecret},
}

var plainShapes = []struct {
	name  *regexp.Regexp
	value string
}{
	{ending(`(AWS|S3)_(\w+_)?REGION`), "us-east-1"},
	{ending(`REGION`), "us"},
	{ending(`E_?MAIL|EMAIL_ADDRESS`), Filler + "@example.com"},
	{ending(uuidName), "c1a57e57-0a1b-4c2d-8e3f-4a5b6c7d8e9f"},
	{ending(`PORT`), "443"},
	{ending(`NUMBER|NUMERIC_ID`), "4217"},
}

func shapeOf(name string, all []subject.Variable) shape {
	// Beside a public key, a private key is the password half of an API key.
	if prefix, found := strings.CutSuffix(name, "PRIVATE_KEY"); found &&
		slices.ContainsFunc(all, func(v subject.Variable) bool { return v.Name == prefix+"PUBLIC_KEY" }) && !strings.Contains(name, "RSA_") {
		return textOf(alphanumeric)
	}
	for _, row := range credentialShapes {
		if row.name.MatchString(name) {
			return row.shape
		}
	}
	return textOf(alphanumeric)
}

func plainValue(name string) string {
	for _, row := range plainShapes {
		if row.name.MatchString(name) {
			return row.value
		}
	}
	return Filler
}

func notSecret(_ *drawer, name string) (string, error) { return plainValue(name), nil }

func textOf(a alphabet) shape {
	return func(d *drawer, name string) (string, error) { return d.secret(name, a, opaqueLength), nil }
}

func uuid(d *drawer, name string) (string, error) {
	return d.keep(name, d.unique(func() string {
		part := func(length int) string { return d.mixed(hexDigits, length) }
		// 4 is the version, and 8 the variant.
		return part(8) + "-" + part(4) + "-4" + part(3) + "-8" + part(3) + "-" + part(12)
	})), nil
}

// email has a random domain too, or a guard would withhold every mention of a common one.
func email(d *drawer, name string) (string, error) {
	return d.secret(name, lowerCase, 20) + "@" + d.text(lowerCase, 10) + ".test", nil
}

// oneTimeCode starts with 0, so that no process id or size is ever mistaken for it.
func oneTimeCode(d *drawer, name string) (string, error) {
	return d.keep(name, fmt.Sprintf("0%d", 10000+d.random.IntN(90000))), nil
}

// jwt is valid for a day. Only the signature is secret: the rest looks like any other token's.
func jwt(d *drawer, name string) (string, error) {
	now := time.Now()
	claims := fmt.Appendf(nil, `{"sub":%q,"iat":%d,"exp":%d}`, d.text(lowerCase, 12), now.Add(-time.Minute).Unix(), now.Add(24*time.Hour).Unix())
	encode := base64.RawURLEncoding.EncodeToString
	return encode([]byte(`{"alg":"HS384","typ":"JWT"}`)) + "." + encode(claims) + "." + d.secret(name, alphanumeric, 64), nil
}
