package judge

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"msp-verify/evidence"
	"msp-verify/internal/pick"
	"msp-verify/internal/term"
)

// Tally is a sub-check that ranges over many things. Of all that is said of one thing, the worst stands.
type Tally struct {
	// Claim follows "3 of 4", such as "writes were previewed".
	Claim  string
	things map[string]thing
	faults []Result
	beside bool
}

type thing struct {
	state state
	// cause is that of a gap, and whose that of one which blocks.
	cause, whose string
}

type state int

const (
	held state = iota + 1
	gap
	blocked
	faulty
)

func (t *Tally) set(name string, now thing) {
	if t.things == nil {
		t.things = map[string]thing{}
	}
	if now.state > t.things[name].state {
		t.things[name] = now
	}
}

// Hold counts what was exercised and showed no fault.
func (t *Tally) Hold(name string) { t.set(name, thing{state: held}) }

// Gap counts what the subject gave no way to exercise.
func (t *Tally) Gap(name, cause string) { t.set(name, thing{state: gap, cause: cause}) }

// Block counts what might have shown a fault had the harness seen more or waited longer. It rules out a PASS.
// whose is evidence.CauseHarness or evidence.CauseConnector.
func (t *Tally) Block(name, cause, whose string) { t.set(name, thing{blocked, cause, whose}) }

// Fault counts a finding about the thing, and reports whether it is the first.
func (t *Tally) Fault(name string, fault Result) (first bool) {
	if first = t.things[name].state != faulty; first {
		t.set(name, thing{state: faulty})
		t.faults = append(t.faults, fault.About(name))
	}
	return first
}

// Beside adds a finding that is about none of the things, and reports whether it is the first about that.
func (t *Tally) Beside(about string, fault Result) (first bool) {
	if first = !slices.ContainsFunc(t.faults, func(r Result) bool { return r.Findings[0].About == about }); first {
		t.faults, t.beside = append(t.faults, fault.About(about)), true
	}
	return first
}

// Has reports whether anything was said of the thing.
func (t *Tally) Has(name string) bool { return t.things[name].state != 0 }

// Held lists what held, sorted.
func (t *Tally) Held() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(t.things)), func(name string) bool { return t.things[name].state != held })
}

// Result is FAIL for any fault, else ERROR if anything blocks, else SKIP if nothing was exercised, else PASS.
// Whether that is enough of a main claim is for the feature as a whole to say.
func (t *Tally) Result() Result {
	coverage, whose := &evidence.Coverage{Total: len(t.things), Gaps: map[string][]string{}}, ""
	for _, name := range slices.Sorted(maps.Keys(t.things)) {
		if thing := t.things[name]; thing.state == gap || thing.state == blocked {
			coverage.Gaps[thing.cause], whose = append(coverage.Gaps[thing.cause], name), cmp.Or(whose, thing.whose)
		} else {
			coverage.Exercised++
		}
	}
	count := fmt.Sprintf("%d of %d %s%s", len(t.Held()), coverage.Total, t.Claim, Gaps(coverage))
	r := Pass("%s", count)
	switch {
	case len(t.faults) > 0:
		// The count would speak as if a fault beside the things were none of their doing.
		if r = Gravest(t.faults...); !t.beside {
			r.Reason += "; " + count
		}
	case whose != "":
		r.Verdict, r.Cause = evidence.Error, whose
	case coverage.Total == 0:
		r = Skip("there is nothing of the kind to try")
	case coverage.Exercised == 0:
		r = Skip("nothing was exercised%s", Gaps(coverage))
	}
	r.Coverage = coverage
	return r
}

// Gaps spells the commonest causes, each after a semicolon.
func Gaps(c *evidence.Coverage) (text string) {
	const shown = 4
	causes := pick.Commonest(c.Gaps)
	for _, cause := range causes[:min(len(causes), shown)] {
		text += fmt.Sprintf("; %d %s (%s)", len(c.Gaps[cause]), cause, Some(c.Gaps[cause]))
	}
	if len(causes) > shown {
		text += fmt.Sprintf("; and %d more causes", len(causes)-shown)
	}
	return text
}

// Whole is the coverage of a result that looked at every one of so many things.
func (r Result) Whole(things int) Result {
	r.Coverage = &evidence.Coverage{Exercised: things, Total: things, Gaps: map[string][]string{}}
	return r
}

var (
	port        = regexp.MustCompile(`(127\.0\.0\.1|localhost):\d+`)
	sessionPath = regexp.MustCompile(`/[^\s"']*/(home|tmp)/[^/\s"']+`)
)

// Quote is the start of the subject's own words, for the cause of a gap. It leaves out what differs from run to run.
func Quote(excerpt string) string {
	steady := Steady(sessionPath.ReplaceAllString(port.ReplaceAllString(excerpt, "$1"), "~"))
	return `"` + strings.TrimSpace(term.Head(steady, 120)) + `"`
}
