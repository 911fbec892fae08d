package redact

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"net/url"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const token = "n7Qx+Lw9/Zk2?Vb8~Tr5>Hy3Jm6Pd4Cf"

var redactor = New(Secret{"TOKEN", token}, Secret{"CODE", "481516"}, Secret{"PIN", "#p1n!"}, Secret{"RAW", "\xff\xfe"}, Secret{"UNSET", ""})

func TestEverySpellingIsFoundAndRemoved(t *testing.T) {
	spellings := map[string]string{
		token:                                   "plain",
		token[5:17]:                             "plain",
		url.QueryEscape(token):                  "url",
		eachByte("%%%02x", token):               "url",
		eachByte(`\u%04x`, token):               "json",
		eachByte(`\\u%04x`, token):              "json",
		hex.EncodeToString([]byte(token)):       "hex",
		eachByte("%02X", token[len(token)-12:]): "hex",
	}
	for _, user := range []string{"", "u", "u:"} {
		spellings[base64.StdEncoding.EncodeToString([]byte(user+token))] = "base64"
		spellings[base64.RawURLEncoding.EncodeToString([]byte(user+token))] = "base64"
	}
	for spelling, encoding := range spellings {
		text := "before " + spelling + " after"
		matches, clean := redactor.Find([]byte(text)), redactor.String(text)
		if len(matches) == 0 || matches[0].Name != "TOKEN" || matches[0].Encoding != encoding {
			t.Errorf("%q: got %+v, want %s", text, matches, encoding)
		}
		// Base64 keeps the few characters that the secret shares with its neighbours.
		if left := strings.ReplaceAll(clean, Mask, ""); len(left) > len("before  after")+8 || !strings.HasPrefix(left, "before ") || !strings.HasSuffix(left, " after") {
			t.Errorf("%q became %q", text, clean)
		}
	}
}

func TestAnyCaseRemovesASecretThatLostItsCase(t *testing.T) {
	for _, spelling := range []string{token, strings.ToLower(token), strings.ToUpper(token)} {
		if got := NewAnyCase(Secret{"TOKEN", token}).String(spelling + ".invalid"); got != Mask+".invalid" {
			t.Errorf("%q became %q", spelling, got)
		}
	}
}

func TestString(t *testing.T) {
	for text, want := range map[string]string{
		"ends in ****" + token[len(token)-4:]: "",
		token[:window-1]:                      "",
		eachByte("%02x", token[:window-1]):    "",
		"id 14815162, x481516":                "",
		token + " " + token:                   Mask + " " + Mask,
		"code=481516&481516":                  "code=" + Mask + "&" + Mask,
		`"code:\n481516"`:                     `"code:\n` + Mask + `"`,
		"pin #p1n! here":                      "pin " + Mask + " here",
		"a\xff\xfeb":                          "a" + Mask + "b",
		`"\` + token + `"`:                    `"` + Mask + `"`,
		`"\\` + token + `"`:                   `"\\` + Mask + `"`,
	} {
		if want == "" {
			want = text
		}
		if got := redactor.String(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestFindGivesPlacesInOrder(t *testing.T) {
	data := []byte("481516 " + token)
	if diff := cmp.Diff(redactor.Find(data), []Match{{"CODE", "plain", 0, 6}, {"TOKEN", "plain", 7, len(data)}}); diff != "" {
		t.Error(diff)
	}
	if got := (*Redactor)(nil).String(token); got != token {
		t.Errorf("a nil Redactor gave %q", got)
	}
}

func FuzzRedact(f *testing.F) {
	f.Add("before", "after", uint8(0))
	f.Add("\x07", "\"", uint8(2))
	f.Add("\n", "\\", uint8(1))
	const secret = "n7QxLw9Zk2Vb8Tr5Hy3Jm6Pd4Cf"
	r := New(Secret{"S", secret})
	f.Fuzz(func(t *testing.T, before, after string, cut uint8) {
		// The escape of what stands before may supply the secret's first characters.
		piece := secret[int(cut)%(len(secret)-window):]
		quoted, _ := json.Marshal(before + piece + after)
		for _, text := range []string{before + piece + after, string(quoted)} {
			if clean := r.String(text); strings.Contains(clean, piece[:window]) || !strings.Contains(clean, Mask) {
				t.Errorf("%q became %q", text, clean)
			}
		}
		if clean := r.Bytes(quoted); !json.Valid(clean) {
			t.Errorf("%s became %s, which is not JSON", quoted, clean)
		}
	})
}

func TestMatchThatBeginsInsideAUnicodeEscape(t *testing.T) {
	r := New(Secret{"S", "1fQxLw9Zk2Vb8Tr5"})
	if got, want := r.String(`"a\u001fQxLw9Zk2Vb8Tr5"`), `"a`+Mask+`"`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
