package dialect

import (
	"net/http"
	"slices"
	"strings"
)

// A login is excused from every rule about writes, so a request is one only when it
// shows it. Names are spelled as apispec.Plain spells them.
var (
	grants = wordSet(`client_credentials password refresh_token authorization_code account_credentials`)

	// scopeParams say what kind of token is wanted, and name nobody.
	scopeParams = wordSet(`granttype scope scopes audience resource responsetype tenant tenantid accountid realm apiversion expiresin ttl`)

	// grantParams are the rest of OAuth's.
	grantParams = wordSet(`clientid clientsecret clientassertion clientassertiontype assertion username password refreshtoken
		code codeverifier redirecturi devicecode subjecttoken subjecttokentype actortoken actortokentype requestedtokentype state`)

	// proofParams hold something that only the account's owner knows.
	proofParams = wordSet(`password pass passwd pwd secret clientsecret appsecret apisecret secretkey apikey apitoken
		accesskey appkey privatekey refreshtoken assertion clientassertion jwt`)

	// accountParams say who logs in, and how.
	accountParams = wordSet(`user userid userlogin login email account domain company companyid appid applicationid keyid
		accesskeyid publickey key token otp otpcode totp mfacode twofactorpasscode remember rememberme provider loginprovidername`)
)

// isLogin recognises a request for a token or a session.
func (v Vendor) isLogin(p parsed) bool {
	if !p.getsOrPosts() {
		return false
	}
	atTokenURL := p.URL.Path == v.TokenPath && (v.onlyLoginFields(p) || v.secretInBody(p))
	return atTokenURL || v.isGrant(p) || v.isNamedLogin(p)
}

func (p parsed) hasRealGrant() bool {
	grant := valueOf(p.fields(), "granttype")
	return grants[grant] || strings.HasPrefix(grant, "urn:ietf:params:oauth:grant-type:")
}

// isGrant recognises an OAuth token request. A grant_type alone shows nothing: any write can carry one.
func (v Vendor) isGrant(p parsed) bool {
	if p.opaque || !p.hasRealGrant() || slices.ContainsFunc(p.body, func(f field) bool { return f.nested }) {
		return false
	}
	ownSecret, authorised := v.secretIn(p.fields()), v.hasHeaderCredential(p)
	if authorised && !ownSecret && !p.hasBasicAuth() {
		return false
	}
	if p.endsInTokenWord() && !p.actsOnRecord() && (ownSecret || authorised) {
		return true
	}
	onlyOAuth := all(p.fields(), func(f field) bool { return scopeParams[f.name] || grantParams[f.name] })
	return onlyOAuth && (len(p.segments) == 0 || p.mentionsLogin() || ownSecret && !authorised && !p.actsOnRecord())
}

// isNamedLogin recognises a request to a login word that offers credentials.
func (v Vendor) isNamedLogin(p parsed) bool {
	if !p.endsInLoginWord() || p.actsOnRecord() {
		return false
	}
	inQuery := v.secretIn(p.query)
	switch {
	case p.Method == http.MethodGet:
		return p.isCertainLogin() && v.onlyLoginFields(p) && (inQuery || p.hasBasicAuth())
	case v.secretInBody(p):
		return p.isCertainLogin() || v.onlyLoginFields(p)
	case loginCollections[p.word(0)] || !v.onlyLoginFields(p):
		return false
	case !inQuery && !v.hasHeaderCredential(p):
		// The password may be hashed. Nothing else in the request would authorise a write.
		return p.offersProof()
	}
	// The credential is where every write has it too, so the rest must leave no doubt.
	return p.isCertainLogin() || p.hasPlainParent() && v.namesNobody(p) && (inQuery || p.hasBasicAuth() || p.hasLoginVerb())
}

// CouldLogIn reports whether r may be taken for a login on a user's word. That word makes up
// for an odd path or for odd fields but not for both, so that it cannot excuse a write.
func (v Vendor) CouldLogIn(r Request) bool {
	switch p := parse(r); {
	case !p.getsOrPosts():
		return false
	case p.mentionsLogin():
		return v.secretInBody(p) || !p.actsOnRecord() && v.onlyLoginFields(p) && v.namesNobody(p)
	default:
		namesAccount := len(p.body) > 1
		return namesAccount && v.secretInBody(p) && v.onlyLoginFields(p) && !v.hasHeaderCredential(p) && !p.actsOnRecord()
	}
}

// isLogout recognises the end of a session that this vendor began.
func (v Vendor) isLogout(p parsed) bool {
	ends := p.getsOrPosts() && logoutVerbs[p.word(0)] || p.Method == http.MethodDelete && loginNouns[p.word(0)]
	return ends && p.hasPlainParent() && !p.actsOnRecord() && !p.opaque &&
		all(p.fields(), func(f field) bool { return v.HoldsSecret(f.value) }) &&
		(p.headerHolds(v.holdsMinted) || slices.ContainsFunc(p.fields(), func(f field) bool { return v.holdsMinted(f.value) }))
}

func (p parsed) isDiscovery() bool {
	return p.Method == http.MethodGet && p.fromEnd(1) == ".well-known" &&
		(p.fromEnd(0) == "openid-configuration" || p.fromEnd(0) == "oauth-authorization-server")
}
