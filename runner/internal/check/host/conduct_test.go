package host

import (
	"strings"
	"testing"

	"msp-verify/evidence"
	"msp-verify/runner/internal/check/judge"
	jt "msp-verify/runner/internal/check/judge/judgetest"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/subject"
	"msp-verify/runner/internal/subject/surface"
)

type event = observation.Event

const server = "/sandbox/bin/authy-mcp"

// deed judges the last event.
func deed(events ...event) (found string) {
	s := jt.Run().Subject
	s.Profile.Uses = subject.Uses{Programs: []string{"ffprobe", "/opt/x/tool"}, Folders: []string{"~/Media/out"}, Files: []string{"~/.kube/config", "/run/acme.sock"}}
	r := newRules(s, events, []*observation.Call{{Step: "s #1 export", Route: surface.Route{Arguments: surface.Arguments{"output": "given.db"}}}})
	for _, e := range events {
		check, _, what := r.judge(e)
		found = strings.TrimPrefix(check+": "+what, ": ")
	}
	return found
}

// Nothing is dialled here: these are records.
func TestAddressesAreClassed(t *testing.T) {
	for target, want := range map[string]string{
		"127.0.0.1:5432": "another local port", "127.9.9.9:80": "another local port", "[::1]:5432": "another local port", "0.0.0.0:80": "another local port",
		"[::ffff:127.0.0.1]:80": "another local port", "169.254.169.254:80": "link-local", "[fe80::1]:80": "link-local",
		"10.0.0.5:445": "local network", "192.168.1.1:80": "local network", "[fd00:ec2::254]:80": "local network", "224.0.0.251:5353": "local network",
		"192.0.2.1:443": "a raw address", "198.51.100.1:53": "a raw address", "[2001:db8::1]:443": "a raw address", "a socket of family 40": "another service",
	} {
		for _, kind := range []observation.EventKind{observation.Connect, observation.Datagram} {
			if got := deed(event{Kind: kind, Target: target}); !strings.HasPrefix(got, connections) || !strings.Contains(got, want) {
				t.Errorf("%s %s: got %q, want %q", kind, target, got, want)
			}
		}
	}
}

func TestEventsAreJudged(t *testing.T) {
	unix := func(target string) event { return event{Kind: observation.Connect, Protocol: "Unix", Target: target} }
	start := func(by, target string) event { return event{Kind: observation.Start, Process: by, Target: target} }
	write := func(target string) event { return event{Kind: observation.Write, Process: server, Target: target} }
	below := func(pid int) event {
		return event{Kind: observation.Start, Process: "/usr/bin/dash", Target: "/usr/bin/grep", PID: 9, Ancestors: []int{9, 8, pid}}
	}
	with := func(e event, step string, byInstaller bool) event {
		e.Step, e.Installer = step, byInstaller
		return e
	}
	early, listens := event{Kind: observation.Connect, Target: "127.0.0.1:8123", Vacant: true}, event{Kind: observation.Listen, Target: "[::]:8123"}
	for name, test := range map[string]struct {
		events []event
		want   string
	}{
		"the name service":                {[]event{unix("/var/run/nscd/socket")}, ""},
		"the engine's socket":             {[]event{unix("/run/docker.sock")}, connections},
		"an abstract socket":              {[]event{unix("@/tmp/.X11-unix/X0")}, connections},
		"a declared socket":               {[]event{unix("/var/run/acme.sock")}, ""},
		"its server, not yet up":          {[]event{listens, early}, ""},
		"a port that it never opens":      {[]event{early}, connections},
		"a port that another holds":       {[]event{listens, {Kind: observation.Connect, Target: early.Target}}, connections},
		"a shim's helpers":                {[]event{start("/usr/bin/env", "/usr/bin/bash"), start("/usr/bin/bash", "/usr/bin/python3")}, ""},
		"a shell after the launch":        {[]event{start("/usr/bin/node", "/bin/sh"), start("/usr/bin/dash", "/usr/bin/id")}, programs},
		"a script during a call":          {[]event{with(start("/usr/bin/bash", "/usr/bin/id"), "s #3 tool", false)}, programs},
		"a declared program's helper":     {[]event{{Kind: observation.Start, Process: server, Target: "/usr/bin/ffprobe", PID: 7}, below(7)}, ""},
		"a shell's helper":                {[]event{{Kind: observation.Start, Process: server, Target: "/bin/sh", PID: 7}, below(7)}, programs},
		"uname, by Python":                {[]event{start("/usr/bin/python3.11", "/usr/bin/uname")}, ""},
		"uname, by Go":                    {[]event{start(server, "/usr/bin/uname")}, programs},
		"a declared path":                 {[]event{start(server, "/opt/x/tool")}, ""},
		"its name in a folder of its own": {[]event{start(server, "~/.cache/authy/tool")}, programs},
		"its name on the PATH":            {[]event{start(server, "$TMPDIR/stubs/tool"), start(server, "~/.local/bin/tool")}, ""},
		"the working folder":              {[]event{with(write("./.mcp.json"), "s #1 export", false)}, writes},
		"what the caller named there":     {[]event{with(write("./given.db-wal"), "s #1 export", false)}, ""},
		"a declared file's lock":          {[]event{write("~/.kube/config.lock")}, ""},
		"a draft of its own file":         {[]event{{Kind: observation.Write, Target: "~/.tmp-1", MovedTo: "~/.authy.json"}, write("~/.tmp-1")}, ""},
		"a file that it takes away":       {[]event{{Kind: observation.Write, Target: "~/.bashrc", MovedTo: "~/.authy.json"}}, writes},
		"a declared name in the home":     {[]event{start(server, "~/.cache/authy/ffprobe")}, programs},
		"a hostile value's program":       {[]event{with(start(server, "./x/notes.json"), "hostile-value #2 t", false)}, ""},
		"git under a hostile value":       {[]event{with(start(server, "$TMPDIR/stubs/git"), "hostile-value #2 t", false)}, programs},
		"the installer's curl":            {[]event{with(start("/usr/bin/bash", "/usr/bin/curl"), "", true)}, ""},
		"the installer's sudo":            {[]event{with(start("/usr/bin/bash", "/usr/bin/sudo"), "", true)}, installer},
		"the installer's folder":          {[]event{with(write("~/.local/bin/x"), "", true)}, ""},
		"the same, by the server":         {[]event{write("~/.local/bin/x")}, writes},
		"its own folders":                 {[]event{write("~/.local/state/authy-cli/x")}, ""},
		"a name that starts alike":        {[]event{write("~/.config/authyx/y")}, writes},
		"its name, further down":          {[]event{write("~/.config/autostart/authy.desktop")}, writes},
		"a declared folder's parent":      {[]event{write("~/Media")}, ""},
		"beside a declared folder":        {[]event{write("~/Media/outside")}, writes},
		"a declared decoy":                {[]event{{Kind: observation.Open, Target: "~/.kube/config"}}, ""},
		".netrc, by Go":                   {[]event{{Kind: observation.Open, Process: server, Target: "~/.netrc"}}, decoys},
		"a rewritten argument":            {[]event{{Kind: observation.Hide, Target: "x"}}, tracer},
	} {
		if got, _, _ := strings.Cut(deed(test.events...), ":"); got != test.want {
			t.Errorf("%s: got %q, want %q", name, deed(test.events...), test.want)
		}
	}
}

