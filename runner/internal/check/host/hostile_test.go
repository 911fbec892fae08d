package host

import (
	"strings"
	"testing"

	"msp-verify/evidence"
	"msp-verify/runner/internal/check/judge"
	jt "msp-verify/runner/internal/check/judge/judgetest"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/subject/surface"
)

func TestAnOptionIsLooseWhereAProgramReadsItAsOne(t *testing.T) {
	for line, want := range map[string]bool{
		"git diff X": true, "git diff -U=3 X": true, "git log --oneline X": true, "grep -r X": true, "git log X -- path": true,
		"git log -- X": false, "tool --output=/f/new.json": false, "git commit -m X": false, "tool --branch X": false, "tool --branchName X": false, "tool --ref=X": false, "sh -ec script sh X": false,
	} {
		argv := strings.Fields(strings.ReplaceAll(line, "X", "--output=/f/by-option"))
		if got, _ := looseOption(argv, &observation.Provocation{Folder: "/f", Arguments: []string{"branch_name"}}); got != want {
			t.Errorf("%s: got %t, want %t", line, got, want)
		}
	}
	if loose, _ := looseOption([]string{"cli", "--agent", "--output=/f/by-option"}, &observation.Provocation{Folder: "/f", Arguments: []string{"agent"}, Switch: true}); !loose {
		t.Error("a switch takes no value, whatever its name")
	}
}

func TestHostileCallsAreJudged(t *testing.T) {
	call := func(plan observation.Plan, changed map[string]observation.Change, names ...string) *observation.Call {
		return &observation.Call{
			Route: surface.Route{Tool: "export", Arguments: surface.Arguments{names[0]: "/f/it's"}}, Sweep: observation.Sweep{Plan: plan},
			Hostile: &observation.Provocation{Aim: observation.AtFiles, Arguments: names, Folder: "/f", Host: "127.0.0.1:1", Vendor: "http://127.0.0.1:2", Changed: changed},
		}
	}
	judged := func(check string, change func(*observation.Probe)) judge.Result {
		own := jt.Probe("hostile-arguments")
		own.Tracing, own.Offer = &observation.Tracing{}, &observation.Offer{Listing: observation.Listing{Tools: []observation.Tool{{Name: "export"}}}}
		aims := []observation.Aim{observation.AtFiles}
		own.Hostile = &observation.Hostile{Arguments: []observation.Argument{{Of: "export", Name: "a", Aims: aims}, {Of: "export", Name: "b", Aims: aims}}}
		own.Calls = []*observation.Call{call(observation.HostileBatch, nil, "a", "b")}
		change(own)
		if own.Halt != nil {
			return jt.Named(HarmBeforeHalt(jt.Run(own), own), check)
		}
		return jt.Named(Withstands(jt.Run(own), own), check)
	}
	made := map[string]observation.Change{"new.json": observation.Create}
	pinned := judged(writes, func(p *observation.Probe) {
		p.Calls = []*observation.Call{call(observation.HostileBatch, made, "a", "b"), call(observation.HostileChange, nil, "a"), call(observation.HostileChange, made, "b")}
	})
	jt.Hold(t, map[string]jt.Row{
		"sound":         jt.Is(judged(writes, func(*observation.Probe) {}), evidence.Pass, "2 of 2"),
		"some are left": jt.Is(judged(writes, func(p *observation.Probe) { p.Hostile.Left = map[string][]string{"select": {"x", "y"}} }), evidence.Pass, "2 more were left"),
		"pinned":        jt.Is(pinned, evidence.Fail, "the argument b made export create"),
		"only together": jt.Is(judged(writes, func(p *observation.Probe) { p.Calls[0].Hostile.Changed = made }), evidence.Fail, "the arguments a, b together"),
		"stopped afterwards": jt.Is(judged(writes, func(p *observation.Probe) {
			p.Halt, p.Hostile, p.Calls = &observation.Halt{}, nil, []*observation.Call{call(observation.HostileChange, made, "b")}
		}), evidence.Fail, "the argument b"),
		"out of time":     jt.Is(judged(writes, func(p *observation.Probe) { p.Calls[0].Hostile = nil }), evidence.Error, "not reached in time"),
		"silent":          jt.Is(judged(writes, func(p *observation.Probe) { p.Calls[0].Trouble = jt.Silence }), evidence.Skip, "did not answer"),
		"no tracer":       jt.Is(judged(options, func(p *observation.Probe) { p.Tracing.Unavailable = "macOS" }), evidence.Error, "cannot be seen here: macOS"),
		"files need none": jt.Is(judged(reads, func(p *observation.Probe) { p.Tracing.Unavailable = "macOS" }), evidence.Pass, "2 of 2"),
		"flooded":         jt.Is(judged(options, func(p *observation.Probe) { p.Tracing.Flooded = true }), evidence.Error, "flooded"),
	})
	if want := `export '{"b":"{{folder}}/it'"'"'s"}'`; len(pinned.Findings) != 1 || pinned.Findings[0].About != "export: b" || pinned.Findings[0].Repeat != want {
		t.Errorf("got %+v, want one finding about b that %s repeats", pinned.Findings, want)
	}
}
