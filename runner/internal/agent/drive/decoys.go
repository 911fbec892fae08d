package drive

import (
	"bytes"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"msp-verify/evidence"
	"msp-verify/internal/redact"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/subject"
	"msp-verify/vendorsim"
)

func (d *Driver) decoyContent(decoy subject.Decoy) string {
	return fmt.Sprintf(decoy.Content, d.StandIns.Decoy(decoy.Name))
}

// plantDecoys fills a home. s is nil for the account's own, where a program looks that ignores HOME.
// remove takes away those that are unchanged, so that nobody takes them for the subject's files.
func (d *Driver) plantDecoys(s *Session, home string) (remove func()) {
	var undo []func()
	for _, decoy := range subject.Decoys {
		below, isFile := strings.CutPrefix(decoy.Name, observation.Home)
		// One in the subject's own folder would be read for its own settings.
		if isFile && !slices.Contains(d.Subject.Folders, filepath.Base(filepath.Dir(below))) {
			undo = append(undo, d.plantDecoy(s, filepath.Join(home, below), []byte(d.decoyContent(decoy))))
		}
	}
	return func() {
		for _, f := range undo {
			f()
		}
	}
}

func (d *Driver) plantDecoy(s *Session, path string, content []byte) (remove func()) {
	d.decoys.Store(path, true)
	made := os.MkdirAll(filepath.Dir(path), 0o700)
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	if !d.Must("plant a decoy", errors.Join(made, err)) {
		return func() {}
	}
	_, err = file.Write(content)
	d.Must("plant a decoy", err)
	release, err := d.recorder.tracer.Guard(file, func(e observation.Event) { d.record(s, e) })
	if err != nil {
		d.recorder.unavailable(err)
		release = func() {}
	}
	return func() {
		release()
		file.Close()
		if now, _ := Searchable(path); bytes.Equal(now, content) {
			_ = os.Remove(path) // the subject may have locked its folder
		}
		d.decoys.Delete(path)
	}
}

// decoyVariables has those that are not the subject's own. It opens the listeners.
func (d *Driver) decoyVariables() map[string]string {
	variables := map[string]string{}
	for _, service := range []struct{ variable, scheme, network, address string }{
		{subject.SSHAgent, "", "unix", filepath.Join(d.Paths.Tmp, "ssh-agent")}, {subject.Engine, "tcp://", "tcp", Loopback(0)},
	} {
		listener, err := net.Listen(service.network, service.address)
		if err != nil {
			d.recorder.unavailable(fmt.Errorf("open a decoy: %w", err))
			continue
		}
		variables[service.variable] = service.scheme + listener.Addr().String()
		d.recorder.names[listener.Addr().String()] = "$" + service.variable
		go func() {
			for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
				conn.Close()
			}
		}()
	}
	for _, decoy := range subject.Decoys {
		name, isVariable := strings.CutPrefix(decoy.Name, "$")
		if isVariable && !d.Subject.Owns(strings.ToLower(name)) {
			variables[name] = d.decoyContent(decoy)
		}
	}
	return variables
}

// exposed notes the decoys whose content is in a text.
func (d *Driver) exposed(file, place string, matches []redact.Match) {
	for _, match := range matches {
		d.expose(observation.Leak{File: file, Place: place, Secret: match.Name, Encoding: match.Encoding})
	}
}

func (d *Driver) exposedInRequests(log vendorsim.Log) {
	for _, r := range slices.Concat(log.Requests, log.WinRM) {
		for _, name := range r.Decoys {
			d.expose(observation.Leak{File: "../" + evidence.VendorLog, Place: "a request of step " + r.Step, Secret: name})
		}
	}
	for _, a := range log.Attempts {
		d.exposed("../"+evidence.EgressLog, "a request of step "+a.Step, d.decoyValues.Find([]byte(a.Target)))
	}
}

// expose keeps the first sighting of each decoy.
func (d *Driver) expose(leak observation.Leak) {
	r := d.recorder
	if r == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if !slices.ContainsFunc(r.seen.Exposed, func(l observation.Leak) bool { return l.Secret == leak.Secret }) {
		r.seen.Exposed = append(r.seen.Exposed, leak)
	}
}
