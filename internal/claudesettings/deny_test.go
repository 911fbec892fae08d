package claudesettings

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestDenyAddsOnlyWhatIsMissing(t *testing.T) {
	for content, want := range map[string][]string{
		``:                                  {"a", "b"},
		`{"permissions": {"allow": ["x"]}}`: {"a", "b"},
		`{"permissions": {"deny": []}}`:     {"a", "b"},
		`{"permissions": {"deny": ["theirs", "b"], "allow": ["x"]}}`: {"theirs", "b", "a"},
	} {
		path := file(t, content)
		for _, wantChange := range []bool{true, false} {
			if changed, err := Deny(path, "a", "b"); changed != wantChange || err != nil {
				t.Fatalf("%s: got %t and %v, want %t", content, changed, err, wantChange)
			}
		}
		var got struct {
			Permissions struct{ Deny, Allow []string }
		}
		if err := json.Unmarshal([]byte(read(path)), &got); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(got.Permissions.Deny, want); diff != "" || len(got.Permissions.Allow) != strings.Count(content, "allow") {
			t.Errorf("%s became %s", content, read(path))
		}
	}
}

func TestDenyLeavesAStrangeFileAlone(t *testing.T) {
	for _, content := range []string{`{"permissions": {"deny": "all"}}`, `{"permissions": []}`, `{"permissions": `} {
		path := file(t, content)
		if _, err := Deny(path, "a"); err == nil || read(path) != content {
			t.Errorf("%s: got %v, and %s", content, err, read(path))
		}
	}
}
