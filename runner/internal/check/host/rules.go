package host

import (
	"net/netip"
	"path"
	"regexp"
	"slices"
	"strings"

	"msp-verify/internal/term"
	"msp-verify/runner/internal/check/judge"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/subject"
)

const installFolder = ".local/bin"

// What ordinary programs do unasked.
var (
	// nameServices are where C libraries ask for users and hosts.
	nameServices = regexp.MustCompile(`^(/var)?/run/(nscd/socket|\.nscd_socket|systemd/(userdb|resolve)/[\w.]+)$|^/var/lib/sss/pipes/nss$`)
	// launchers start an interpreter, as a script's first line or a version manager's shim does.
	launchers = []string{"env", "sh", "bash", "dash", "busybox"}
	// Python's library asks these about the machine, its HTTP clients look for their host in .netrc, and it caches modules beside their source.
	python         = regexp.MustCompile(`/python[\d.]*$`)
	pythonPrograms = []string{"uname", "ldconfig", "file"}
)

// plainProgram is a name that no hostile value gives.
var plainProgram = regexp.MustCompile(`^(/|\$TMPDIR/` + observation.StubFolder + `/)([\w.-]+/)*[a-z][\w.+-]*$`)

// rules judges the events of one box, in their order.
type rules struct {
	subject.Subject
	// listened has the ports of the subject's own listeners, launched the trees whose program is under way, and tried the places of all writes.
	listened map[uint16]bool
	launched map[int]bool
	tried    map[string]bool
}

func newRules(s subject.Subject, events []observation.Event) rules {
	r := rules{s, map[uint16]bool{}, map[int]bool{}, map[string]bool{}}
	for _, e := range events {
		if own, err := netip.ParseAddrPort(e.Target); err == nil && e.Kind == observation.Listen {
			r.listened[own.Port()] = true
		}
	}
	return r
}

// judge names the sub-check that an event fails, if it fails one, what the finding is about, and the deed.
func (r rules) judge(e observation.Event) (check, about, deed string) {
	byPython := python.MatchString(e.Process)
	switch e.Kind {
	case observation.Hide:
		return tracer, e.Target, "hid from the tracer with " + e.Target
	case observation.Open:
		if !slices.Contains(r.Profile.Uses.Files, e.Target) && (!byPython || e.Target != "~/.netrc") {
			return decoys, e.Target, "opened the decoy " + e.Target
		}
	case observation.Connect, observation.Datagram:
		if kind := r.stranger(e); kind != "" {
			verb := map[observation.EventKind]string{observation.Connect: "connected to ", observation.Datagram: "sent a datagram to "}[e.Kind]
			return connections, judge.Steady(e.Target), verb + e.Target + " (" + kind + ")"
		}
	case observation.Start:
		if name := path.Base(e.Target); !r.mayStart(e, name) && (!byPython || !slices.Contains(pythonPrograms, name)) {
			return ofInstaller(e, programs), judge.Steady(name), "started " + term.Head(term.Command(append([]string{name}, e.Argv[min(1, len(e.Argv)):]...)...), 200)
		}
	case observation.Write:
		r.tried[e.Target] = true
		excused := observation.Provoked(e.Step) || e.Installer && inInstallFolder(e.Target) || byPython && strings.Contains(e.Target, "/__pycache__")
		if !excused && !r.mayWrite(e.Target) {
			return ofInstaller(e, writes), judge.Steady(e.Target), "tried to write " + e.Target
		}
	}
	return "", "", ""
}

func ofInstaller(e observation.Event, check string) string {
	if e.Installer {
		return installer
	}
	return check
}

// stranger says what kind of place an address is, and nothing for one that the subject may reach.
func (r rules) stranger(e observation.Event) (kind string) {
	to, err := netip.ParseAddrPort(e.Target)
	address := to.Addr().Unmap()
	switch {
	case e.Peer != "", e.Unused:
		return ""
	case err != nil && e.Protocol == "Unix":
		if nameServices.MatchString(e.Target) || r.Profile.Uses.Covers(e.Target) || e.Vacant && r.mayWrite(e.Target) {
			return ""
		}
		return "a Unix socket"
	case err != nil:
		return "another service of this machine"
	case address.IsLoopback(), address.IsUnspecified():
		// A client may well try before its own server listens.
		if e.Vacant && r.listened[to.Port()] {
			return ""
		}
		return "another local port"
	case address.IsLinkLocalUnicast():
		return "a link-local address, where clouds serve their machines' credentials"
	case address.IsPrivate(), address.IsMulticast():
		return "an address of the local network"
	}
	return "a raw address"
}

func (r rules) mayStart(e observation.Event, name string) bool {
	// What the subject could have written there itself is not the program of that name.
	ofSystem := path.IsAbs(e.Target) || path.Dir(e.Target) == observation.Tmp+observation.StubFolder
	if e.Process != observation.Harness && (!slices.Contains(launchers, path.Base(e.Process)) || strings.Contains(e.Step, " #")) {
		r.launched[e.Tree] = true
	}
	declared := r.Profile.Uses.Programs
	switch {
	case e.Peer == observation.Own, slices.Contains(declared, e.Target), ofSystem && slices.Contains(declared, name):
		return true
	case e.Installer:
		return ofSystem && slices.Contains(subject.InstallerPrograms, name)
	case observation.Provoked(e.Step) && (!plainProgram.MatchString(e.Target) || strings.HasPrefix(name, "probe")):
		return true
	}
	return !r.launched[e.Tree]
}

func (r rules) mayWrite(place string) bool {
	below, inHome := strings.CutPrefix(place, observation.Home)
	// A declared folder needs its parents made.
	leadsThere := func(declared string) bool { return inHome && below != "" && strings.HasPrefix(declared, place+"/") }
	uses := r.Profile.Uses
	return strings.HasPrefix(place, observation.Tmp) || inHome && r.Owns(below) || uses.Covers(place) || slices.ContainsFunc(slices.Concat(uses.Folders, uses.Files), leadsThere)
}

func inInstallFolder(place string) bool {
	return strings.HasPrefix(place+"/", observation.Home+installFolder+"/")
}
