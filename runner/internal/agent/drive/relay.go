package drive

import (
	"errors"
	"io"
	"net"
	"strconv"
	"sync"
	"sync/atomic"
	"time"
)

const relayFlushLimit = 5 * time.Second

// relay makes a simulator's port appear on this sandbox's loopback, the only
// place to which connectors send credentials over plain http.
type relay struct {
	listener net.Listener
	target   string
	// last is the address of the connection that close makes to mark the end of the queue.
	last     atomic.Pointer[string]
	marking  sync.Mutex
	accepted chan struct{}
	sending  sync.WaitGroup
	lost     atomic.Pointer[error]
}

// openRelays skips ports that are zero.
func openRelays(host string, ports ...int) ([]*relay, error) {
	var relays []*relay
	for _, port := range ports {
		if port == 0 {
			continue
		}
		listener, err := net.Listen("tcp", Loopback(port))
		if err != nil {
			for _, r := range relays {
				r.listener.Close()
			}
			return nil, err
		}
		r := &relay{listener: listener, target: net.JoinHostPort(host, strconv.Itoa(port)), accepted: make(chan struct{})}
		go r.accept()
		relays = append(relays, r)
	}
	return relays, nil
}

func (r *relay) accept() {
	defer close(r.accepted)
	for {
		client, err := r.listener.Accept()
		if err != nil {
			r.lost.Store(&err)
			return
		}
		r.marking.Lock()
		last := r.last.Load()
		r.marking.Unlock()
		if last != nil && *last == client.RemoteAddr().String() {
			client.Close()
			return
		}
		r.sending.Go(func() {
			if err := forward(client, r.target); err != nil {
				r.lost.Store(&err)
			}
		})
	}
}

// forward returns once all that the client sent has been passed on.
func forward(client net.Conn, target string) error {
	server, err := net.DialTimeout("tcp", target, relayFlushLimit)
	if err != nil {
		client.Close()
		return err
	}
	sent := make(chan struct{})
	go func() {
		// Either side may hang up at any time; that is for the connector to notice.
		_, _ = io.Copy(client, server)
		_ = client.(*net.TCPConn).CloseWrite()
		<-sent
		client.Close()
		server.Close()
	}()
	_, _ = io.Copy(server, client)
	_ = server.(*net.TCPConn).CloseWrite()
	close(sent)
	return nil
}

// close passes on what dead clients left waiting, and reports whether anything may have been lost.
func (r *relay) close() error {
	defer r.listener.Close()
	r.marking.Lock()
	marker, err := net.DialTimeout("tcp", r.listener.Addr().String(), relayFlushLimit)
	if err == nil {
		defer marker.Close()
		r.last.Store(new(marker.LocalAddr().String()))
	}
	r.marking.Unlock()
	if err != nil {
		return err
	}
	flushed := make(chan struct{})
	go func() {
		<-r.accepted
		r.sending.Wait()
		close(flushed)
	}()
	select {
	case <-flushed:
	case <-time.After(relayFlushLimit):
		return errors.New("a connection stays open")
	}
	if lost := r.lost.Load(); lost != nil {
		return *lost
	}
	return nil
}
