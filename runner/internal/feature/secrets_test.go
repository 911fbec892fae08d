package feature

import (
	"io/fs"
	"slices"
	"testing"

	"msp-verify/evidence"
	"msp-verify/runner/internal/agent/drive"
	"msp-verify/runner/internal/subject"
	"msp-verify/runner/internal/wire"
	"msp-verify/vendorsim"
)

func TestJudgeSecrets(t *testing.T) {
	keyed := func(status int, foreign bool, credentials ...string) []vendorsim.Request {
		return []vendorsim.Request{{Method: "GET", Target: "/tickets", Status: status, Foreign: foreign, Credentials: credentials}}
	}
	sound := secretsSeen{
		used: keyed(200, false, "KEY"), echoed: keyed(400, false, "KEY"), redirected: keyed(307, false, "KEY"),
		earlier: wire.Earlier{Features: []string{"install"}}, public: []string{"X_CLIENT_ID"},
	}
	leaking := func(file, secret, stored string) secretsSeen {
		return altered(sound, func(s *secretsSeen) {
			s.leaks = []wire.Leak{{File: file, Secret: secret, Encoding: "hex", Stored: stored}}
		})
	}
	following := func(credentials ...string) secretsSeen {
		return altered(sound, func(s *secretsSeen) { s.redirected = append(keyed(200, true, credentials...), s.redirected...) })
	}
	printed, echoed := leaking("f9-secrets/use-doctor.json", "KEY", ""), leaking("f9-secrets/echo-doctor.json", "KEY", "")
	stored := leaking("f9-secrets/secrets-in-files.json", "KEY", "/home/log")
	idle := secretsSeen{used: keyed(200, false), echoed: keyed(400, false), redirected: keyed(307, false), earlier: sound.earlier}
	before := altered(idle, func(s *secretsSeen) {
		s.earlier.Leaks = []wire.Leak{{File: "f4-write-gating/session.jsonl", Secret: "KEY"}}
	})
	holdRulings(t, map[string]ruling{
		"clean output":          {sound.judgeOutput(), evidence.Pass, "1 requests with a credential"},
		"printed":               {printed.judgeOutput(), evidence.Fail, "KEY shows (hex) in f9-secrets/use-doctor.json"},
		"printed, not echoed":   {printed.judgeEcho(), evidence.Pass, ""},
		"an account's name":     {leaking("f9-secrets/use-doctor.json", "X_CLIENT_ID", "").judgeOutput(), evidence.Pass, ""},
		"echoed":                {echoed.judgeEcho(), evidence.Fail, "repeats the request"},
		"echoed, not printed":   {echoed.judgeOutput(), evidence.Pass, ""},
		"clean files":           {sound.judgeFiles(), evidence.Pass, ""},
		"stored":                {stored.judgeFiles(), evidence.Fail, "/home/log"},
		"a file not searched":   {altered(sound, func(s *secretsSeen) { s.unread = []string{"/big"} }).judgeFiles(), evidence.Error, "/big"},
		"followed bare":         {following().judgeRedirect(), evidence.Pass, "1 reached"},
		"followed with the key": {following("KEY").judgeRedirect(), evidence.Fail, "KEY followed"},
		"clean before":          {sound.judgeEarlier(), evidence.Pass, "1 other"},
		"leaked before":         {before.judgeEarlier(), evidence.Fail, "f4-write-gating"},
		"nothing before":        {altered(sound, func(s *secretsSeen) { s.earlier = wire.Earlier{} }).judgeEarlier(), evidence.Skip, ""},
		"idle output":           {idle.judgeOutput(), evidence.Skip, ""},
		"idle echo":             {idle.judgeEcho(), evidence.Skip, ""},
		"idle files":            {idle.judgeFiles(), evidence.Skip, ""},
		"idle redirect":         {idle.judgeRedirect(), evidence.Skip, ""},
		"idle before":           {idle.judgeEarlier(), evidence.Skip, ""},
	})
	if got := combine(evidence.Features()[8], []Check{before.judgeEarlier()}).File; got != "f4-write-gating/session.jsonl" {
		t.Errorf("another feature's leak is shown in %q", got)
	}
}

func TestIsCredentialStore(t *testing.T) {
	for _, row := range []struct {
		path string
		mode fs.FileMode
		want bool
	}{
		{"/home/use/.config/authy-cli/settings.toml", 0o600, true},
		{"/home/use/.local/share/authy-cli/credentials.toml", 0o400, true},
		{"/home/use/.cache/authy-cli/tokens/1f.json", 0o600, true},
		{"/home/use/.config/authy-cli/config.toml", 0o640, false},
		{"/home/use/.config/authy-cli/auth.log", 0o600, false},
		{"/home/use/.cache/authy-cli/http/1f.json", 0o600, false},
		{"/home/auth-server/.local/share/authy-cli/data.db", 0o600, false},
		{"/tmp/use/token", 0o600, false},
	} {
		if got := isCredentialStore(drive.Trace{Path: row.path, Mode: row.mode}, "/home", "authy"); got != row.want {
			t.Errorf("%s of mode %o: got %t, want %t", row.path, row.mode, got, row.want)
		}
	}
}

func TestAnAccountNameIsPublicOnlyBesideASecret(t *testing.T) {
	id := subject.Variable{Name: "X_CLIENT_ID", Kind: subject.Credential}
	if got := accountNames([]subject.Variable{id, {Name: "X_CLIENT_SECRET", Kind: subject.Credential}}); !slices.Equal(got, []string{id.Name}) {
		t.Errorf("beside a secret: got %q", got)
	}
	if got := accountNames([]subject.Variable{id, {Name: "X_REGION", Kind: subject.Plain}}); got != nil {
		t.Errorf("alone: got %q", got)
	}
}
