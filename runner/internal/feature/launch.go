package feature

import (
	"context"
	"net/netip"
	"slices"
	"strings"
	"time"

	"msp-verify/runner/internal/agent/drive"
)

// listenLimit is how long a server gets to listen or to exit.
const listenLimit = 10 * time.Second

// launch is what became of one start of the HTTP transport. It is also the evidence record.
type launch struct {
	Argv      []string         `json:"argv"`
	Listeners []netip.AddrPort `json:"listeners"`
	// Exited says that the server ended by itself, with RC.
	Exited bool   `json:"exited"`
	RC     int    `json:"rc"`
	Stderr string `json:"stderr"`
	// said is all of stderr, in lower case; the record holds only its start.
	said string
}

func (l launch) says(words string) bool { return strings.Contains(l.said, strings.ToLower(words)) }

func (l launch) portBusy() bool { return l.says("address already in use") }

// httpServer is a server that was asked to serve HTTP.
type httpServer struct {
	*drive.Session
	// port is zero at the default address.
	port      int
	argv      []string
	process   *drive.Process
	listeners *drive.Listeners
}

// startHTTP returns once the server listens or has exited. With a token it gets a port of its own, and with none the default address.
func startHTTP(b *drive.Driver, name, token string) *httpServer {
	h := &httpServer{Session: b.Session(name, drive.Setup{}), argv: []string{b.MCP(), "--transport", "http"}}
	if token != "" {
		h.port = b.FreePort()
		h.Env[b.Connector.Names.HTTPToken] = token
	}
	return h.start()
}

func (h *httpServer) start() *httpServer {
	if h.port != 0 {
		h.argv = append(h.argv, "--addr", drive.Loopback(h.port))
	}
	h.listeners = h.WatchListeners()
	h.process = h.Start(h.Name, h.argv...)
	h.listeners.Await(min(listenLimit, h.StepLimit), func(seen []netip.AddrPort) bool {
		return h.among(seen) || h.process.Exited(0)
	})
	return h
}

func (h *httpServer) among(listeners []netip.AddrPort) bool {
	return slices.ContainsFunc(listeners, func(l netip.AddrPort) bool { return h.port == 0 || int(l.Port()) == h.port })
}

func (h *httpServer) listening() bool { return h.among(h.listeners.Seen()) }

// stop watches for a late listener for the window, and then ends the server.
func (h *httpServer) stop(window time.Duration) launch {
	h.listeners.Linger(window)
	l := launch{Argv: h.argv, Exited: h.process.Exited(0)}
	if l.Exited {
		l.RC = h.process.Wait().ExitCode
	}
	// Finish waits for children that outlive the server, and one of them may listen meanwhile.
	finished, finish := context.WithCancel(h.Context())
	go func() {
		h.Finish()
		finish()
	}()
	h.listeners.Await(h.StepLimit, func([]netip.AddrPort) bool { return finished.Err() != nil })
	h.Finish()
	l.Listeners = h.listeners.Seen()
	l.Stderr, l.said = h.Head(h.process.Stderr(), 4000), strings.ToLower(h.process.Stderr())
	return l
}

// stdioOnly tells a build with no HTTP transport from one whose transport is broken.
// Such a build rejects the flag, or ignores it and serves stdio all the same.
func stdioOnly(b *drive.Driver, l launch) bool {
	switch {
	case !l.Exited || len(l.Listeners) > 0:
		return false
	case l.RC != 0:
		return l.says("flag provided but not defined: -transport") || l.says("unknown flag: --transport")
	}
	s := b.Session("stdio-only", drive.Setup{Env: map[string]string{b.Connector.Names.HTTPToken: b.StandIns.HTTPToken}})
	defer s.Finish()
	listeners := s.WatchListeners()
	client := s.StartMCP("stdio-only", "--transport", "http")
	client.Limit = min(listenLimit, b.StepLimit)
	return client.Initialize() == nil && len(listeners.Seen()) == 0
}

func addresses(listeners []netip.AddrPort) string {
	var names []string
	for _, l := range listeners {
		names = append(names, l.String())
	}
	return some(names)
}
