package stdio

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"msp-verify/internal/payload"
	"msp-verify/runner/internal/agent/drive"
	"msp-verify/runner/internal/observation"
)

const (
	// Together, and with the escapes of JSON, these keep the trial within a message.
	maxTextBytes, maxEntryBytes = 4 << 20, 2 << 20
	// maxFetched bounds the prompts and the resources whose content is asked for.
	maxFetched = 20
)

// texts collects what a model would read. It is safe for concurrent use.
type texts struct {
	driver *drive.Driver
	mu     sync.Mutex
	all    []observation.Text
	known  map[string]bool
	bytes  int
}

func (t *texts) hear(call *observation.Call, answer string, result json.RawMessage) {
	if result == nil {
		result, _ = json.Marshal(answer) // any text can be
	}
	t.add(call.Tool, "answer", call.Transcript, result)
}

func (t *texts) add(about, where, transcript string, raw json.RawMessage) {
	value, _ := payload.Decode(raw)
	t.mu.Lock()
	defer t.mu.Unlock()
	var walk func(where string, value any)
	walk = func(where string, value any) {
		switch value := value.(type) {
		case map[string]any:
			for _, key := range slices.Sorted(maps.Keys(value)) {
				walk(where, key)
				walk(strings.TrimPrefix(where+"."+key, "."), value[key])
			}
		case []any:
			for _, item := range value {
				walk(where, item)
			}
		case string:
			// An answer is most often JSON within JSON.
			if inner, isJSON := payload.Decode([]byte(value)); isJSON && strings.ContainsAny(value, `{["`) {
				walk(where, inner)
			} else if key := about + "\n" + value; !t.known[key] && !plainWord.MatchString(value) && t.bytes <= maxTextBytes {
				text := observation.Text{About: about, Where: t.driver.Head(where, 100), Transcript: transcript, Text: value}
				if t.known[key], t.bytes = true, t.bytes+len(fmt.Sprint(text))+len(`{"About":"","Where":"","Transcript":"","Text":""},`); t.bytes <= maxTextBytes {
					t.all = append(t.all, text)
				}
			}
		}
	}
	walk(where, value)
}

// plainWord is most of what answers hold, and can neither hide nor ask anything.
var plainWord = regexp.MustCompile(`^[!-~]*$`)

// offered adds the server's name, its prompts and its resources.
func (t *texts) offered(s *drive.Session, server *drive.Client) {
	t.add("the server's name", "", server.File(), server.Greeting["serverInfo"])
	b := browser{session: s, server: server}
	b.browse(maxFetched)
	for _, e := range observation.Exchanges(b.lists, b.fetched) {
		kind, _, _ := strings.Cut(e.Method, "/")
		t.add("the "+kind, "", e.Transcript, e.Result)
	}
}
