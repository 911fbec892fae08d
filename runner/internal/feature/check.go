package feature

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"msp-verify/evidence"
	"msp-verify/runner/internal/agent/drive"
	"msp-verify/vendorsim"
)

// Check is one judgement. A feature with no sub-checks returns one Check with no name.
// Its File is relative to the feature's folder.
type Check struct {
	Name string
	evidence.Outcome
}

func pass(format string, args ...any) Check {
	return Check{Outcome: evidence.Outcome{Verdict: evidence.Pass, Reason: fmt.Sprintf(format, args...)}}
}

// fail takes what was wanted first, and then what was seen.
func fail(wanted, format string, args ...any) Check {
	return Check{Outcome: evidence.Outcome{Verdict: evidence.Fail, Reason: fmt.Sprintf(format, args...), Wanted: wanted}}
}

func skip(format string, args ...any) Check {
	return Check{Outcome: evidence.Outcome{Verdict: evidence.Skip, Reason: fmt.Sprintf(format, args...)}}
}

// unjudged is an ERROR that lies with the connector.
func unjudged(format string, args ...any) Check {
	return Check{Outcome: evidence.Outcome{Verdict: evidence.Error, Reason: fmt.Sprintf(format, args...), Cause: evidence.CauseConnector}}
}

// unanswered judges an error from a drive.Client: silence cannot be judged, and a refusal or an exit is a fault.
func unanswered(err error) Check {
	if errors.Is(err, drive.ErrSilent) {
		return unjudged("the connector did not answer: %v", err)
	}
	return fail("a server that answers over stdio", "%v", err)
}

// in names the file that shows it.
func (c Check) in(file string) Check {
	c.File = file
	return c
}

func (c Check) as(name string) Check {
	c.Name = name
	return c
}

// weight orders verdicts by which decides a feature.
var weight = map[evidence.Verdict]int{evidence.Fail: 0, evidence.Error: 1, evidence.Pass: 2, evidence.Skip: 3}

// combine gives FAIL for any FAIL, else ERROR for any ERROR, else SKIP if all are, else PASS.
func combine(f evidence.Feature, checks []Check) evidence.FeatureResult {
	if len(checks) == 0 {
		return evidence.FeatureResult{Outcome: evidence.Outcome{Verdict: evidence.Error, Reason: "the feature made no check", Cause: evidence.CauseHarness}}
	}
	checks = slices.Clone(checks)
	slices.SortStableFunc(checks, func(a, b Check) int { return cmp.Compare(weight[a.Verdict], weight[b.Verdict]) })
	for i := range checks {
		if checks[i].File != "" {
			checks[i].File = path.Join(f.Folder(), checks[i].File)
		}
	}
	result := evidence.FeatureResult{Outcome: checks[0].Outcome}
	if len(checks) == 1 && checks[0].Name == "" {
		return result
	}
	result.Checks = map[string]evidence.Outcome{}
	var reasons []string
	for _, c := range checks {
		if _, graver := result.Checks[c.Name]; !graver {
			result.Checks[c.Name] = c.Outcome
		}
		reasons = append(reasons, fmt.Sprintf("%s %s: %s", c.Name, c.Verdict, c.Reason))
	}
	result.Reason = strings.Join(reasons, "; ")
	return result
}

// ending says how a command ended.
func ending(c evidence.Command) string {
	if c.TimedOut {
		return fmt.Sprintf("was still running after %.0f s", c.Seconds)
	}
	return fmt.Sprintf("exited %d", c.RC)
}

func succeeded(c evidence.Command) bool { return c.RC == 0 && !c.TimedOut }

func fileOf(c evidence.Command) string { return c.Name + ".json" }

// describe names a request in a reason. The query is left out, since it may be long or hold a credential.
func describe(r vendorsim.Request) string {
	target, _, _ := strings.Cut(r.Target, "?")
	return strings.TrimSuffix(r.Method+" "+target+"#"+r.Call, "#")
}

// some lists the first few of many names.
func some(names []string) string {
	const shown = 5
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	}
	return strings.Join(names, ", ")
}

// numbered names the sessions of a series, of which the first is most often the only one.
func numbered(name string, index int) string {
	if index == 0 {
		return name
	}
	return fmt.Sprintf("%s-%d", name, index+1)
}
