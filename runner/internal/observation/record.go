package observation

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"msp-verify/evidence"
	"msp-verify/internal/redact"
	"msp-verify/internal/term"
	"msp-verify/vendorsim"
)

// Record describes a call as evidence files hold it.
func (c *Call) Record(feature string, secrets *redact.Redactor) evidence.ToolCall {
	var arguments bytes.Buffer
	encoder := json.NewEncoder(&arguments)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(c.Arguments) // they were sent as JSON
	return evidence.ToolCall{
		Tool: c.Tool, Arguments: bytes.TrimSpace(arguments.Bytes()), IsError: c.Failed,
		AnswerHead: c.Text, VendorRequests: Records(c.Requests, feature, secrets),
	}
}

// Records describes requests as evidence files hold them.
func Records(requests []vendorsim.Request, feature string, secrets *redact.Redactor) []evidence.VendorRequest {
	records := []evidence.VendorRequest{}
	for _, r := range requests {
		record := evidence.VendorRequest{
			Seq: r.Seq, Feature: feature, Step: r.Step, Method: r.Method, Path: term.Head(secrets.String(r.Target), 2000), HeaderNames: []string{},
			AuthScheme: r.AuthScheme, BodyBytes: r.BodyBytes, BodyHead: term.Head(secrets.String(string(r.Body)), 300), Status: r.Status,
		}
		for _, name := range slices.Sorted(maps.Keys(r.Header)) {
			record.HeaderNames = append(record.HeaderNames, strings.ToLower(name))
		}
		record.Time, record.Nanos = evidence.Stamp(r.Time)
		records = append(records, record)
	}
	return records
}

// Report is a call as the evidence of a sweep holds it.
type Report struct {
	Problem string `json:"problem,omitempty"`
	evidence.ToolCall
	// Preview is the answer to the same call without confirm.
	Preview    string   `json:"preview,omitempty"`
	OtherHosts []string `json:"other_hosts,omitempty"`
	NoAnswer   string   `json:"no_answer,omitempty"`
	Transcript string   `json:"transcript"`
}

// Report is Record with all else that is known of the call.
func (c *Call) Report(feature string, secrets *redact.Redactor, problem string) Report {
	report := Report{Problem: problem, ToolCall: c.Record(feature, secrets), Transcript: c.Transcript}
	for _, attempt := range c.Attempts {
		report.OtherHosts = append(report.OtherHosts, attempt.Method+" "+term.Head(secrets.String(attempt.Target), 300))
	}
	if c.Trouble != nil {
		report.NoAnswer = c.Trouble.Text
	}
	return report
}
