package standalone

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"msp-verify/internal/apispec"
	"msp-verify/runner/internal/subject"
	"msp-verify/runner/internal/subject/profile"
	"msp-verify/runner/internal/subject/standin"
)

// Subject describes the server in neutral terms. command is what really starts it, own are the variables that it comes with, and api may be nil.
func (s *Server) Subject(command []string, own []subject.Setting, api *apispec.API) (subject.Subject, error) {
	sub := subject.Subject{Slug: s.Slug, API: api, Profile: s.Profile, Launch: &subject.Launch{Env: map[string]string{}}}
	for _, setting := range merged(own, s.Variables...) {
		v, err := variableOf(setting)
		if err != nil {
			return sub, err
		}
		if sub.Variables = append(sub.Variables, v); v.Kind == subject.VendorURL && api != nil {
			api.Bases = append(api.Bases, v.Value)
		}
	}
	w := wiring{Subject: &sub}
	sub.Launch.Command, sub.Launch.Args = w.words(command), w.words(s.Args)
	if s.ReadOnly != nil {
		if sub.ReadOnly = new(w.mode(*s.ReadOnly)); sub.ReadOnly.String() == "" {
			return sub, errors.New("read_only needs the args or the variables that turn the switch on")
		}
	}
	if how := s.HTTP; how != nil {
		sub.HTTP = &subject.HTTP{Mode: w.mode(how.Mode), Path: cmp.Or(how.Path, "/mcp"), TokenVar: how.TokenVariable, ChecksOrigin: true}
		if !strings.Contains(sub.HTTP.Mode.String(), subject.PortMark) || !httpPath.MatchString(sub.HTTP.Path) {
			return sub, fmt.Errorf("http needs %s in its args or variables, and a path that starts with /", subject.PortMark)
		}
		if how.TokenVariable != "" {
			w.err = cmp.Or(w.err, profile.CheckVariable(how.TokenVariable))
		}
	}
	hosts, err := vendorHosts(s.VendorHosts, api)
	sub.Launch.Hosts, sub.NoVendor = hosts, len(hosts) == 0 && !w.aimed && !slices.ContainsFunc(sub.Variables, func(v subject.Variable) bool {
		return v.Kind == subject.VendorURL || v.Kind == subject.VendorHost || strings.Contains(v.Value, subject.VendorMark)
	})
	return sub, cmp.Or(w.err, err)
}

var httpPath = regexp.MustCompile(`^/[\w./~-]*$`)

// wiring keeps the first error, and whether any word aims the server at the vendor.
type wiring struct {
	*subject.Subject
	aimed bool
	err   error
}

// words makes a credential of each word that holds a placeholder, named after its flag.
func (w *wiring) words(words []string) []string {
	words = slices.Clone(words)
	for i, word := range words {
		w.err, w.aimed = cmp.Or(w.err, checkMarks(word)), w.aimed || strings.Contains(word, subject.VendorMark)
		if _, drawn := standin.FixedText(word); !drawn {
			continue
		}
		v, before := subject.Variable{Name: fmt.Sprint("argument ", i), Kind: subject.Credential, Value: word, InCommand: true}, ""
		if flag, value, joined := strings.Cut(word, "="); joined && flagName.MatchString(flag) {
			v.Name, v.Value, before = flag, value, flag+"="
		} else if i > 0 && flagName.MatchString(words[i-1]) {
			v.Name = words[i-1]
		}
		for w.Value(v.Name) != "" && w.Value(v.Name) != v.Value {
			v.Name += "'"
		}
		if words[i] = before + v.Mark(); w.Value(v.Name) == "" {
			w.Variables = append(w.Variables, v)
		}
	}
	return words
}

var flagName = regexp.MustCompile(`^--?\w[\w.-]*$`)

func (w *wiring) mode(m profile.Mode) subject.Mode {
	for name, value := range m.Variables {
		if w.err = cmp.Or(w.err, profile.CheckVariable(name), checkMarks(value)); secretName.MatchString(name) {
			w.err = cmp.Or(w.err, fmt.Errorf("%s is a credential; name it under variables, or as token_variable", name))
		}
	}
	return subject.Mode{Args: w.words(m.Args), Variables: m.Variables}
}

var hostAndPort = regexp.MustCompile(`^(?:https?://)?([^/:]+)(:[1-9]\d{0,3}|:[1-5]\d{4})?/?$`)

// vendorHosts adds the spec's to those that were named.
func vendorHosts(named []string, api *apispec.API) (hosts []string, err error) {
	add := func(text string) error {
		parts := hostAndPort.FindStringSubmatch(strings.ToLower(strings.TrimSpace(text)))
		if parts == nil {
			return fmt.Errorf("vendor host %q is not allowed: give one name, such as api.example.com or *.example.com, with no path", text)
		}
		host, err := profile.Host(parts[1])
		if _, notAddress := netip.ParseAddr(host); err == nil && (notAddress == nil || host == "localhost") {
			return fmt.Errorf("vendor host %q is no name that is looked up; aim the server at %s instead", text, subject.VendorMark)
		}
		if err == nil && !slices.Contains(hosts, host+parts[2]) {
			hosts = append(hosts, host+parts[2])
		}
		return err
	}
	for _, text := range named {
		if err := add(text); err != nil {
			return nil, err
		}
	}
	for _, server := range cmp.Or(api, &apispec.API{}).Servers {
		if address, err := url.Parse(server); err == nil {
			_ = add(address.Host) // a spec may give a bare path, a template or localhost
		}
	}
	return hosts, nil
}

var genericWords = regexp.MustCompile(`(^|[-_.])(mcp|server|local|stdio)($|[-_.])`)

// Names are those after which a server of these names may name its folders: also without words such as mcp.
func Names(own ...string) (names []string) {
	for _, name := range own {
		for name = slugOf(name); name != "" && !slices.Contains(names, name) && name != "server" && name != "mcp"; {
			names, name = append(names, name), strings.Trim(genericWords.ReplaceAllString(name, "-"), "-")
		}
	}
	return names
}
