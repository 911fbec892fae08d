package runner

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"msp-verify/evidence"
	"msp-verify/internal/redact"
	"msp-verify/runner/internal/check/host"
	"msp-verify/runner/internal/check/judge"
	"msp-verify/runner/internal/dispatch"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/subject"
	"msp-verify/runner/internal/wire"
	"msp-verify/vendorsim"
)

// CallReport is what came of one tool call.
type CallReport struct {
	evidence.ToolCall
	// Exchanges has the same requests with the credentials that each carried, and those for other hosts.
	Exchanges []Exchange `json:"exchanges"`
	// Started has the arguments of each program that the call started.
	Started [][]string `json:"started"`
	// Findings say, by sub-check of hostile-arguments, what the arguments made the connector do.
	Findings map[string]string `json:"findings"`
}

// Call makes one tool call on the connector that o selects, as hostile-arguments makes each of its own. arguments is a JSON object.
func Call(ctx context.Context, o Options, tool, arguments string) (report CallReport, err error) {
	call, decoder := subject.ToolCall{Tool: tool}, json.NewDecoder(strings.NewReader(arguments))
	if err := decoder.Decode(&call.Arguments); err != nil || decoder.More() || call.Arguments == nil {
		return report, usagef(`the arguments must be one JSON object, such as '{"id": "7"}'`)
	}
	var run observation.Run
	var secrets []redact.Secret
	result, err := once(ctx, o, "call", true, func(d *dispatch.Dispatcher, job wire.Job) (wire.Result, error) {
		job.Probe, job.Call, job.Traced = observation.CallOnce, &call, true
		secrets = job.StandIns.Secrets
		run = observation.Run{Subject: job.Subject, Secrets: redact.NewAnyCase(secrets...)}
		return d.Do(ctx, 0, job, dispatch.Attendant{})
	})
	if err != nil {
		return report, err
	}
	seen := &result.Probe
	if seen.Halt != nil {
		return report, seen.Halt
	}
	if r, unswept := judge.Unswept(&run, seen); unswept {
		return report, errors.New(r.Reason)
	}
	if !seen.Offer.Has(tool) {
		return report, usagef("the server lists no tool %q", tool)
	}
	made := seen.Swept(observation.HostileValue)[0]
	if made.Hostile == nil {
		return report, fmt.Errorf("the call was not made: %s", made.Trouble)
	}
	report = CallReport{ToolCall: made.Record("call", run.Secrets), Started: [][]string{}, Findings: host.Effects(run.Subject, made)}
	report.Exchanges = vendorsim.Log{Requests: made.Requests, Attempts: made.Attempts}.Exchanges(secrets)
	for _, e := range made.Hostile.Started {
		for i, word := range e.Argv {
			e.Argv[i] = run.Secrets.String(word)
		}
		report.Started = append(report.Started, e.Argv)
	}
	if made.Trouble != nil {
		report.AnswerHead = cmp.Or(report.AnswerHead, made.Trouble.Text)
	}
	if why := seen.Tracing.Unavailable; why != "" && len(report.Findings) == 0 {
		return report, errors.New("the programs that it starts cannot be seen here: " + why)
	}
	return report, nil
}
