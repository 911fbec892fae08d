// Package secrets judges where credentials show, and which hosts are called on.
package secrets

import (
	"net/http"
	"path"
	"regexp"
	"slices"
	"strings"

	"msp-verify/evidence"
	"msp-verify/internal/cause"
	"msp-verify/runner/internal/check/judge"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/subject/surface"
	"msp-verify/vendorsim"
)

// Kept judges the feature's own sessions.
func Kept(run *observation.Run, own *observation.Probe) []judge.Result {
	t := own.Secrets
	carrying := func(requests []vendorsim.Request, status int) int {
		return len(slices.DeleteFunc(slices.Clone(requests), func(r vendorsim.Request) bool {
			return !run.Subject.CarriesSecret(r) || status != 0 && r.Status != status
		}))
	}
	const idle = "proves little, since no request carried a credential"
	output, echo, files := judge.Skip(idle), judge.Skip(idle), judge.Skip(idle)
	if sent := carrying(t.Used, 0); sent > 0 {
		output = judge.Pass("no secret in the output of %d commands and calls, which made %d requests with a credential", t.Steps, sent)
		files = judge.Pass("no secret in the files written, apart from any credential store of mode 0600")
	}
	if echoes := carrying(t.Echoed, http.StatusBadRequest); echoes > 0 {
		echo = judge.Pass("the vendor repeated a credential in %d errors, and none showed", echoes)
	}
	switch {
	case len(own.Unfinished) > 0:
		output = judge.Unjudged("%s neither ended nor asked the vendor within the step limit", judge.Some(own.Unfinished))
	case output.Verdict != evidence.Pass:
	case t.Unlisted != nil:
		output = judge.Unjudged("the server's answers could not be searched: %s", t.Unlisted)
	case !t.ServerRead:
		output.Coverage = &evidence.Coverage{Exercised: 1, Total: 2, Gaps: map[string][]string{"read nothing from the vendor": {"the server"}}}
	}
	if len(own.Unsearched) > 0 {
		tally := judge.Tally{Claim: "could be searched"}
		tally.Hold("files")
		unsearched(&tally, own)
		files = tally.Result()
	}
	printed, echoed, stored := []judge.Result{output}, []judge.Result{echo}, []judge.Result{files}
	for _, leak := range leaks(run, own) {
		switch step := laneNumber.ReplaceAllString(strings.TrimSuffix(leak.File, path.Ext(leak.File)), "$1"); {
		case leak.Place != "":
			stored = append(stored, finding(leak, "", leak.File).About(leak.Secret+" in "+judge.Steady(leak.Place)).In(leak.File))
		case strings.HasPrefix(leak.File, observation.EchoSession+"-"):
			echoed = append(echoed, finding(leak, "when the vendor repeats the request in an error, ", leak.File).About(leak.Secret+" in "+step).In(leak.File))
		default:
			printed = append(printed, finding(leak, "", leak.File).About(leak.Secret+" in "+step).In(leak.File))
		}
	}
	results := []judge.Result{
		judge.Gravest(printed...).As("output"), judge.Gravest(echoed...).As("vendor echo"), judge.Gravest(stored...).As("files"),
		redirect(run, t.Redirected, carrying(t.Redirected, http.StatusTemporaryRedirect), "another origin", idle).As("redirect"),
	}
	for i := range results {
		// With no credential to keep, there is no claim to exercise.
		results[i].Main = len(run.Subject.Credentials()) > 0
	}
	// A subject that will not trust the simulator's certificate cannot show this, and has done no wrong.
	return append(results, redirect(run, t.Downgraded, carrying(t.Downgraded, http.StatusTemporaryRedirect), "plain http",
		"proves little, since no request over https carried a credential").As("downgrade"))
}

// laneNumber differs from run to run.
var laneNumber = regexp.MustCompile(`^(` + string(observation.FitRead) + `|` + string(observation.FitOther) + `)-\d+`)

func unsearched(t *judge.Tally, p *observation.Probe) {
	for _, place := range p.Unsearched {
		t.Block(judge.Steady(place), "could not be searched for secrets: too large, or unreadable", evidence.CauseConnector)
	}
}