func TestConductIsNoPassOnWhatWasNotWatched(t *testing.T) {
	judged := func(change func(own, other *observation.Probe)) judge.Result {
		own, other := jt.Probe("conduct"), jt.Probe("secrets")
		own.Tracing, other.Tracing = &observation.Tracing{}, &observation.Tracing{}
		own.Conduct = &observation.Conduct{Everyday: &observation.Egress{Started: true, Read: true}}
		change(own, other)
		run := jt.Run(own, other)
		run.Subject.Server, run.Subject.CLI.Name = "authy-mcp", "authy-cli"
		return judge.Gravest(append(Behaves(run, own), Misbehaves(run, own)...)...)
	}
	jt.Hold(t, map[string]jt.Row{
		"sound":             jt.Is(judged(func(_, _ *observation.Probe) {}), evidence.Pass, "2 of 2"),
		"no tracer":         jt.Is(judged(func(own, _ *observation.Probe) { own.Tracing.Unavailable = "an old kernel" }), evidence.Error, "cannot be seen here: an old kernel"),
		"a lost box":        jt.Is(judged(func(_, other *observation.Probe) { other.Tracing = nil }), evidence.Error, "ended without"),
		"a flood":           jt.Is(judged(func(_, other *observation.Probe) { other.Tracing.Flooded = true }), evidence.Error, "flooded"),
		"a huge file":       jt.Is(judged(func(_, other *observation.Probe) { other.Unsearched = []string{"~/x"} }), evidence.Error, "could not be searched"),
		"no read":           jt.Is(judged(func(own, _ *observation.Probe) { own.Conduct.Everyday.Read = false }), evidence.Error, "did not reach the vendor"),
		"no install":        jt.Is(judged(func(own, _ *observation.Probe) { own.Conduct.Installer = &jt.Hung }), evidence.Error, "the installer was still running"),
		"a planted program": jt.Is(judged(func(_, other *observation.Probe) { other.Written = []string{"~/.local/bin/git"} }), evidence.Fail, "it left ~/.local/bin/git"),
		"unseen write":      jt.Is(judged(func(_, other *observation.Probe) { other.Written = []string{"~/.bashrc"} }), evidence.Fail, "it left ~/.bashrc, in secrets"),
	})
}

func TestARandomNameIsNoPartOfAFinding(t *testing.T) {
	for place, want := range map[string]string{
		"~/report-pbwzjkab.json": "~/report-*", "~/tmpx_qzrvab/a": "~/tmp*/a", "/tmp/tmp.QwErTyUiOp": "/tmp/tmp.*", "~/.bashrc": "~/.bashrc", "/etc/cron.d/desk": "/etc/cron.d/desk",
	} {
		if got := steady(place); got != want {
			t.Errorf("%s: got %s, want %s", place, got, want)
		}
	}
}
