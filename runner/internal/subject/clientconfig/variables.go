package clientconfig

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"msp-verify/internal/textfile"
	"msp-verify/runner/internal/subject"
)

var (
	// envFileLine takes a quoted value whole, so that none of its lines passes for a name.
	envFileLine = regexp.MustCompile("(?m)^[ \t]*(?:export[ \t]+)?([A-Za-z_][\\w.]*)[ \t]*=[ \t]*(\"(?:[^\"\\\\]|\\\\(?s:.))*\"|'[^']*'|`[^`]*`|-----BEGIN(?s:.*?)-----END.*|.*)")
	// systemName matches the variables that a stand-in would break, and that a sandbox has anyway.
	systemName   = regexp.MustCompile(`(?i)^(PATH|HOME|TMPDIR|TE?MP|LANG|LC_ALL|TZ|SHELL|SYSTEMROOT|NODE_OPTIONS)$`)
	emailAddress = regexp.MustCompile(`^[^@\s]+@[^@\s]+\.[a-z]+$`)
)

// variables gives the names in the files, and then env, which wins.
func (s *scrubber) variables(entry node, files []string) (all []subject.Setting, err error) {
	if all, err = NamesIn(files); err != nil {
		return nil, fmt.Errorf(`"envFile": %w; create the file, with any values, or remove the key`, err)
	}
	env := entry.get("env")
	if !env.isAbsent() && !env.isObject() {
		return nil, errors.New(`"env" must map names to values`)
	}
	for _, m := range env.members() {
		value, ok := m.text()
		switch {
		case commentKey.MatchString(m.name):
		case m.isAbsent():
			all = without(all, m.name)
		case !ok:
			return nil, errors.New(`each value in "env" must be a string`)
		default:
			if all, err = s.set(all, m.name, value); err != nil {
				return nil, err
			}
		}
	}
	return all, nil
}

// NamesIn gives the variables of env files, with no values.
func NamesIn(files []string) (all []subject.Setting, err error) {
	for _, path := range files {
		text, err := textfile.Read(path)
		if err != nil {
			return nil, err
		}
		for _, line := range envFileLine.FindAllStringSubmatch(string(text), -1) {
			if name := line[1]; isName(name) && line[2] != "=" && !systemName.MatchString(name) {
				all = append(without(all, name), subject.Setting{Name: name})
			}
		}
	}
	return all, nil
}

func without(all []subject.Setting, name string) []subject.Setting {
	return slices.DeleteFunc(all, func(v subject.Setting) bool { return v.Name == name })
}

func (s *scrubber) set(all []subject.Setting, name, text string) ([]subject.Setting, error) {
	if name = strings.TrimSpace(name); !isName(name) {
		return nil, errors.New("a variable's name does not read as one; see that no name and value have changed places")
	}
	all = without(all, name)
	text = withDefault.ReplaceAllString(text, "$1")
	value := s.value(name, text, false)
	_, isURL := parseURL(text)
	switch {
	case text == "" && !isCredential(name) && !isAddress(name), systemName.MatchString(name) && strings.Contains(value, "{{"):
		return all, nil
	case isAddress(name) && !isURL && (value == vendor || isLocal(value)):
		value = ""
	case value == secret && (!isCredential(name) || reference.MatchString(text) || emailAddress.MatchString(text) || isPlainPath(s.dir, text)):
		// The name tells more of the shape than this value does.
		value = ""
	case !strings.HasPrefix(value, vendor):
		// A variable can name the vendor only at its start.
		value = strings.ReplaceAll(value, vendor, "https://"+noHost)
	}
	return append(all, subject.Setting{Name: name, Value: value}), nil
}