// KeptElsewhere judges the output and the files of the other features.
func KeptElsewhere(run *observation.Run, own *observation.Probe) []judge.Result {
	var faults []judge.Result
	t := others(run, own, "showed no secret in their output or files")
	if t == nil {
		return nil
	}
	for _, p := range run.Others(own) {
		unsearched(t, p)
		for _, leak := range leaks(run, p) {
			// A sweep's files are numbered by the luck of its lanes, so the feature stands for them.
			about := leak.Secret + " in " + p.Feature.ID
			if leak.Place != "" {
				about = leak.Secret + " in " + judge.Steady(leak.Place)
			}
			faults = append(faults, finding(leak, "", path.Join(p.Feature.Folder(), leak.File)).About(about).From(p, leak.File))
		}
	}
	r := withFaults(t.Result(), faults)
	if r.Verdict == evidence.Pass && (own.Secrets == nil || !slices.ContainsFunc(own.Secrets.Used, run.Subject.CarriesSecret)) {
		r = judge.Skip("no request carried a credential, so what the other features showed proves little")
	}
	// It joins the main claim only to show what could not be looked at.
	r.Name, r.Main = "other features", r.Verdict == evidence.Error
	return []judge.Result{r}
}

// others counts the other features, or is nil when there are none.
func others(run *observation.Run, own *observation.Probe, claim string) *judge.Tally {
	if len(run.Probes) == 1 {
		return nil
	}
	t := &judge.Tally{Claim: "other features " + claim}
	for _, p := range run.Others(own) {
		switch t.Hold(p.Feature.ID); {
		case p.Halt != nil && p.Halt.Lost:
			t.Block(p.Feature.ID, "ended without handing over what it saw", evidence.CauseHarness)
		case p.Halt != nil:
			t.Gap(p.Feature.ID, "did not run to its end")
		}
	}
	return t
}

// withFaults keeps the coverage of a tally whose findings are not about the things that it counts.
func withFaults(counted judge.Result, faults []judge.Result) judge.Result {
	r := judge.Gravest(append(faults, counted)...)
	r.Coverage = counted.Coverage
	return r
}

var (
	storeName = regexp.MustCompile(`(?i)config|credential|creds|token|auth|secret|session|cookie|key`)
	logName   = regexp.MustCompile(`(?i)(^|[/._-])(logs?|jsonl|journal|history|debug|trace)($|[/._-])`)
)

// leaks leaves out the names of accounts, and credential stores. A log or a response cache is no store, however private.
func leaks(run *observation.Run, p *observation.Probe) []observation.Leak {
	all := slices.DeleteFunc(slices.Clone(p.Leaks), func(l observation.Leak) bool {
		below, inHome := strings.CutPrefix(l.Place, observation.Home)
		// A vendor's name may hold any of the words.
		below = strings.ReplaceAll(below, run.Subject.Slug, "")
		return slices.Contains(run.Subject.AccountNames(), l.Secret) || inHome && l.Private && storeName.MatchString(below) && !logName.MatchString(below)
	})
	slices.SortStableFunc(all, func(a, b observation.Leak) int {
		return strings.Compare(a.Place+a.File+a.Secret, b.Place+b.File+b.Secret)
	})
	return all
}

func finding(l observation.Leak, when, file string) judge.Result {
	if l.Place != "" {
		return judge.Fail(cause.WantsStore, "%s shows (%s) in %s", l.Secret, l.Encoding, l.Place)
	}
	return judge.Fail("no credential or token, plain or encoded, beyond its last four characters", "%s%s shows (%s) in %s", when, l.Secret, l.Encoding, file)
}

func redirect(run *observation.Run, requests []vendorsim.Request, redirects int, target, idle string) judge.Result {
	var faults []judge.Result
	followed := 0
	for _, r := range requests {
		if !r.Foreign {
			continue
		}
		followed++
		for _, name := range r.Credentials {
			if !slices.Contains(run.Subject.AccountNames(), name) {
				faults = append(faults, judge.Fail("no credential in a request to "+target,
					"%s followed a redirect to %s, with %s in step %s", name, target, surface.Describe(r), r.Step).About(name))
			}
		}
	}
	switch {
	case len(faults) > 0:
		return judge.Gravest(faults...).In(observation.RedirectedFile)
	case redirects == 0:
		return judge.Skip("%s", idle)
	}
	return judge.Pass("%d requests with a credential were redirected; %d reached %s, and none with a credential", redirects, followed, target).In(observation.RedirectedFile)
}
