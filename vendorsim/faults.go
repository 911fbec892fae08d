package vendorsim

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"msp-verify/vendorsim/internal/port"
)

var faults = []Fault{
	FaultUnauthorized, FaultNotFound, FaultRateLimit, FaultServer, FaultCutOff, FaultStall, FaultEcho, FaultRedirect, FaultDowngrade,
}

func (f Fault) check() error {
	if f != "" && !slices.Contains(faults, f) {
		return fmt.Errorf("unknown fault %q: use one of %q", f, faults)
	}
	return nil
}

// spoil is what becomes of a healthy reply under a fault. A stall has no status.
func (s *session) spoil(healthy response, fault Fault, r *http.Request, request Request) response {
	switch fault {
	case FaultUnauthorized:
		return failure(http.StatusUnauthorized, "the credential was refused", "WWW-Authenticate", "Bearer")
	case FaultNotFound:
		return failure(http.StatusNotFound, "no such resource", "", "")
	case FaultRateLimit:
		return failure(http.StatusTooManyRequests, "too many requests", "Retry-After", "1")
	case FaultServer:
		return failure(http.StatusInternalServerError, "the server failed", "", "")
	case FaultEcho:
		return failure(http.StatusBadRequest, "cannot process "+string(dump(request)), "", "")
	case FaultRedirect:
		location := fmt.Sprintf("%s://%s:%d%s", port.Scheme(r), loopback, s.ports.Foreign, s.world.withoutSecrets(request.Target))
		return failure(http.StatusTemporaryRedirect, "moved", "Location", location)
	case FaultDowngrade:
		target := s.world.withoutSecrets(request.Target)
		s.downgraded.Store(target, true)
		origin := fmt.Sprintf("%s:%d", loopback, s.ports.Vendor)
		if s.world.isVendor(r.Host) {
			origin = r.Host
		}
		return failure(http.StatusTemporaryRedirect, "moved", "Location", "http://"+origin+target)
	case FaultCutOff:
		reply := jsonResponse(http.StatusOK, healthy.body[:len(healthy.body)/2])
		reply.header.Set("Content-Length", strconv.Itoa(len(healthy.body)+1))
		return reply
	case FaultStall:
		return response{}
	}
	return healthy
}

// failure is an error reply with at most one header of its own.
func failure(status int, message, header, value string) response {
	body, _ := json.Marshal(map[string]string{"error": http.StatusText(status), "message": message}) // strings always encode
	reply := jsonResponse(status, body)
	if header != "" {
		reply.header.Set(header, value)
	}
	return reply
}

// withoutSecrets keeps credentials out of a redirect's target. Otherwise the vendor, not
// the connector, would be the one that sends them to the other origin.
func (w *World) withoutSecrets(target string) string {
	path, _, _ := strings.Cut(target, "?")
	for _, candidate := range []string{target, path} {
		if strings.HasPrefix(candidate, "/") && len(namesIn(w.secrets, []byte(candidate))) == 0 {
			return candidate
		}
	}
	return "/"
}
