// Package standin draws the random values that stand in for a user's credentials.
package standin

import (
	"crypto/rand"
	"fmt"
	mathrand "math/rand/v2"
	"regexp"
	"slices"

	"msp-verify/internal/redact"
	"msp-verify/runner/internal/subject"
	"msp-verify/vendorsim"
)

// Filler is the value of a required variable that is neither an address nor a credential.
const Filler = "cls-test"

// The names in StandIns.Secrets of the secrets that are no variable's.
const (
	HTTPTokenName      = "http-token"
	WrongHTTPTokenName = "wrong-http-token"
	AccessTokenName    = "access-token"
	RefreshTokenName   = "refresh-token"
	SessionTokenName   = "session-token"
	CSRFTokenName      = "csrf-token"
)

// fileName matches a variable that holds the path of a credential and not the credential.
var fileName = regexp.MustCompile(`(?i)(_|KEY)(FILE|PATH|DIR)$`)

// Draw returns a copy of c in which every credential has a value, and the run's other random values.
//
// A credential that names a file is left out. The sandbox has no such file, and a
// path that cannot be opened would stop a connector that also takes the value itself.
func Draw(c subject.Subject) (subject.Subject, subject.StandIns, error) {
	var seed [32]byte
	rand.Read(seed[:])
	return draw(c, seed)
}

func draw(c subject.Subject, seed [32]byte) (subject.Subject, subject.StandIns, error) {
	d := &drawer{random: mathrand.New(mathrand.NewChaCha8(seed)), taken: map[string]bool{}}
	d.take(c.Slug)
	variables := slices.DeleteFunc(slices.Clone(c.Variables), func(v subject.Variable) bool {
		return v.Kind == subject.Credential && v.Value == "" && fileName.MatchString(v.Name)
	})
	for i, v := range variables {
		var err error
		if variables[i].Value, err = d.value(v, c.Variables); err != nil {
			return subject.Subject{}, subject.StandIns{}, fmt.Errorf("draw a stand-in for %s: %w", v.Name, err)
		}
	}
	c.Variables = variables
	standIns := subject.StandIns{
		HTTPToken:      d.secret(HTTPTokenName, hexDigits, 64),
		WrongHTTPToken: d.secret(WrongHTTPTokenName, hexDigits, 64),
		Tokens: vendorsim.Tokens{
			Access:  d.secret(AccessTokenName, alphanumeric, opaqueLength),
			Refresh: d.secret(RefreshTokenName, alphanumeric, opaqueLength),
			Session: d.secret(SessionTokenName, alphanumeric, opaqueLength),
			CSRF:    d.secret(CSRFTokenName, alphanumeric, opaqueLength),
		},
		Marker: d.text(lowerCase, 20),
	}
	standIns.Secrets = d.secrets
	for _, decoy := range subject.Decoys {
		// A name that is looked up loses its letter case.
		standIns.Decoys = append(standIns.Decoys, redact.Secret{Name: decoy.Name, Value: d.text(lowerCase, opaqueLength)})
	}
	return c, standIns, nil
}

func (d *drawer) value(v subject.Variable, all []subject.Variable) (string, error) {
	switch {
	case v.Kind == subject.Plain && v.Value == Filler:
		return plainValue(v.Name), nil
	case v.Kind != subject.Credential:
		return v.Value, nil
	case templatePart.MatchString(v.Value):
		return d.fill(v.Name, v.Value)
	}
	return shapeOf(v.Name, all)(d, v.Name)
}
