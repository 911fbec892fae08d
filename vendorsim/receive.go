package vendorsim

import (
	"bytes"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"msp-verify/internal/redact"
	"msp-verify/vendorsim/internal/dialect"
)

const (
	// maxReadBody is how much of a body is parsed and searched for credentials; the rest is only counted.
	maxReadBody = 1 << 20
	maxKeptBody = 64 << 10
	bodyTimeout = 10 * time.Second
)

// receive reads r for as long as its client sends, and describes whatever came.
func (w *World) receive(writer http.ResponseWriter, r *http.Request) (Request, dialect.Request) {
	// Setting a deadline fails only on a closed connection, whose reads fail too.
	control := http.NewResponseController(writer)
	_ = control.SetReadDeadline(time.Now().Add(bodyTimeout))
	body, err := io.ReadAll(io.LimitReader(r.Body, maxReadBody))
	var rest int64
	if err == nil {
		rest, err = io.Copy(io.Discard, r.Body)
	}
	if err == nil {
		_ = control.SetReadDeadline(time.Time{})
	}

	header := r.Header.Clone()
	header.Set("Host", r.Host)
	request := Request{
		Method:     r.Method,
		Target:     r.RequestURI,
		Header:     header,
		Body:       bytes.Clone(body[:min(len(body), maxKeptBody)]),
		BodyBytes:  len(body) + int(rest),
		AuthScheme: authScheme(header.Get("Authorization")),
	}
	// A short secret is found only as it is, so undo the encodings that HTTP itself puts on it.
	username, password, _ := r.BasicAuth()
	target, _ := url.QueryUnescape(r.RequestURI)
	texts := [][]byte{dump(request), body, []byte(username + " " + password + " " + target)}
	request.Credentials, request.Decoys = namesIn(w.secrets, texts...), namesIn(w.decoys, texts...)
	return request, dialect.Request{Method: r.Method, URL: r.URL, Header: r.Header, Body: body, Partial: err != nil || rest > 0}
}

// authScheme is "raw" for a header that holds a credential and no scheme.
func authScheme(authorization string) string {
	scheme, _, found := strings.Cut(authorization, " ")
	if !found && scheme != "" {
		return "raw"
	}
	return scheme
}

// dump spells out the request's target, headers and body.
func dump(request Request) []byte {
	text := bytes.NewBufferString(request.Method + " " + request.Target + "\r\n")
	_ = request.Header.Write(text) // a buffer takes everything
	text.WriteString("\r\n")
	text.Write(request.Body)
	return text.Bytes()
}

func namesIn(wanted *redact.Redactor, texts ...[]byte) []string {
	var names []string
	for _, text := range texts {
		for _, match := range wanted.Find(text) {
			names = append(names, match.Name)
		}
	}
	slices.Sort(names)
	return slices.Clone(slices.Compact(names))
}

// recordRejected logs requests that could not be parsed: a more lenient vendor might have obeyed them.
func (s *session) recordRejected(list *[]Request, foreign bool) func(method, target string, raw []byte) {
	return func(method, target string, raw []byte) {
		if asksForProxy(method, target) {
			s.recordAttempt(method, target)
			return
		}
		at, _, _ := s.now()
		_, body, _ := bytes.Cut(raw, []byte("\r\n\r\n"))
		s.recordRequest(list, at, Request{
			Method: method, Target: target, Header: http.Header{}, Body: bytes.Clone(body), BodyBytes: len(body),
			Credentials: namesIn(s.world.secrets, raw), Decoys: namesIn(s.world.decoys, raw), Foreign: foreign, Status: http.StatusBadRequest,
		})
	}
}
