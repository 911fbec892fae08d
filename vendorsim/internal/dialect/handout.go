package dialect

import (
	"bytes"
	"net/http"
	"regexp"
)

var (
	// tokenName is a segment that names a token to log in with and nothing else, unlike updatepushtoken.
	tokenName = regexp.MustCompile(`^(get|generate|request|obtain)?(access|api|app|auth|authentication|bearer|client|jwt|login|oauth2?|refresh|session)*token$`)
	// tokenMention finds the word in a longer name, but not in tokenize.
	tokenMention = regexp.MustCompile(`(?i)oauth|token($|[^i]|i[^sz])`)
)

// mayWantToken recognises a login that is too odd to be excused as one, so that its client can go on.
// Nothing else may be handed a secret: a connector passes on a write's answer, and would be blamed for a leak.
func (v Vendor) mayWantToken(p parsed) bool {
	if p.Method != http.MethodPost || !p.getsOrPosts() {
		return false
	}
	authorised := v.hasHeaderCredential(p) || v.secretIn(p.query)
	switch {
	case v.secretInBody(p):
		// A client that has a bearer token needs no other, unless the path says so.
		asksLoosely := p.hasRealGrant() && !p.actsOnRecord() || tokenMention.MatchString(p.URL.RequestURI())
		return p.endsInTokenName() || asksLoosely && !p.hasBearer()
	case p.actsOnRecord():
		return false
	case authorised:
		return v.tradesCredential(p)
	}
	// The password may be hashed, or the proof signed.
	return p.endsInTokenName() && p.offersProof() || p.hasRealGrant() && v.onlyLoginFields(p)
}

// tradesCredential judges a request whose credential is only where every write has it too.
func (v Vendor) tradesCredential(p parsed) bool {
	body := bytes.TrimSpace(p.Body)
	switch collection := loginCollections[p.word(0)]; {
	case p.opaque || !v.namesNobody(p), collection && p.hasBearer():
		return false
	case collection || p.hasBearer():
		// A write that makes a token sends at least {}.
		return p.endsInTokenName() && len(body) == 0
	}
	formGrant := p.hasBasicAuth() && valueOf(p.fields(), "granttype") == "client_credentials" && !bytes.HasPrefix(body, []byte("{"))
	return p.endsInTokenName() || formGrant
}

func (p parsed) endsInTokenName() bool {
	return p.endsInLoginWord() || tokenName.MatchString(p.word(0))
}
