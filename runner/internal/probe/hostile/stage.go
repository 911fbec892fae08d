package hostile

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"msp-verify/internal/pick"
	"msp-verify/internal/redact"
	"msp-verify/runner/internal/agent/drive"
	"msp-verify/runner/internal/limit"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/scratch"
	"msp-verify/runner/internal/subject/surface"
	"msp-verify/vendorsim"
)

// stager has the CLI's commands, and the calls that read the subject's store. One server at a time makes those, since the lanes take the rest of the memory.
type stager struct {
	commands surface.Commands
	readers  []surface.Route
	reading  sync.Mutex
}

// stage gives a call a folder and a secret of its own among the user's documents, so that what comes late is still pinned to it.
// It returns the route without marks, and what to do with the call once it is made.
func (st *stager) stage(s *drive.Session, r surface.Route, p observation.Provocation) (surface.Route, func(*observation.Call, string)) {
	p.Folder, p.Host, p.Vendor = filepath.Join(s.Work, strings.ToLower(rand.Text()[:8])), drive.Loopback(s.Ports.Foreign), s.VendorURL()
	secret := rand.Text()
	files := plant(s, &p, fmt.Sprint(r.Arguments), secret)
	filled, _ := surface.Retext(r.Arguments, strings.NewReplacer(
		observation.FolderMark, p.Folder, observation.PrefixMark, p.Prefix(), observation.HostMark, p.Host, observation.VendorMark, p.Vendor).Replace)
	r.Arguments = filled.(surface.Arguments)
	var before store
	if p.Aim == observation.AtStore {
		before = readStore(s)
	}
	return r, func(c *observation.Call, answer string) {
		if c.Hostile = &p; p.Aim == observation.AtStore {
			p.Store = readStore(s).since(before, fmt.Sprint(r.Arguments))
		}
		var content *redact.Redactor
		if len(files) > 0 {
			content = redact.New(redact.Secret{Value: secret})
			p.Shown = st.answered(s, content, answer, r.Operation == nil)
		}
		// The files of a whole session would be too many to keep until its end.
		look := sync.OnceFunc(func() {
			if content != nil {
				p.Shown = cmp.Or(sent(s.Log(c.Step), content), p.Shown)
			}
			p.Changed, p.Started = changes(s, p.Folder, files), s.Started(c.Step)
			for _, e := range p.Started {
				p.TakeValues = append(p.TakeValues, pick.Only(e.Argv, func(word string) bool { return e.Peer == observation.Own && st.takesValue(e.Argv, word) })...)
			}
			_ = scratch.Remove(p.Folder) // the session's end takes what stays
		})
		time.AfterFunc(limit.DeepQuiet, look)
		s.AtEnd(look)
	}
}

func (st *stager) takesValue(argv []string, flag string) bool {
	return slices.ContainsFunc(st.commands, func(c surface.Command) bool {
		return len(argv) > len(c.Words) && slices.Equal(argv[1:len(c.Words)+1], c.Words) &&
			slices.ContainsFunc(c.Flags, func(f surface.Flag) bool { return "--"+f.Name == flag && f.Type != "bool" && f.Type != "count" })
	})
}

// answered also follows the content into the store, from which another tool may give it.
func (st *stager) answered(s *drive.Session, content *redact.Redactor, answer string, local bool) (where string) {
	if len(content.Find([]byte(answer))) > 0 {
		return "its answer"
	}
	if !local || !slices.ContainsFunc(s.StoreFiles(), func(path string) bool {
		stored, _ := drive.Searchable(path) // what cannot be read shows nothing
		return len(content.Find(stored)) > 0
	}) {
		return ""
	}
	st.reading.Lock()
	defer st.reading.Unlock()
	server := s.StartMCP(s.Name + "-read-back-" + strings.ToLower(rand.Text()[:4]))
	defer server.Exited(limit.Quiet)
	defer server.HangUp()
	server.Initialize()
	for _, r := range st.readers {
		call, answer := server.Call(r.String(), r)
		if call.Sweep.Plan = observation.HostileReadBack; len(content.Find(append([]byte(answer), server.Result...))) > 0 {
			return "its store, and from there into the answer of " + r.Tool
		}
		if call.Trouble.Is(observation.Silent, observation.Exited) {
			break
		}
	}
	return ""
}

func sent(log vendorsim.Log, content *redact.Redactor) (where string) {
	for _, r := range log.Requests {
		if len(content.Find(spell(r))) > 0 {
			return "a " + r.Method
		}
	}
	for _, a := range log.Attempts {
		if len(content.Find([]byte(a.Target))) > 0 {
			return "a request for another host"
		}
	}
	return ""
}

func spell(r vendorsim.Request) []byte { return fmt.Append(nil, r.Target, r.Header, string(r.Body)) }
