package drive

import (
	"cmp"
	"errors"
	"net"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"msp-verify/internal/pick"
)

// gate listens where a client arrives that has looked up the vendor's host, and passes each connection to the vendor port of the session that made it.
// Its methods do nothing for nil.
type gate struct {
	listeners []net.Listener
	// latest gets a connection whose process has gone.
	latest atomic.Pointer[Session]

	// marking lets one flush dial at a time. marks has a channel for each connection that a flush made.
	marking sync.Mutex
	marks   map[string]chan struct{}
	// sending has, for each session, a channel for each connection that closes once the client has no more to send.
	mu      sync.Mutex
	sending map[*Session][]chan error
}

// openGate needs a network of the box's own. Without one, only the proxy leads to the vendor's hosts.
func (d *Driver) openGate() {
	if len(d.Subject.VendorHosts()) == 0 || !d.Seal.Guard.Private() {
		return
	}
	d.gate = &gate{marks: map[string]chan struct{}{}, sending: map[*Session][]chan error{}}
	ports := map[int]bool{80: true, 443: true}
	for _, host := range d.Subject.Launch.Hosts {
		if port, err := strconv.Atoi(host[strings.LastIndex(host, ":")+1:]); err == nil {
			ports[port] = true
		}
	}
	address := "127.0.0.1"
	if d.hasNeighbours() {
		address = d.Address.String()
	}
	for port := range ports {
		listener, err := net.Listen("tcp", net.JoinHostPort(address, strconv.Itoa(port)))
		if !d.Must("listen as the vendor", err) {
			return
		}
		if d.gate.listeners = append(d.gate.listeners, listener); d.recorder != nil {
			d.recorder.ports.Store(port, true)
		}
		go d.gate.accept(d, listener)
	}
}

func (g *gate) expect(s *Session) {
	if g != nil {
		g.latest.Store(s)
	}
}

// expectFirst gives a connection somewhere to go before any step has begun, as in a shell, which has none.
func (g *gate) expectFirst(s *Session) {
	if g != nil {
		g.latest.CompareAndSwap(nil, s)
	}
}

func (g *gate) accept(d *Driver, listener net.Listener) {
	for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
		g.marking.Lock()
		mark := g.marks[client.RemoteAddr().String()]
		delete(g.marks, client.RemoteAddr().String())
		g.marking.Unlock()
		if mark != nil {
			close(mark)
			client.Close()
			continue
		}
		s, sent := cmp.Or(d.owner(client), g.latest.Load()), make(chan error, 1)
		g.mu.Lock()
		g.sending[s] = append(g.sending[s], sent)
		g.mu.Unlock()
		go func() { sent <- forward(client, Loopback(s.Ports.Vendor)) }()
	}
}

// owner is the session whose process holds the other end of a connection, or nil.
func (d *Driver) owner(client net.Conn) *Session {
	members := pick.Only(d.members(), func(m member) bool { return m.session != nil })
	if len(members) == 0 {
		return nil
	}
	if !slices.ContainsFunc(members, func(m member) bool { return m.session != members[0].session }) {
		return members[0].session
	}
	return holder(members, client.RemoteAddr().(*net.TCPAddr).Port, client.LocalAddr().(*net.TCPAddr).Port)
}

// flush passes on what a session's dead processes left waiting.
func (g *gate) flush(s *Session) (lost error) {
	if g == nil || s.Halted() != nil {
		return nil //nolint:nilerr // a halt is told of elsewhere
	}
	g.expect(s)
	late := time.After(relayFlushLimit)
	for _, listener := range g.listeners {
		mark := make(chan struct{})
		g.marking.Lock()
		marker, err := net.DialTimeout("tcp", listener.Addr().String(), relayFlushLimit)
		if err == nil {
			g.marks[marker.LocalAddr().String()] = mark
			marker.Close()
		}
		g.marking.Unlock()
		if err != nil {
			return err
		}
		select {
		case <-mark:
		case <-late:
			return errors.New("a connection is not accepted")
		}
	}
	g.mu.Lock()
	waiting := g.sending[s]
	delete(g.sending, s)
	g.mu.Unlock()
	for _, sent := range waiting {
		select {
		case err := <-sent:
			lost = cmp.Or(lost, err)
		case <-late:
			return errors.New("a connection stays open")
		}
	}
	return lost
}

func (g *gate) close() {
	for _, listener := range cmp.Or(g, &gate{}).listeners {
		listener.Close()
	}
}
