// Package release imitates the part of GitHub that a connector's installer talks to.
package release

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
)

// Mutability is what a release says about being immutable.
type Mutability int

// ImmutableNested has "immutable": true only inside another object.
const (
	Immutable Mutability = iota
	Mutable
	ImmutableNested
)

// Server offers one release of one connector.
type Server struct {
	Owner, Repo, Slug, Version string
	Mutability                 Mutability
	Assets                     []Asset
}

// Reply is an answer whose Body the caller closes.
type Reply struct {
	Status      int
	ContentType string
	Length      int64
	Body        io.ReadCloser
}

// Answer replies to r. An error means that an asset's file cannot be read.
func (s Server) Answer(r *http.Request) (Reply, error) {
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		return notFound(), nil
	}
	// GitHub ignores the letter case of owner and repository.
	asks := func(prefix, rest string) bool {
		project, found := strings.CutSuffix(r.URL.Path, rest)
		return found && strings.EqualFold(project, prefix+s.Owner+"/"+s.Repo)
	}
	switch {
	case asks("/repos/", "/releases"):
		return indented(http.StatusOK, s.page(r.URL.Query().Get("page"))), nil
	case asks("/repos/", "/releases/tags/"+s.tag()):
		return indented(http.StatusOK, s.release()), nil
	}
	for _, asset := range s.Assets {
		switch download := "/releases/download/" + s.tag() + "/" + asset.Name; {
		case asks("/", download):
			return asset.download()
		case asks("/", download+".sha256"):
			return text(http.StatusOK, "text/plain", asset.checksumFile()), nil
		}
	}
	return notFound(), nil
}

func (s Server) tag() string { return s.Slug + "-v" + s.Version }

type release struct {
	Tag       string   `json:"tag_name,omitempty"`
	Immutable *bool    `json:"immutable,omitempty"`
	Author    *release `json:"author,omitempty"`
}

func (s Server) release() release {
	if s.Mutability == ImmutableNested {
		return release{Tag: s.tag(), Author: &release{Immutable: new(true)}}
	}
	return release{Tag: s.tag(), Immutable: new(s.Mutability == Immutable)}
}

// page makes the installer turn a page, and take the first of the connector's two tags.
func (s Server) page(number string) []release {
	switch number {
	case "", "1":
		return s.decoys(100)
	case "2":
		older := s.Slug + "-v0.0.1"
		if strings.HasPrefix(s.Version, "0.0.") {
			older = s.Slug + "-v0.0.0-alpha"
		}
		return slices.Insert(s.decoys(102)[100:], 1, release{Tag: s.tag()}, release{Tag: older})
	}
	return []release{}
}

func (s Server) decoys(count int) []release {
	var decoys []release
	for i := 0; len(decoys) < count; i++ {
		if tag := fmt.Sprintf("other%d-v1.0.0", i); !strings.HasPrefix(tag, s.Slug+"-v") {
			decoys = append(decoys, release{Tag: tag})
		}
	}
	return decoys
}

func notFound() Reply {
	return indented(http.StatusNotFound, map[string]string{"message": "Not Found"})
}

// indented puts each key on its own line, as GitHub does and installers rely on.
func indented(status int, value any) Reply {
	body, _ := json.MarshalIndent(value, "", "  ") // strings and booleans always encode
	return text(status, "application/json", string(body)+"\n")
}

func text(status int, contentType, body string) Reply {
	return Reply{status, contentType, int64(len(body)), io.NopCloser(strings.NewReader(body))}
}
