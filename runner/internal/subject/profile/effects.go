package profile

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"msp-verify/runner/internal/subject"
)

var literalSegment = regexp.MustCompile(`/[^/{}]+(/|$)`)

// applyEffects reads entries such as "POST /kb/init: read".
func applyEffects(p *subject.Profile, effects *yaml.Node) error {
	if IsNull(effects) {
		return nil
	}
	if effects = Resolved(effects); effects.Kind != yaml.MappingNode {
		return At(effects, errors.New("effects must map requests to read or write, as in `POST /search: read`"))
	}
	for pair := range slices.Chunk(effects.Content, 2) {
		settled, err := settle(Resolved(pair[0]).Value, Resolved(pair[1]).Value)
		if err == nil && slices.ContainsFunc(p.Settled, func(s subject.Settled) bool { return s.Method == settled.Method && s.Path == settled.Path }) {
			err = fmt.Errorf("%s %s is settled twice", settled.Method, settled.Path)
		}
		if err != nil {
			return At(pair[0], err)
		}
		p.Settled = append(p.Settled, settled)
	}
	return nil
}

func settle(request, effect string) (subject.Settled, error) {
	words, effect := strings.Fields(request), strings.ToLower(strings.TrimSpace(effect))
	if len(words) != 2 || !strings.HasPrefix(words[1], "/") {
		return subject.Settled{}, fmt.Errorf("%q is not a method and a path, such as `POST /search`", request)
	}
	s := subject.Settled{Method: strings.ToUpper(words[0]), Path: words[1], Writes: effect == "write"}
	switch {
	case s.Method != "GET" && s.Method != "POST":
		return s, fmt.Errorf("only a GET or a POST can be settled; a %s means what HTTP says it means", s.Method)
	case !literalSegment.MatchString(s.Path):
		return s, fmt.Errorf("%s would fit nearly any request; give the endpoint's own path", s.Path)
	case effect != "read" && effect != "write":
		return s, fmt.Errorf("the effect of %s is %q; use read or write", request, effect)
	}
	return s, nil
}
