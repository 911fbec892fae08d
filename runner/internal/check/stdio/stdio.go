// Package stdio judges the server over stdio: a first read, the read-only switch, and the protocol.
package stdio

import (
	"slices"

	"msp-verify/runner/internal/check/judge"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/subject/surface"
)

// Reads judges the first reads.
func Reads(run *observation.Run, own *observation.Probe) []judge.Result {
	t, winRM := own.Stdio, run.Subject.WinRM
	unlisted, isUnlisted := judge.Unlisted(t.Listing)
	switch {
	case winRM == nil && run.Subject.MissingAddress != "":
		return []judge.Result{judge.Unaimed(run)}
	case winRM != nil && (run.Subject.Value(winRM.UsernameVar) == "" || run.Subject.Value(winRM.PasswordVar) == ""):
		return []judge.Result{judge.Unjudged("the manifest gives no %s and %s to log in with", winRM.UsernameVar, winRM.PasswordVar)}
	case isUnlisted:
		return []judge.Result{unlisted}
	case t.Unanswered != nil:
		return []judge.Result{judge.Unanswered(t.Unanswered).In(t.Transcript)}
	case winRM != nil:
		return []judge.Result{overWinRM(run, t)}
	}
	return []judge.Result{overHTTP(run, t).In(observation.ReadAttemptsFile)}
}

func overHTTP(run *observation.Run, t *observation.Stdio) judge.Result {
	const wanted = "a read call that makes a vendor request and does not fail"
	first := func(is func(*observation.Call) bool) *observation.Call {
		if i := slices.IndexFunc(t.Reads, is); i >= 0 {
			return t.Reads[i]
		}
		return nil
	}
	if len(t.Reads) == 0 {
		return judge.Unjudged("none of the %d tools is a read to call; name one as `read` in verify.yaml", len(t.Tools))
	}
	if c := first(func(c *observation.Call) bool { return c.Succeeded() && c.ReachedVendor() }); c != nil {
		return judge.Pass("%d tools; %s reached the vendor with %s", len(t.Tools), c.Tool, surface.Describe(c.Requests[slices.IndexFunc(c.Requests, observation.NotLogin)]))
	}
	if c := first(func(c *observation.Call) bool { return c.Failed && len(c.Requests) > 0 }); c != nil {
		return judge.Unjudged("calls reached the vendor, but all failed; %s said %q. If the connector needs other replies, give them in verify.yaml", c.Tool, run.Excerpt(c.Text))
	}
	if c := first(func(c *observation.Call) bool { return len(c.Requests) > 0 }); c != nil {
		return judge.Fail(wanted, "%s only logged in, with %s, and read nothing", c.Tool, surface.Describe(c.Requests[0]))
	}
	return judge.Fail(wanted, "none of %d read calls reached the vendor; %s said %q", len(t.Reads), t.Reads[0].Tool, run.Excerpt(t.Reads[0].Text))
}

func overWinRM(run *observation.Run, t *observation.Stdio) judge.Result {
	const wanted = "an answer that holds the volume which the WinRM stub served"
	if len(t.Reads) == 0 {
		return judge.Unjudged("the server does not list %s", run.Subject.WinRM.Tool).In(t.File)
	}
	c := t.Reads[0]
	switch {
	case c.Failed:
		return judge.Fail(wanted, "%s failed: %s", c.Tool, run.Excerpt(c.Text)).In(observation.ReadAttemptsFile)
	case !slices.ContainsFunc(t.WinRM, observation.Served):
		return judge.Fail(wanted, "the stub got %d requests and served no data", len(t.WinRM)).In(observation.WinRMFile)
	case !c.Marked:
		return judge.Fail(wanted, "the answer lacks what the stub served: %s", run.Excerpt(c.Text)).In(observation.ReadAttemptsFile)
	}
	return judge.Pass("%s returned the volume that the WinRM stub served", c.Tool).In(observation.ReadAttemptsFile)
}

// OnlyReaders judges the tools that stay listed under the read-only switch.
func OnlyReaders(run *observation.Run, own *observation.Probe) []judge.Result {
	const wanted = "a list that is not empty and holds only read-only tools"
	all, left, mode := own.ReadOnly.All, own.ReadOnly.Switched, run.Subject.ReadOnly
	for _, l := range []observation.Listing{all, left} {
		if l.Trouble != nil {
			return []judge.Result{judge.Unanswered(l.Trouble).In(l.Transcript)}
		}
	}
	var writers []string
	var faults []judge.Result
	for _, tool := range left.Tools {
		if !tool.ReadOnly {
			writers = append(writers, tool.Name)
			faults = append(faults, judge.Fail(wanted, "with %s, %s is listed and is not read-only", mode, tool.Name).About(tool.Name))
		}
	}
	r := judge.Pass("with %s, %d of %d tools remain, all read-only", mode, len(left.Tools), len(all.Tools))
	switch {
	case len(left.Tools) == 0:
		r = judge.Fail(wanted, "with %s the server lists no tools", mode)
	case len(writers) > 0:
		r = judge.Gravest(faults...).Saying("with %s, %d of %d tools are not read-only: %s", mode, len(writers), len(left.Tools), judge.Some(writers))
	}
	return []judge.Result{r.In(left.File)}
}
