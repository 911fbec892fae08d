package vendorsim

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"os"
	"strconv"

	"msp-verify/vendorsim/internal/release"
)

// server checks r, so that a mistake here never looks like an installer's refusal.
func (r Release) server() (release.Server, error) {
	server := release.Server{Owner: cmp.Or(r.Owner, "servosity"), Repo: cmp.Or(r.Repo, "msp-skills"), Slug: r.Slug, Version: r.Version}
	for _, asset := range r.Assets {
		if _, err := os.Stat(asset.Path); err != nil {
			return server, fmt.Errorf("release asset %q: %w", asset.Name, err)
		}
		server.Assets = append(server.Assets, release.Asset{Name: asset.Name, Path: asset.Path, SHA256: asset.SHA256})
	}
	switch r.Tamper {
	case "":
	case TamperUnsealed:
		server.Mutability = release.Mutable
	case TamperSealAmbiguous:
		server.Mutability = release.ImmutableNested
	case TamperChanged, TamperShort, TamperChecksum:
		if r.TamperAsset < 0 || r.TamperAsset >= len(r.Assets) {
			return server, fmt.Errorf("cannot tamper with asset %d of a release that has %d", r.TamperAsset, len(r.Assets))
		}
		asset := &server.Assets[r.TamperAsset]
		asset.Changed, asset.Short, asset.BadChecksum = r.Tamper == TamperChanged, r.Tamper == TamperShort, r.Tamper == TamperChecksum
	default:
		return server, fmt.Errorf("unknown tampering %q", r.Tamper)
	}
	return server, nil
}

func (s *session) serveRelease(server release.Server) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		reply, err := server.Answer(r)
		if err != nil {
			s.distrust(err)
			s.recordRelease(r, http.StatusInternalServerError)
			w.WriteHeader(http.StatusInternalServerError)
			return
		}
		defer reply.Body.Close()
		s.recordRelease(r, reply.Status)
		w.Header().Set("Content-Type", reply.ContentType)
		w.Header().Set("Content-Length", strconv.FormatInt(reply.Length, 10))
		w.WriteHeader(reply.Status)
		_, _ = io.Copy(w, reply.Body) // a client that gets too little says so itself
	}
}

func (s *session) recordRelease(r *http.Request, status int) {
	auth := 0
	if r.Header.Get("Authorization") != "" {
		auth = 1
	}
	line := fmt.Sprintf("%s %s %d auth=%d", r.Method, r.RequestURI, status, auth)
	s.world.mu.Lock()
	defer s.world.mu.Unlock()
	if s.admit(len(line)) {
		s.log.Releases = append(s.log.Releases, line)
	}
}
