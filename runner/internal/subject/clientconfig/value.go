package clientconfig

import (
	"cmp"
	"encoding/json"
	"regexp"
	"strings"
)

// Longer text is replaced unread, which also bounds how deep values nest.
const longestValue = 16 << 10

var (
	header        = regexp.MustCompile(`(?s)^([A-Za-z][\w-]*)(: ?)(.+)$`)
	knownHeader   = regexp.MustCompile(`(?i)^(authorization|cookie|accept|content-type|api-?key|x-.+|[a-z]+-(version|token|key))$`)
	fromReference = regexp.MustCompile(`^\$\{([^{}]*)\}(/.*)?$`)
)

// scrubber replaces whatever is not plainly harmless.
type scrubber struct {
	place
	// dir is where relative paths start.
	dir string
	// err is the first reference to a folder that is not known.
	err error
}

// value scrubs what is given under a name, which may be empty. Nothing is kept of a secret but its shape.
func (s *scrubber) value(name, text string, isSecret bool) string {
	text, err := s.expand(text)
	s.err = cmp.Or(s.err, err)
	isSecret = isSecret || isCredential(name)
	if text == "" || text == "true" || text == "false" || placeholder.MatchString(text) {
		return text
	}
	if path, ok := strings.CutPrefix(text, vendor); ok {
		return vendor + plainURLPath(path)
	}
	if len(text) > longestValue {
		return shapeOf(text)
	}
	if u, ok := parseURL(text); ok {
		return u.standIn(!isSecret)
	}
	if strings.HasPrefix(strings.TrimSpace(text), "{") || strings.HasPrefix(text, "[") {
		if root, err := parse([]byte(text)); err == nil {
			return s.json(name, root, isSecret)
		}
	}
	if parts := header.FindStringSubmatch(text); parts != nil && knownHeader.MatchString(parts[1]) && isName(parts[1]) {
		return parts[1] + parts[2] + s.value(parts[1], parts[3], !isPublicKey(parts[1]))
	}
	if isSecret {
		return shapeOf(text)
	}
	if parts := fromReference.FindStringSubmatch(text); parts != nil {
		switch {
		case isAddress(name) || isAddress(parts[1]):
			return vendor + plainURLPath(parts[2])
		case isFolder(name) || isFolder(parts[1]):
			return folder + plainURLPath(parts[2])
		}
	}
	switch {
	case isLocal(text):
		return text
	case isAddress(name):
		return vendor
	case isPlain(s.dir, text):
		return text
	case isFolder(name):
		return folder
	}
	return shapeOf(text)
}

// isPublicKey is for the headers and keys that stand beside a credential and are none.
func isPublicKey(name string) bool {
	name = upperSnake(name)
	return name == "ACCEPT" || name == "CONTENT_TYPE" || strings.HasSuffix(name, "_VERSION")
}

// json keeps the structure of a value, which the server will parse, and scrubs each leaf under its key.
func (s *scrubber) json(name string, n node, isSecret bool) string {
	var parts []string
	switch {
	case n.isAbsent():
		return "null"
	case n.isList():
		for _, item := range n.items() {
			parts = append(parts, s.json(name, item, isSecret))
		}
		return "[" + strings.Join(parts, ",") + "]"
	case n.isObject():
		for _, m := range n.members() {
			if isName(m.name) && isWordy(strings.ToLower(m.name), longestWord) {
				parts = append(parts, quoted(m.name)+":"+s.json(m.name, m.node, isSecret && !isPublicKey(m.name) || isCredential(m.name)))
			}
		}
		return "{" + strings.Join(parts, ",") + "}"
	}
	text, _ := n.text()
	scrubbed := s.value(name, text, isSecret)
	if scrubbed == text && n.value.Kind() != '"' {
		return text
	}
	return quoted(scrubbed)
}

func quoted(text string) string {
	// A string always encodes.
	encoded, _ := json.Marshal(text)
	return string(encoded)
}
