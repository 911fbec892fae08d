package packages

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

var (
	aroundBaseName = regexp.MustCompile(`^.*[/\\]|\.(cmd|exe|bat|ps1)$`)
	programName    = regexp.MustCompile(`^\w[\w.+-]*$`)
)

// Parse reads a command such as `npx -y name@1.2 --flag`. isPackage is false for a
// command that fetches nothing, and true with an error for one that cannot be followed.
func Parse(command []string) (r Request, isPackage bool, err error) {
	if len(command) == 0 {
		return Request{}, false, nil
	}
	program := aroundBaseName.ReplaceAllString(strings.ToLower(command[0]), "")
	for _, l := range launchers {
		if l.program != program {
			continue
		}
		if words, ok := l.cutSubcommand(command[1:]); ok {
			if r, err = l.parse(words); err != nil {
				return Request{}, true, fmt.Errorf("%s: %w", strings.Join(append([]string{program}, l.subcommand...), " "), err)
			}
			return r, true, nil
		}
	}
	return Request{}, false, nil
}

// cutSubcommand takes the subcommand out. Only flags may stand before it.
func (l launcher) cutSubcommand(words []string) ([]string, bool) {
	for i := 0; i+len(l.subcommand) <= len(words); i++ {
		if end := i + len(l.subcommand); slices.Equal(words[i:end], l.subcommand) {
			return slices.Concat(words[:i], words[end:]), true
		}
		mayBeValue := false
		if i > 0 && strings.HasPrefix(words[i-1], "-") && !strings.Contains(words[i-1], "=") {
			meaning, known := l.flags[words[i-1]]
			mayBeValue = !known || meaning != ignored
		}
		if !strings.HasPrefix(words[i], "-") && !mayBeValue {
			break
		}
	}
	return nil, false
}

func (l launcher) parse(words []string) (Request, error) {
	r := Request{python: l.python, orSole: l.program == "pipx"}
	var rest []string
	for len(words) > 0 {
		word := words[0]
		words = words[1:]
		if word == "--" {
			break
		}
		if !strings.HasPrefix(word, "-") {
			if rest = append(rest, word); l.lateFlags {
				continue
			}
			break
		}
		flag, value, joined := strings.Cut(word, "=")
		meaning, known := l.flags[flag]
		switch {
		case !known:
			return r, fmt.Errorf("the flag %q is not known here; leave it out, or %s", withoutCredentials(flag), installYourself)
		case meaning == ignored:
			continue
		case !joined && len(words) == 0:
			return r, fmt.Errorf("%s needs a value", flag)
		case !joined:
			value, words = words[0], words[1:]
		}
		if err := r.set(meaning, value); err != nil {
			return r, fmt.Errorf("%s: %w", flag, err)
		}
	}
	if rest = append(rest, words...); len(rest) == 0 {
		return r, errors.New("nothing to run; name the package, or after a flag that names it, its program")
	}
	r.args = rest[1:]
	err := r.setTarget(rest[0])
	return r, err
}

func (r *Request) set(meaning role, value string) error {
	switch meaning {
	case from:
		s, err := r.spec(value)
		r.wanted = append(r.wanted, s)
		return err
	case with:
		for _, text := range splitRequirements(value) {
			s, err := r.spec(text)
			if err != nil {
				return err
			}
			r.extra = append(r.extra, s)
		}
	case registry:
		r.registry = indexAddress(value)
		if u, err := url.Parse(r.registry); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
			return errors.New("give an address that starts with https:// or http://")
		}
	case pythonVersion:
		r.pythonVersion = value
	}
	return nil
}

// setTarget reads the first word that is no flag: the package, or its program when a flag has named the package.
func (r *Request) setTarget(word string) error {
	if len(r.wanted) > 0 {
		if r.program = word; !programName.MatchString(word) {
			return fmt.Errorf("%q is not the name of a program; give one that %s has", withoutCredentials(word), r.Name())
		}
		return nil
	}
	s, err := r.spec(word)
	if err != nil {
		return err
	}
	if r.python {
		if r.program = s.name; strings.HasSuffix(s.name, ".py") {
			return notInRegistry(word)
		}
	}
	r.wanted = []spec{s}
	return nil
}

func (r *Request) spec(text string) (spec, error) {
	if r.python {
		return pythonSpec(text)
	}
	return npmSpec(text)
}

// A comma parts two requirements unless it is among extras, or before a further bound.
var requirement = regexp.MustCompile(`(?:\[[^\]]*\]|, *[<>=!~]|[^,])+`)

func splitRequirements(list string) []string {
	texts := requirement.FindAllString(list, -1)
	for i := range texts {
		texts[i] = strings.TrimSpace(texts[i])
	}
	return texts
}

var indexLabel = regexp.MustCompile(`^[\w.-]+=`)

// indexAddress drops the label that uv allows before an address.
func indexAddress(index string) string { return indexLabel.ReplaceAllString(index, "") }
