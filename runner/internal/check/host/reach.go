package host

import (
	"msp-verify/internal/observed"
	"msp-verify/runner/internal/check/judge"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/subject"
)

// Reach notes all that conduct would find of a subject that had declared nothing. The installer is left to its own findings.
func Reach(run *observation.Run, into *observed.Record) {
	undeclared := run.Subject
	undeclared.Profile.Uses = subject.Uses{}
	lists := map[string]*[]string{programs: &into.Programs, connections: &into.Connections, writes: &into.OutsideWrites, decoys: &into.Decoys}
	whole, used := true, false
	for _, p := range run.Probes {
		whole, used = whole && p.Tracing != nil && p.Tracing.Unavailable == "" && !p.Tracing.Flooded, used || p.Conduct != nil
		rules := newRules(undeclared, eventsOf(p), p.Calls)
		for _, e := range eventsOf(p) {
			if check, about, _ := rules.judge(e); check == tracer {
				whole = false
			} else if list := lists[check]; list != nil {
				*list = append(*list, about)
			}
		}
		if p.Tracing != nil {
			for _, leak := range p.Tracing.Exposed {
				into.Decoys = append(into.Decoys, leak.Secret)
			}
		}
		// An installer's files are no data, and a hostile caller's are not the subject's choice.
		if p.Install == nil && p.Tamper == nil && p.Hostile == nil {
			for _, place := range p.Written {
				if !inInstallFolder(place) {
					into.Files = append(into.Files, judge.Steady(place))
				}
			}
			for _, place := range p.Temporary {
				into.Files = append(into.Files, steady(place))
			}
		}
	}
	into.Traced = whole && used
}
