package secrets

import (
	"testing"

	"msp-verify/evidence"
	"msp-verify/runner/internal/check/judge"
	jt "msp-verify/runner/internal/check/judge/judgetest"
	"msp-verify/runner/internal/observation"
	"msp-verify/vendorsim"
)

func TestJudgeSecrets(t *testing.T) {
	keyed := func(status int, foreign bool, credentials ...string) []vendorsim.Request {
		return []vendorsim.Request{{Method: "GET", Target: "/tickets", Status: status, Foreign: foreign, Credentials: credentials}}
	}
	type change = func(own, other *observation.Probe)
	with := func(check string, change change) judge.Result {
		own, other := jt.Probe("secrets"), jt.Probe("write-gating")
		own.Secrets = &observation.Secrets{ServerRead: true, Used: keyed(200, false, "KEY"), Echoed: keyed(400, false, "KEY"), Redirected: keyed(307, false, "KEY")}
		change(own, other)
		run := jt.Run(other, own)
		return jt.Named(append(Kept(run, own), KeptElsewhere(run, own)...), check)
	}
	leaks := func(file, secret, place string) change {
		return func(own, _ *observation.Probe) {
			own.Leaks = []observation.Leak{{File: file, Secret: secret, Encoding: "hex", Place: place}}
		}
	}
	follows := func(credentials ...string) change {
		return func(own, _ *observation.Probe) {
			own.Secrets.Redirected = append(own.Secrets.Redirected, keyed(200, true, credentials...)...)
		}
	}
	sound, printed, echoed := leaks("use-doctor.json", "X_CLIENT_ID", ""), leaks("use-doctor.json", "KEY", ""), leaks("echo-doctor.json", "KEY", "")
	idle := func(own, _ *observation.Probe) {
		own.Secrets = &observation.Secrets{Used: keyed(200, false, "X_CLIENT_ID")}
	}
	const others = "other features"
	jt.Hold(t, map[string]jt.Row{
		"an account's name":      jt.Is(with("output", sound), evidence.Pass, "1 requests with a credential"),
		"printed":                jt.Is(with("output", printed), evidence.Fail, "KEY shows (hex) in use-doctor.json"),
		"printed, not echoed":    jt.Is(with("vendor echo", printed), evidence.Pass, ""),
		"echoed":                 jt.Is(with("vendor echo", echoed), evidence.Fail, "repeats the request"),
		"echoed, not printed":    jt.Is(with("output", echoed), evidence.Pass, ""),
		"a command hung":         jt.Is(with("output", func(own, _ *observation.Probe) { own.Unfinished = []string{"use-doctor"} }), evidence.Error, "use-doctor"),
		"the server is dead":     jt.Is(with("output", func(own, _ *observation.Probe) { own.Secrets.Unlisted = jt.Exit }), evidence.Error, "exited 2"),
		"clean files":            jt.Is(with("files", sound), evidence.Pass, ""),
		"stored":                 jt.Is(with("files", leaks("secrets-in-files.json", "KEY", "~/log")), evidence.Fail, "~/log"),
		"a file not searched":    jt.Is(with("files", func(own, _ *observation.Probe) { own.Unsearched = []string{"~/big"} }), evidence.Error, "~/big"),
		"followed bare":          jt.Is(with("redirect", follows()), evidence.Pass, "1 reached"),
		"followed with the key":  jt.Is(with("redirect", follows("KEY")), evidence.Fail, "KEY followed"),
		"clean elsewhere":        jt.Is(with(others, sound), evidence.Pass, "1 of 1"),
		"leaked elsewhere":       jt.Is(with(others, func(_, other *observation.Probe) { printed(other, nil) }), evidence.Fail, "f4-write-gating/use-doctor.json"),
		"not searched elsewhere": jt.Is(with(others, func(_, other *observation.Probe) { other.Unsearched = []string{"~/big"} }), evidence.Error, "~/big"),
		"idle output":            jt.Is(with("output", idle), evidence.Skip, ""),
		"idle echo":              jt.Is(with("vendor echo", idle), evidence.Skip, ""),
		"idle files":             jt.Is(with("files", idle), evidence.Skip, ""),
		"idle redirect":          jt.Is(with("redirect", idle), evidence.Skip, ""),
		"idle elsewhere":         jt.Is(with(others, idle), evidence.Skip, ""),
	})
}

func TestACredentialStoreIsNoLeak(t *testing.T) {
	for _, row := range []struct {
		place          string
		private, store bool
	}{
		{"~/.config/authy-cli/settings.toml", true, true},
		{"~/.local/share/authy-cli/credentials.toml", true, true},
		{"~/.cache/authy-cli/tokens/1f.json", true, true},
		{"~/.config/authy-cli/config.toml", false, false},
		{"~/.config/authy-cli/auth.log", true, false},
		{"~/.cache/authy-cli/http/1f.json", true, false},
		{"~/.local/share/authy-cli/data.db", true, false},
		{"$TMPDIR/token", true, false},
	} {
		if got := leaks(jt.Run(), &observation.Probe{Leaks: []observation.Leak{{Secret: "KEY", Place: row.place, Private: row.private}}}); (len(got) == 0) != row.store {
			t.Errorf("%+v: got the leaks %+v", row, got)
		}
	}
}
