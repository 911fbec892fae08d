package timeline

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"path"
	"strings"
	"time"

	"msp-verify/evidence"
	"msp-verify/internal/term"
)

func (r *Run) readTraffic() {
	add := func(feature string, e Event) {
		if r.traffic[feature] == nil {
			r.traffic[feature] = &list{}
		}
		r.traffic[feature].add(e)
	}
	// A run with no traffic has no logs, and the manifest answers for damaged ones.
	_ = r.eachLine(evidence.VendorLog, func(line []byte) {
		var request evidence.VendorRequest
		if json.Unmarshal(line, &request) == nil {
			add(request.Feature, requestEvent(request))
		}
	})
	_ = r.eachLine(evidence.EgressLog, func(line []byte) {
		var entry evidence.EgressEntry
		if json.Unmarshal(line, &entry) == nil {
			add(entry.Feature, Event{exact(entry.Time, entry.Nanos), Egress, entry.Method + " " + entry.Target, labelled("step", entry.Step), evidence.EgressLog})
		}
	})
}

func requestEvent(request evidence.VendorRequest) Event {
	title := request.Method + " " + request.Path
	if request.Status != 0 {
		title += fmt.Sprintf(" → %d", request.Status)
	}
	body := labelled("step", request.Step) + labelled("auth", request.AuthScheme) +
		labelled("headers", strings.Join(request.HeaderNames, ", ")) +
		labelled(fmt.Sprintf("body (%d bytes)", request.BodyBytes), request.BodyHead)
	return Event{exact(request.Time, request.Nanos), Vendor, title, body, evidence.VendorLog}
}

func (r *Run) readFile(name string, out *list) {
	read := r.readRecord
	if path.Ext(name) == ".jsonl" {
		read = r.readTranscript
	}
	if err := read(name, out); err != nil {
		out.add(Event{Kind: File, Title: name + " (not shown in full)", Body: err.Error(), File: name})
	}
}

func (r *Run) readTranscript(name string, out *list) error {
	// asked lets an answer be titled with its question.
	asked := map[string]string{}
	return r.eachLine(name, func(text []byte) {
		var line evidence.TranscriptLine
		if json.Unmarshal(text, &line) != nil || line.Dir == "" {
			out.add(Event{exact(line.Time, line.Nanos), File, name, string(text), name})
			return
		}
		out.add(messageEvent(name, line, asked))
	})
}

const notJSONRPC = "a line that is not JSON-RPC"

func messageEvent(file string, line evidence.TranscriptLine, asked map[string]string) Event {
	e := Event{Time: exact(line.Time, line.Nanos), Kind: Received, File: file, Body: labelled("its result is the same as in", line.SameAs) + indent(line.Msg)}
	if line.Dir == "send" {
		e.Kind = Sent
	}
	var raw string
	if json.Unmarshal(line.Msg, &raw) == nil {
		e.Title, e.Body = notJSONRPC, raw
		return e
	}
	var message struct {
		ID, Error json.RawMessage
		Method    string
		Params    struct{ Name string }
		Result    struct{ IsError bool }
	}
	_ = json.Unmarshal(line.Msg, &message) // an odd message is still shown, under a plainer title
	question := cmp.Or(asked[string(message.ID)], "no known request")
	switch {
	case message.Method != "":
		e.Title = term.Cut(strings.TrimSpace(message.Method+" "+message.Params.Name), 200)
		if e.Kind == Sent && message.ID != nil {
			asked[string(message.ID)] = e.Title
		}
	case message.Error != nil || message.Result.IsError:
		e.Title = "error for " + question
	default:
		e.Title = "answer to " + question
	}
	return e
}

func (r *Run) readRecord(name string, out *list) error {
	file, err := OpenRegular(r.root, name)
	if err != nil {
		return err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, fileLimit))
	if err != nil || len(bytes.TrimSpace(text)) == 0 {
		return err
	}
	var command struct {
		evidence.Command
		// Other records have an argv too; only a command has an exit code.
		RC *int `json:"rc"`
	}
	if json.Unmarshal(text, &command) == nil && command.RC != nil && len(command.Argv) > 0 {
		command.Command.RC = *command.RC
		out.add(commandEvent(name, command.Command))
		return nil
	}
	out.add(Event{Kind: File, Title: name, Body: string(text), File: name})
	for _, call := range toolCalls(text) {
		for _, request := range call.VendorRequests {
			// The Python harness's log names no feature, so only its calls' records can place a request.
			if request.Feature == "" {
				out.add(requestEvent(request))
			}
		}
	}
	return nil
}

func toolCalls(text []byte) []evidence.ToolCall {
	var calls []evidence.ToolCall
	if json.Unmarshal(text, &calls) == nil {
		return calls
	}
	var call evidence.ToolCall
	if json.Unmarshal(text, &call) == nil {
		return []evidence.ToolCall{call}
	}
	return nil
}

func commandEvent(file string, c evidence.Command) Event {
	end := fmt.Sprintf("exit %d", c.RC)
	if c.TimedOut {
		end = "timed out"
	}
	short := append([]string{path.Base(c.Argv[0])}, c.Argv[1:]...)
	// stderr comes first: it is the shorter and tells more, and the end may be cut.
	body := fmt.Sprintf("$ %s\n%s after %.2f s\n", term.Command(c.Argv...), end, c.Seconds) +
		labelled("stderr", term.Cut(c.Stderr, bodyLimit/2)) + labelled("stdout", c.Stdout) + labelled("its stdout is the same as in", c.SameAs)
	return Event{exact(c.Time, c.Nanos), Command, term.Cut(term.Command(short...), 200) + " → " + end, body, file}
}

// exact joins what evidence.Stamp split.
func exact(seconds time.Time, nanos int) time.Time { return seconds.Add(time.Duration(nanos)) }

func labelled(label, text string) string {
	switch text = strings.TrimRight(text, "\n"); {
	case text == "":
		return ""
	case strings.Contains(text, "\n"):
		return label + ":\n" + text + "\n"
	}
	return label + ": " + text + "\n"
}

// indent leaves long messages as they are, since only their start is shown.
func indent(message []byte) string {
	var out bytes.Buffer
	if len(message) > bodyLimit/2 || json.Indent(&out, message, "", "  ") != nil {
		return string(message)
	}
	return out.String()
}
