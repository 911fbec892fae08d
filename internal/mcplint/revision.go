package mcplint

import (
	"fmt"
	"slices"
)

// Revision is one of the specification.
type Revision string

// The revisions that change what is judged.
const (
	// Structured brought outputSchema and links to resources, and made it a MUST to keep to the capabilities that were agreed.
	Structured Revision = "2025-06-18"
	Stateless  Revision = "2026-07-28"

	withAudio Revision = "2025-03-26"
)

// handshakes are the revisions that initialize can agree on. The first is a draft that clients still accept.
var handshakes = []Revision{"2024-10-07", "2024-11-05", withAudio, Structured, "2025-11-25"}

// Since holds for that revision and later ones, and for none that is unknown.
func (r Revision) Since(first Revision) bool {
	return r >= first && (r == Stateless || slices.Contains(handshakes, r))
}

// Greeting lints the result of initialize, or if stateless of server/discover.
func Greeting(result []byte, stateless bool) (problems []string) {
	greeting := decode(result)
	if _, declares := greeting["capabilities"].(object); !declares {
		problems = append(problems, `has no object "capabilities"`)
	}
	if instructions := greeting["instructions"]; instructions != nil && !isText(instructions) {
		problems = append(problems, `has "instructions" that are no text`)
	}
	if stateless {
		return append(problems, Envelope("server/discover", result)...)
	}
	if revision, _ := greeting["protocolVersion"].(string); !slices.Contains(handshakes, Revision(revision)) {
		problems = append(problems, fmt.Sprintf("names %.40q, which is no revision that initialize can agree on", revision))
	}
	info, _ := greeting["serverInfo"].(object)
	for _, key := range []string{"name", "version"} {
		if !isText(info[key]) {
			problems = append(problems, fmt.Sprintf("has no text %q in serverInfo", key))
		}
	}
	return problems
}

// Envelope lints what the stateless revision adds to a method's result.
func Envelope(method string, result []byte) (problems []string) {
	members := decode(result)
	mayAsk := method == "tools/call" || method == "prompts/get" || method == "resources/read"
	switch kind := members["resultType"]; {
	case kind == inputRequired && !mayAsk:
		return []string{"asks for input, which this method may not"}
	case kind == inputRequired && members["inputRequests"] == nil && members["requestState"] == nil:
		return []string{`asks for input with neither "inputRequests" nor "requestState"`}
	case kind == inputRequired:
		return nil
	case kind != "complete":
		problems = append(problems, `lacks "resultType": "complete"`)
	}
	if method == "tools/call" || method == "prompts/get" {
		return problems
	}
	if ttl, given := members["ttlMs"].(float64); !given || ttl < 0 {
		problems = append(problems, `has no "ttlMs" of 0 or more`)
	}
	if scope := members["cacheScope"]; scope != "public" && scope != "private" {
		problems = append(problems, `has no "cacheScope" of "public" or "private"`)
	}
	return problems
}

const inputRequired = "input_required"

// AsksForInput reports whether a result is not the last of its request.
func AsksForInput(result []byte) bool { return decode(result)["resultType"] == inputRequired }
