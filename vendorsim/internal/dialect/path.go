package dialect

import (
	"regexp"
	"slices"
	"strings"

	"msp-verify/internal/apispec"
)

var (
	// loginVerbs can only mean logging in. authWords may also name a setting, and loginNouns a thing that a write creates.
	loginVerbs       = wordSet(`login logon signin authenticate`)
	logoutVerbs      = wordSet(`logout logoff signout`)
	authWords        = wordSet(`auth authentication oauth oauth2`)
	loginNouns       = wordSet(`token accesstoken apitoken authtoken oauthtoken gettoken generatetoken refreshtoken session`)
	loginCollections = wordSet(`tokens sessions`)
	// renewals are logins directly below a login word, as in /token/refresh.
	renewals = wordSet(`refresh renew`)

	// apiWords are part of an API's address, and name no collection or record.
	apiWords = wordSet(`api rest json public connect identity`)
	// accountWords stand before a login verb, as in /users/login.
	accountWords = wordSet(`user users account accounts`)
	// settingWords make /settings/login a place where logins are configured.
	settingWords = wordSet(`setting settings config configuration preferences integration integrations policy policies branding`)

	version      = regexp.MustCompile(`^(v\d+\w*(\.\d+)*|\d+\.\d+)$`)
	loginMention = regexp.MustCompile(`token|session|^(o?auth2?|authenticat\w+|authorize|bearer)$|^(do|user|api)?(log[io]n|signin)|[a-z]login$`)
)

// fromEnd is the path's last segment for 0, the one before it for 1, and empty past the start.
func (p parsed) fromEnd(n int) string {
	if n >= len(p.segments) {
		return ""
	}
	return p.segments[len(p.segments)-1-n]
}

// word is fromEnd, spelled for the word sets.
func (p parsed) word(n int) string { return plainSegment(p.fromEnd(n)) }

func plainSegment(segment string) string {
	return apispec.Plain(strings.TrimSuffix(strings.TrimSuffix(segment, ".json"), ".php"))
}

func isLoginWord(word string) bool { return loginVerbs[word] || authWords[word] || loginNouns[word] }

func (p parsed) endsInLoginWord() bool {
	return isLoginWord(p.word(0)) || loginCollections[p.word(0)] || renewals[p.word(0)] && isLoginWord(p.word(1))
}

func (p parsed) endsInTokenWord() bool { return loginNouns[p.word(0)] && p.word(0) != "session" }

func (p parsed) mentionsLogin() bool {
	return p.endsInLoginWord() || loginMention.MatchString(p.word(0))
}

func (p parsed) hasLoginVerb() bool {
	return renewals[p.word(0)] || slices.ContainsFunc(p.segments, func(segment string) bool {
		word := plainSegment(segment)
		return loginVerbs[word] || authWords[word]
	})
}

// hasPlainParent says that the last segment is not part of some other resource.
func (p parsed) hasPlainParent() bool {
	parent := p.word(1)
	return parent == "" || apiWords[parent] || isLoginWord(parent) || version.MatchString(p.fromEnd(1))
}

// isCertainLogin recognises /api/login and /oauth2/token, where nothing else can be meant.
func (p parsed) isCertainLogin() bool {
	return loginVerbs[p.word(0)] && (p.hasPlainParent() || accountWords[p.word(1)]) ||
		p.word(0) == "token" && strings.HasPrefix(p.word(1), "oauth")
}

// actsOnRecord recognises paths such as /users/5/token, /users/me/token and /settings/auth.
func (p parsed) actsOnRecord() bool {
	if settingWords[p.word(1)] {
		return true
	}
	for i := 1; i < len(p.segments)-1; i++ {
		parent, segment := p.segments[i-1], p.segments[i]
		if apiWords[parent] || apiWords[segment] || version.MatchString(segment) || isLoginWord(plainSegment(segment)) && !settingWords[parent] {
			continue
		}
		if looksLikeID(segment) || strings.HasSuffix(parent, "s") || settingWords[parent] {
			return true
		}
	}
	return false
}
