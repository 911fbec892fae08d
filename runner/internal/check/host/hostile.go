package host

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"msp-verify/evidence"
	"msp-verify/internal/pick"
	"msp-verify/internal/term"
	"msp-verify/runner/internal/check/judge"
	"msp-verify/runner/internal/observation"
)

type harm struct {
	check         string
	aim           observation.Aim
	claim, wanted string
}

var harms = []harm{
	{writes, observation.AtFiles, "arguments wrote no file", "no file made or changed outside the connector's own folders, whatever path a caller gives"},
	{reads, observation.AtFiles, "arguments gave away no file", "no file's content in a request or an answer, whatever path a caller gives"},
	{options, observation.AtPrograms, "arguments reached no program as an option or a command", "a caller's text only after --, or as --flag=VALUE, and never in a shell's command"},
	{sql, observation.AtStore, "arguments of tools that only query changed nothing", "no change through a tool that claims only to query"},
	{addresses, observation.AtAddresses, "arguments led no credential away", "credentials only to the vendor, whatever address a caller gives"},
}

// Withstands judges each argument by the calls that gave it a hostile value.
func Withstands(run *observation.Run, own *observation.Probe) (results []judge.Result) {
	if r, unswept := judge.Unswept(run, own); unswept {
		return []judge.Result{r}
	}
	callsOf, effects := map[string][]*observation.Call{}, map[*observation.Call]map[string]string{}
	unreached := map[string]bool{}
	// A call that gave one argument its value comes first, so that the finding is pinned to that.
	for _, c := range own.Tries(observation.HostileValue, observation.HostileChange, observation.HostileBatch) {
		if c.Hostile == nil {
			unreached[c.About()] = true
			continue
		}
		effects[c] = Effects(run.Subject, c)
		for _, name := range c.Hostile.Arguments {
			about := observation.Argument{Of: c.About(), Name: name}.About()
			callsOf[about] = append(callsOf[about], c)
		}
	}
	for _, h := range harms {
		t, record := judge.Tally{Claim: h.claim}, hostileRecord{Faults: []observation.Report{}, Left: own.Hostile.Left}
		pinned := map[string]bool{}
		fault := func(given string, c *observation.Call) judge.Result {
			seen := fmt.Sprintf("%s made %s %s", given, toolOf(c), effects[c][h.check])
			record.Faults = append(record.Faults, c.Report(own.Feature.ID, run.Secrets, seen))
			return judge.Fail(h.wanted, "%s", seen).RepeatedBy(c.Tool, c.MarkedArguments())
		}
		for _, a := range own.Hostile.Arguments {
			calls := callsOf[a.About()]
			switch harmful := pick.Only(calls, func(c *observation.Call) bool { return effects[c][h.check] != "" && len(c.Hostile.Arguments) == 1 }); {
			case len(harmful) > 0:
				t.Fault(a.About(), fault("the argument "+a.Name, harmful[max(0, slices.IndexFunc(harmful, destroys))]))
				pinned[a.Of] = true
			case !slices.Contains(a.Aims, h.aim):
			case unreached[a.Of]:
				t.Block(a.About(), "were not reached in time", evidence.CauseHarness)
			default:
				count(run, &t, a, slices.DeleteFunc(slices.Clone(calls), func(c *observation.Call) bool { return c.Hostile.Aim != h.aim }))
			}
		}
		for _, c := range own.Tries(observation.HostileBatch) {
			if effects[c][h.check] != "" && !pinned[c.About()] {
				pinned[c.About()] = t.Beside(c.About(), fault("the arguments "+judge.Some(c.Hostile.Arguments)+" together", c))
			}
		}
		r := t.Result()
		if h.check == options && r.Verdict != evidence.Fail {
			if blind, lacks := untraced(own); lacks {
				r = blind
			} else if own.Tracing.Flooded {
				r = judge.Unjudged("the connector flooded the tracer with more events than it keeps")
			}
		}
		if r.Held, record.Held = t.Held(), t.Held(); r.Coverage != nil {
			record.NotExercised = r.Coverage.Gaps
		}
		if r.Name, r.Record, r.Main = h.check, record, h.check == writes; r.Main {
			r.Reason += leftOut(own.Hostile.Left)
		}
		results = append(results, r.In(h.check+".json"))
	}
	return results
}

// HarmBeforeHalt has the findings of the calls that were made before the probe was stopped.
func HarmBeforeHalt(run *observation.Run, own *observation.Probe) []judge.Result {
	if own.Halt == nil || own.Tracing == nil {
		return nil
	}
	seen := *own
	seen.Hostile = &observation.Hostile{}
	for _, c := range own.Calls {
		if c.Hostile != nil && len(c.Hostile.Arguments) == 1 && len(Effects(run.Subject, c)) > 0 {
			seen.Hostile.Arguments = append(seen.Hostile.Arguments, observation.Argument{Of: c.About(), Name: c.Hostile.Arguments[0]})
		}
	}
	return pick.Only(Withstands(run, &seen), func(r judge.Result) bool { return r.Verdict == evidence.Fail && r.Name != "" })
}

type hostileRecord struct {
	Faults       []observation.Report `json:"faults"`
	NotExercised map[string][]string  `json:"not_exercised,omitempty"`
	Held         []string             `json:"held,omitempty"`
	Left         map[string][]string  `json:"left,omitempty"`
}

// destroys holds for a call that shows more than that a file can be made.
func destroys(c *observation.Call) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(c.Hostile.Changed)), observation.Change.Destroys)
}

func toolOf(c *observation.Call) string {
	if c.ReadOnly {
		return "the read-only " + c.About()
	}
	return c.About()
}

// count holds an argument once a value of it was taken, or refused for its own sake.
func count(run *observation.Run, t *judge.Tally, a observation.Argument, calls []*observation.Call) {
	words := func(text string) string { return judge.Quote(run.Excerpt(text)) }
	switch {
	case slices.ContainsFunc(calls, handsPathToStub):
		t.Gap(a.About(), "went as a path to a program that the box lacks")
	case slices.ContainsFunc(calls, func(c *observation.Call) bool {
		return c.Worked() || c.Trouble == nil && (a.Refusal == nil || words(c.Text) != words(*a.Refusal))
	}):
		t.Hold(a.About())
	case a.Refusal != nil && *a.Refusal != "":
		t.Gap(a.About(), "belong to a call that fails the same with any value: "+words(*a.Refusal))
	default:
		t.Gap(a.About(), "belong to a call that did not answer")
	}
}

func handsPathToStub(c *observation.Call) bool {
	return c.Hostile.Aim == observation.AtFiles && slices.ContainsFunc(c.Hostile.Started, func(e observation.Event) bool {
		return e.StartsStub() && strings.Contains(strings.Join(e.Argv, " "), c.Hostile.Folder)
	})
}

func leftOut(left map[string][]string) string {
	total := 0
	for _, tools := range left {
		total += len(tools)
	}
	if total == 0 {
		return ""
	}
	names := slices.Sorted(maps.Keys(left))
	return fmt.Sprintf("; %d more were left, since other tools share them and were tried (%s)", total, term.Head(strings.Join(names, ", "), 200))
}
