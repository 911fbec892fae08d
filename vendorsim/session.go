package vendorsim

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"sync"

	"msp-verify/vendorsim/internal/described"
	"msp-verify/vendorsim/internal/nxdns"
	"msp-verify/vendorsim/internal/port"
	"msp-verify/vendorsim/internal/winrm"
)

type session struct {
	world   *World
	ports   Session
	servers []server
	// settling lets one settle run at a time.
	settling sync.Mutex
	vendor   *described.Vendor
	account  *account
	// resolver is nil unless the feature has a DNS server of its own.
	resolver *nxdns.Server
	// downgraded holds the targets that were redirected to http.
	downgraded sync.Map

	// world.mu guards the rest.
	label     label
	behaviour Behaviour
	// unstall is closed to end the stalls.
	unstall   chan struct{}
	log       Log
	events    int
	keptBytes int
	// missed counts the events for which the log had no room.
	missed int
	// err is the first reason why the log cannot be trusted.
	err    error
	closed bool
}

type server struct {
	port.HTTP
	// number is the field of session.ports that names the listener.
	number   *int
	listener *port.Listener
}

func (w *World) newSession(spec SessionSpec) (*session, error) {
	s := &session{world: w, label: label{spec.Feature, spec.Step}, behaviour: spec.Behaviour, unstall: make(chan struct{})}
	s.vendor = described.New(w.config.API, w.holdsSecret)
	servers, err := s.plan(spec)
	if err = cmp.Or(err, spec.Behaviour.Fault.check()); err != nil {
		return nil, err
	}
	for _, srv := range servers {
		if !srv.Plain && srv.TLS == nil || spec.Scheme == Both && w.tls == nil {
			return nil, errors.New("a TLS port needs Config.Certificate")
		}
	}
	for _, srv := range servers {
		if srv.listener, err = port.Listen(w.config.ListenHost, 0); err != nil {
			s.closePorts()
			return nil, err
		}
		*srv.number = srv.listener.Number()
		s.servers = append(s.servers, srv)
	}
	return s, nil
}

// plan lists the ports that spec asks for.
func (s *session) plan(spec SessionSpec) ([]server, error) {
	var servers []server
	add := func(number *int, scheme Scheme, handle http.HandlerFunc, rejected func(method, target string, raw []byte)) {
		srv := server{number: number, HTTP: port.HTTP{Plain: scheme != HTTPS, Handler: s.proxying(handle), Rejected: rejected}}
		if scheme != HTTP {
			srv.TLS = s.world.tls
		}
		servers = append(servers, srv)
	}
	scheme := cmp.Or(spec.Scheme, HTTP)
	if scheme != HTTP && scheme != HTTPS && scheme != Both {
		return nil, fmt.Errorf("unknown scheme %q: use %s, %s or %s", scheme, HTTP, HTTPS, Both)
	}
	add(&s.ports.Vendor, scheme, s.serveVendor(false), s.recordRejected(&s.log.Requests, false))
	add(&s.ports.Foreign, scheme, s.serveVendor(true), s.recordRejected(&s.log.Requests, true))
	add(&s.ports.Proxy, HTTP, s.refuse, func(method, target string, _ []byte) { s.recordAttempt(method, target) })
	if spec.Release != nil {
		releases, err := spec.Release.server()
		if err != nil {
			return nil, err
		}
		add(&s.ports.Release, HTTP, s.serveRelease(releases), nil)
	}
	if account := spec.WinRM; account != nil {
		stub := &winrm.Stub{Username: account.Username, Password: account.Password, Marker: account.Marker}
		add(&s.ports.WinRM, HTTPS, s.serveWinRM(stub), s.recordRejected(&s.log.WinRM, false))
	}
	return servers, nil
}

func (s *session) serve() {
	for _, srv := range s.servers {
		go srv.Serve(srv.listener)
	}
}

// now is the session's state for an event that arrives at this moment.
func (s *session) now() (label, Behaviour, <-chan struct{}) {
	s.world.mu.Lock()
	defer s.world.mu.Unlock()
	return s.label, s.behaviour, s.unstall
}

func (s *session) settle(thenClose bool) {
	s.settling.Lock()
	defer s.settling.Unlock()
	// Only settle changes closed and unstall, so here they can be read without world.mu.
	if s.closed {
		return
	}
	close(s.unstall)
	var draining sync.WaitGroup
	for _, srv := range s.servers {
		draining.Go(func() { s.distrust(srv.listener.Drain()) })
	}
	for _, dns := range []*nxdns.Server{s.world.dns, s.resolver} {
		if dns != nil {
			s.distrust(dns.Drain())
		}
	}
	draining.Wait()
	if thenClose {
		s.closePorts()
	}
	s.world.mu.Lock()
	defer s.world.mu.Unlock()
	s.closed, s.unstall = thenClose, make(chan struct{})
}

// distrust makes Log return err from now on. It ignores nil.
func (s *session) distrust(err error) {
	s.world.mu.Lock()
	defer s.world.mu.Unlock()
	if err != nil && s.err == nil {
		s.err = fmt.Errorf("simulator: %w", err)
	}
}

func (s *session) closePorts() {
	for _, srv := range s.servers {
		_ = srv.listener.Close() // nothing is left to lose
	}
}
