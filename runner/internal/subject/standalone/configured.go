package standalone

import (
	"fmt"
	"slices"
	"strings"

	"msp-verify/internal/term"
	"msp-verify/runner/internal/subject"
	"msp-verify/runner/internal/subject/clientconfig"
	"msp-verify/runner/internal/subject/profile"
)

// addConfigured adds the local servers of a client's configuration, or those of them that are named. Each also gets what base has.
func (c *Choice) addConfigured(base *Server, path string, names []string) error {
	entries, err := clientconfig.Read(path)
	if err != nil {
		return err
	}
	var known []string
	for _, entry := range entries {
		slug := slugOf(entry.Name)
		for n := 2; slices.Contains(known, slug); n++ {
			slug = fmt.Sprint(slugOf(entry.Name), "-", n)
		}
		known, base.Private = append(known, slug), slices.Concat(base.Private, entry.EnvFiles, entry.KeyFiles)
	}
	base.Private = append(base.Private, path)
	for i, entry := range entries {
		// A slug names one entry, also where two have the same name.
		slug := known[i]
		named := slices.Contains(names, slug) || slices.Contains(names, entry.Name) && !slices.Contains(known, entry.Name)
		switch {
		case len(names) > 0 && !named:
		case entry.Remote != "":
			c.Omissions = append(c.Omissions, fmt.Sprintf("%s is a remote server (%s), and is left alone", entry.Name, entry.Remote))
		case entry.Disabled && !named:
			c.Omissions = append(c.Omissions, fmt.Sprintf("%s is disabled; --slug %s verifies it all the same", entry.Name, slug))
		default:
			c.Servers = append(c.Servers, configured(*base, entry, slug))
		}
	}
	for _, name := range names {
		if !slices.Contains(known, name) && !slices.ContainsFunc(entries, func(e clientconfig.Server) bool { return e.Name == name }) {
			return fmt.Errorf("%s has no server %q; it has %s", path, name, term.Some(known, 20))
		}
	}
	if len(c.Servers) == 0 {
		return fmt.Errorf("%s", strings.Join(append([]string{path + " has no local server to verify"}, c.Omissions...), "; "))
	}
	return nil
}

func configured(s Server, entry clientconfig.Server, slug string) *Server {
	root, own := s.Folder, []subject.Setting(nil)
	for _, v := range entry.Variables {
		if profile.CheckVariable(v.Name) != nil {
			s.Notes = append(s.Notes, "the configuration's "+v.Name+" is not set, since the sandbox has its own or cannot take it")
			continue
		}
		// A stand-in is never a wrong way to treat a value that cannot be taken as it is.
		if _, err := variableOf(v); err != nil {
			v.Value = ""
		}
		own = append(own, v)
	}
	s.Slug, s.Folder, s.Command, s.envFiles, s.Variables = slug, entry.Dir, entry.Command, entry.EnvFiles, merged(own, s.Variables...)
	if s.Folder != "" && CheckFolder(s.Folder) != nil {
		s.Folder = ""
	}
	if s.Problem = entry.Problem; s.Problem == nil {
		// These find what they start by the working folder.
		s.Problem = s.complete(root, s.Folder != "" && slices.ContainsFunc(s.Command, func(word string) bool { return word == "-m" || word == "run" || word == "start" }))
	}
	return &s
}
