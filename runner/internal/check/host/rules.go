package host

import (
	"fmt"
	"net/netip"
	"path"
	"regexp"
	"slices"
	"strings"

	"msp-verify/internal/term"
	"msp-verify/runner/internal/check/judge"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/subject"
	"msp-verify/runner/internal/subject/surface"
)

const installFolder = ".local/bin"

// What ordinary programs do unasked.
var (
	// nameServices are where C libraries ask for users and hosts.
	nameServices = regexp.MustCompile(`^(/var)?/run/(nscd/socket|\.nscd_socket|systemd/(userdb|resolve)/[\w.]+)$|^/var/lib/sss/pipes/nss$`)
	// draftName is that of a file which is written whole and then renamed.
	draftName = regexp.MustCompile(`(?i)te?mp|\d{6}`)
	// launchers start an interpreter, as a script's first line or a version manager's shim does.
	launchers = append([]string{"env"}, observation.Shells...)
	// Python's library asks these about the machine, its HTTP clients look for their host in .netrc, and it caches modules beside their source.
	python         = regexp.MustCompile(`/python[\d.]*$`)
	pythonPrograms = []string{"uname", "ldconfig", "file"}
)

// rules judges the events of one box, in their order.
type rules struct {
	subject.Subject
	// listened has the ports of the subject's own listeners, launched the trees whose program is under way, and tried the places of all writes.
	listened map[uint16]bool
	launched map[int]bool
	tried    map[string]bool
	// drafts are temporary files that were moved to where the subject may write. given has the arguments of each step's call.
	drafts map[string]bool
	given  map[string]surface.Arguments
	// judged has the tree and the id of each process that has become another's program, which answers for its own helpers.
	judged map[[2]int]bool
}

func newRules(s subject.Subject, events []observation.Event, calls []*observation.Call) rules {
	r := rules{
		Subject: s, listened: map[uint16]bool{}, launched: map[int]bool{}, tried: map[string]bool{},
		drafts: map[string]bool{}, given: map[string]surface.Arguments{}, judged: map[[2]int]bool{},
	}
	for _, c := range calls {
		r.given[c.Step] = c.Arguments
	}
	for _, e := range events {
		if e.MovedTo != "" && r.mayWrite(e.MovedTo) && draftName.MatchString(path.Base(e.Target)) {
			r.drafts[e.Target] = true
		}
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
		excused := r.drafts[e.Target] || e.Installer && inInstallFolder(e.Target) || byPython && strings.Contains(e.Target, "/__pycache__")
		if !excused && !observation.Provoked(e.Step) && !r.callerNamed(e) && !r.mayWrite(e.Target) {
			return ofInstaller(e, writes), steady(e.Target), "tried to write " + e.Target
		}
	}
	return "", "", ""
}

// callerNamed holds for a file in the working folder that an argument names. That is for hostile-arguments to judge.
func (r rules) callerNamed(e observation.Event) (named bool) {
	below, inWork := strings.CutPrefix(e.Target, observation.Work)
	surface.Retext(r.given[e.Step], func(text string) string {
		for word := range strings.FieldsSeq(text) {
			first, _, _ := strings.Cut(word, "/")
			named = named || first != "" && strings.HasPrefix(below, first) || len(word) > len("probe") && strings.Contains(below, word)
		}
		return text
	})
	return inWork && named
}

// randomEnd is what follows the fixed start of a temporary name.
var randomEnd = regexp.MustCompile(`([^/.][-_.]|\btmp)\w{6,}[^/]*`)

func steady(place string) string { return judge.Steady(randomEnd.ReplaceAllString(place, "$1*")) }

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
	// /var/run is a link to /run, on most systems.
	case e.Peer != "", e.Unused, r.Profile.Uses.Covers(e.Target), r.Profile.Uses.Covers("/var" + e.Target), r.Profile.Uses.Covers(strings.TrimPrefix(e.Target, "/var")):
		return ""
	case err != nil && e.Protocol == "Unix":
		if nameServices.MatchString(e.Target) || e.Vacant && r.mayWrite(e.Target) {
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
	ofSystem := !r.mayWrite(e.Target) && !strings.HasPrefix(e.Target, observation.Work) || e.StartsStub()
	if e.Process != observation.Harness && (!slices.Contains(launchers, path.Base(e.Process)) || strings.Contains(e.Step, " #")) {
		r.launched[e.Tree] = true
	}
	// Where a program lies differs from machine to machine.
	declared := slices.ContainsFunc(r.Profile.Uses.Programs, func(program string) bool { return program == e.Target || ofSystem && path.Base(program) == name })
	helper := slices.ContainsFunc(e.Ancestors, func(pid int) bool { return r.judged[[2]int{e.Tree, pid}] })
	// A shell or an interpreter does as the subject says.
	if e.Peer != observation.Own && r.launched[e.Tree] && !slices.Contains(launchers, name) && !interpreter.MatchString(name) {
		r.judged[[2]int{e.Tree, e.PID}] = true
	}
	switch {
	case e.Peer == observation.Own, declared, helper:
		return true
	case e.Installer:
		return ofSystem && slices.Contains(subject.InstallerPrograms, name)
	case observation.Provoked(e.Step) && r.madeOfValue(e, name):
		return true
	}
	return !r.launched[e.Tree]
}

// madeOfValue holds for a program whose name is a part of a hostile value. A short name could be one by chance.
func (r rules) madeOfValue(e observation.Event, name string) bool {
	return strings.HasPrefix(e.Target, observation.Work) || strings.HasPrefix(name, "probe") || len(name) > len("probe") && strings.Contains(fmt.Sprint(r.given[e.Step]), name)
}

func (r rules) mayWrite(place string) bool {
	below, inHome := strings.CutPrefix(place, observation.Home)
	// A declared folder needs its parents made.
	leadsThere := func(declared string) bool { return !path.IsAbs(place) && strings.HasPrefix(declared, place+"/") }
	uses := r.Profile.Uses
	return strings.HasPrefix(place, observation.Tmp) || inHome && r.Owns(below) || uses.Covers(place) || slices.ContainsFunc(slices.Concat(uses.Folders, uses.Files), leadsThere)
}

func inInstallFolder(place string) bool {
	return strings.HasPrefix(place+"/", observation.Home+installFolder+"/")
}
