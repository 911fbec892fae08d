package dialect

import (
	"net/http"
	"slices"
	"strings"
)

// getsOrPosts is false too for a POST that stands for another method.
func (p parsed) getsOrPosts() bool {
	return (p.Method == http.MethodGet || p.Method == http.MethodPost) &&
		p.Header.Get("X-HTTP-Method-Override") == "" && p.Header.Get("X-HTTP-Method") == ""
}

func (v Vendor) onlyLoginFields(p parsed) bool {
	return !p.opaque && all(p.fields(), func(f field) bool {
		return scopeParams[f.name] || grantParams[f.name] || proofParams[f.name] || accountParams[f.name] || v.HoldsSecret(f.value)
	})
}

// namesNobody says that the request is about its sender alone. An account beside a secret in the query is the sender.
func (v Vendor) namesNobody(p parsed) bool {
	fields := p.fields()
	if v.secretIn(p.query) {
		fields = p.body
	}
	return all(fields, func(f field) bool { return scopeParams[f.name] })
}

func (p parsed) offersProof() bool {
	return slices.ContainsFunc(p.fields(), func(f field) bool { return proofParams[f.name] && f.value != "" })
}

func (v Vendor) secretIn(fields []field) bool {
	return slices.ContainsFunc(fields, func(f field) bool { return v.HoldsSecret(f.value) })
}

func (v Vendor) secretInBody(p parsed) bool {
	return !p.Partial && (v.secretIn(p.body) || p.opaque && v.HoldsSecret(string(p.Body)))
}

func (v Vendor) holdsMinted(text string) bool {
	return slices.ContainsFunc([]string{v.Access, v.Refresh, v.Session}, func(token string) bool {
		return token != "" && strings.Contains(text, token)
	})
}

func (p parsed) hasBasicAuth() bool {
	return strings.HasPrefix(strings.ToLower(p.Header.Get("Authorization")), "basic ")
}

func (p parsed) hasBearer() bool {
	return strings.HasPrefix(strings.ToLower(p.Header.Get("Authorization")), "bearer ")
}

func (v Vendor) hasHeaderCredential(p parsed) bool {
	return p.Header.Get("Authorization") != "" || p.headerHolds(v.HoldsSecret)
}

func (p parsed) headerHolds(test func(string) bool) bool {
	for _, values := range p.Header {
		if slices.ContainsFunc(values, test) {
			return true
		}
	}
	return false
}

func all(fields []field, test func(field) bool) bool {
	return !slices.ContainsFunc(fields, func(f field) bool { return !test(f) })
}
