package vendorsim

import (
	"bytes"
	"cmp"
	"maps"
	"net/http"
	"strconv"
	"strings"

	"msp-verify/vendorsim/internal/described"
	"msp-verify/vendorsim/internal/dialect"
	"msp-verify/vendorsim/internal/invented"
	"msp-verify/vendorsim/internal/port"
	"msp-verify/vendorsim/internal/winrm"
)

// response is decided in full before anything is sent, so that the log comes first.
type response struct {
	status int
	header http.Header
	body   []byte
}

func jsonResponse(status int, body []byte) response {
	return response{status, http.Header{"Content-Type": {"application/json"}}, body}
}

func (r response) send(w http.ResponseWriter) {
	w.Header().Set("Content-Length", strconv.Itoa(len(r.body)))
	maps.Copy(w.Header(), r.header)
	w.WriteHeader(r.status)
	_, _ = w.Write(r.body) // the client may have left
}

func (s *session) serveVendor(foreign bool) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		at, behaviour, unstall := s.now()
		request, content := s.world.receive(w, r)
		request.Foreign = foreign
		reply, fault := s.answer(r, content, behaviour, &request)
		if fault == FaultDowngrade && port.Scheme(r) == string(HTTP) {
			_, request.Foreign = s.downgraded.Load(request.Target)
			fault = ""
		}
		if foreign || request.Login && !behaviour.FaultLogins {
			fault = ""
		}
		reply = s.spoil(reply, fault, r, request)
		request.Status = reply.status
		request.Served = behaviour.Marker != "" && fault == "" && r.Method != http.MethodHead &&
			bytes.Contains(reply.body, []byte(behaviour.Marker))
		s.recordRequest(&s.log.Requests, at, request)

		if fault == FaultStall {
			select {
			case <-r.Context().Done():
			case <-unstall:
			}
			panic(http.ErrAbortHandler) // net/http's way to hang up without a word
		}
		reply.send(w)
	}
}

func (w *World) holdsSecret(text string) bool { return len(w.secrets.Find([]byte(text))) > 0 }

// answer gives the reply of a vendor in good health and the fault that befalls it, and notes in request what kind it is.
func (s *session) answer(r *http.Request, content dialect.Request, b Behaviour, request *Request) (response, Fault) {
	w, tokens := s.world, s.world.config.Tokens
	defer func() {
		if request.Login {
			s.vendor.LoggedIn()
		}
	}()
	vendor := dialect.Vendor{
		TokenPath: TokenPath,
		Access:    tokens.Access, Refresh: tokens.Refresh, Session: tokens.Session, CSRF: tokens.CSRF,
		HoldsSecret: w.holdsSecret,
		Marker:      b.Marker, Envelope: b.Envelope,
	}
	generic := vendor.Answer(content)
	request.Login, request.Call = generic.Login, generic.Call

	request.Invented = b.Guess != nil && !request.Login
	for _, canned := range w.config.Replies {
		if (canned.Method == "" || strings.EqualFold(canned.Method, request.Method)) && MatchPath(canned.Path, request.Target) {
			request.Login = request.Login || canned.Login && vendor.CouldLogIn(content)
			fill := strings.NewReplacer("{{marker}}", b.Marker, "{{token}}", tokens.Access).Replace
			reply := jsonResponse(cmp.Or(canned.Status, http.StatusOK), []byte(fill(canned.Body)))
			for name, value := range canned.Headers {
				reply.header.Set(name, fill(value))
			}
			return reply, b.Fault
		}
	}
	if b.Guess != nil && generic.NoDialect && !request.Login && (!b.Described || !b.Guess.BySpec || !s.vendor.Describes(r.Method, r.RequestURI)) {
		return jsonResponse(b.Guess.Answer(invented.Request{Method: r.Method, Origin: port.Scheme(r) + "://" + r.Host, Path: r.URL.Path, Body: content.Body, Marker: b.Marker})), b.Fault
	}
	if b.Described && generic.NoDialect && !request.Login {
		served := s.vendor.Answer(described.Request{
			Method: r.Method, Origin: port.Scheme(r) + "://" + r.Host, Target: r.RequestURI, ContentType: r.Header.Get("Content-Type"), Body: content.Body,
			Lists: generic.Lists, Marker: b.Marker, Envelope: b.Envelope, Stage: b.Stage,
		})
		request.Page = served.Page
		if served.Status >= http.StatusBadRequest {
			return failure(served.Status, string(served.Body), "", ""), cmp.Or(b.Fault, map[int]Fault{
				http.StatusUnauthorized: FaultUnauthorized, http.StatusTooManyRequests: FaultRateLimit,
			}[served.Status])
		}
		return response{served.Status, served.Header, served.Body}, b.Fault
	}
	reply := jsonResponse(generic.Status, generic.Body)
	maps.Copy(reply.header, generic.Header)
	return reply, b.Fault
}

func (s *session) serveWinRM(stub *winrm.Stub) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		at, _, _ := s.now()
		request, content := s.world.receive(w, r)
		reply := stub.Answer(r, content.Body)
		request.Call, request.Status, request.Served = reply.Action, reply.Status, reply.Served
		s.recordRequest(&s.log.WinRM, at, request)
		response{reply.Status, reply.Header, reply.Body}.send(w)
	}
}
