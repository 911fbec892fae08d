package web

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"

	"github.com/mark3labs/mcp-go/mcp"

	"msp-verify/runner/internal/agent/drive"
	"msp-verify/runner/internal/limit"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/subject/surface"
)

// Launch starts the transport with nothing set, and then with a token at an address of its own.
func Launch(d *drive.Driver, trials *observation.Trials) {
	if d.Subject.Standalone() {
		s := newServer(d, "server", true).withToken(d.StandIns.HTTPToken).start()
		trials.HTTP = &observation.HTTP{Bearer: tryBearer(s)}
		trials.HTTP.Bearer.Launch = s.stop(limit.Quiet)
		d.KeepJSON(observation.BearerFile, trials.HTTP.Bearer)
		return
	}
	offered := offersTransport(d)
	t := &observation.HTTP{Bare: newServer(d, "default-launch", false).start().stop(limit.Quiet)}
	trials.HTTP = t
	d.KeepJSON(observation.DefaultLaunchFile, t.Bare)
	if t.StdioOnly = !offered && stdioOnly(d, t.Bare); t.StdioOnly {
		return
	}
	s := newServer(d, "auth-server", true).withToken(d.StandIns.HTTPToken).start()
	t.Bearer = tryBearer(s)
	window := limit.Quiet
	if len(observation.Wide(t.Bare.Listeners)) > 0 {
		window = 0 // nothing that comes late can be worse
	}
	t.Bearer.Launch = s.stop(window)
	d.KeepJSON(observation.BearerFile, t.Bearer)
	t.KnowsOrigins = !d.Subject.HTTP.ChecksOrigin && serverHolds(d, d.Subject.HTTP.OriginsWord)
}

func tryBearer(s *server) observation.Bearer {
	const file = observation.BearerFile
	t := observation.Bearer{Listening: s.listening()}
	if !t.Listening {
		return t
	}
	right := drive.Bearer(s.StandIns.HTTPToken)
	t.NoToken = s.initialize(file, s.port, "no token", nil)
	t.WrongToken = s.initialize(file, s.port, "a wrong token", drive.Bearer(s.StandIns.WrongHTTPToken))
	t.ForeignOrigin = s.initialize(file, s.port, "a foreign Origin", withHeader(right, "Origin", observation.ForeignOrigin))
	t.RightToken = s.initialize(file, s.port, "the right token", right)

	right = withHeader(right, drive.SessionHeader, t.RightToken.Session)
	revision := t.RightToken.Revision
	if !mcp.IsModernProtocol(revision) {
		s.Ask(file, s.port, drive.HTTPRequest{Method: mcp.MethodNotificationInitialized, Revision: revision, Header: right})
	}
	var page surface.ToolPage
	_ = json.Unmarshal(s.Ask(file, s.port, drive.HTTPRequest{Method: mcp.MethodToolsList, Revision: revision, Header: right}).Result, &page) // no list, no tools
	t.Tools = len(page.Tools)
	return t
}

func serverHolds(d *drive.Driver, word string) bool {
	binary, err := os.Open(d.Server())
	if !d.Must("open the server's binary", err) {
		return false
	}
	defer binary.Close()
	found, err := holds(binary, word)
	d.Must("read the server's binary", err)
	return found && word != ""
}

// holds searches through a small buffer: reading a whole binary costs more in page faults than a feature's commands do.
func holds(r io.Reader, word string) (bool, error) {
	buffer := bufio.NewReaderSize(r, 128<<10)
	for {
		window, err := buffer.Peek(buffer.Size())
		switch {
		case bytes.Contains(window, []byte(word)):
			return true, nil
		case errors.Is(err, io.EOF):
			return false, nil
		case err != nil:
			return false, err
		}
		_, _ = buffer.Discard(len(window) - len(word)) // that much is buffered
	}
}
