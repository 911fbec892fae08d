package subject

import (
	"slices"
	"testing"
)

func TestAnAccountNameIsPublicOnlyBesideASecret(t *testing.T) {
	id := Variable{Name: "X_CLIENT_ID", Kind: Credential}
	if got := (Subject{Variables: []Variable{id, {Name: "X_CLIENT_SECRET", Kind: Credential}}}).AccountNames(); !slices.Equal(got, []string{id.Name}) {
		t.Errorf("beside a secret: got %q", got)
	}
	if got := (Subject{Variables: []Variable{id, {Name: "X_REGION", Kind: Plain}}}).AccountNames(); got != nil {
		t.Errorf("alone: got %q", got)
	}
}
