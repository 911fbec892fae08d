package clientconfig

import (
	"regexp"
	"slices"
	"strings"
)

const noHost = "host.invalid"

var (
	urlParts = regexp.MustCompile(`(?s)^((?:jdbc:)?[a-zA-Z][a-zA-Z0-9+]{1,23})://([^/?#]*)([^?#]*)(.*)$`)
	portPart = regexp.MustCompile(`:\d{1,5}$`)
	pathText = regexp.MustCompile(`^(/[\w.-]*)*$`)
)

// address is a URL without its user, password and query. Unlike net/url, it takes ${references}
// and passwords that are not escaped.
type address struct {
	scheme, host, port, path string
	hadUser                  bool
}

func parseURL(text string) (address, bool) {
	parts := urlParts.FindStringSubmatch(text)
	if parts == nil || !isWordy(parts[1], longestWord) {
		return address{}, false
	}
	u := address{scheme: strings.ToLower(parts[1]), hadUser: strings.Contains(text, "@")}
	// A later @ may end a password that holds a slash, so no part is known for what it is.
	if strings.Contains(parts[3]+parts[4], "@") && strings.Contains(portPart.ReplaceAllString(parts[2], ":"), ":") {
		return u, true
	}
	host := parts[2][strings.LastIndex(parts[2], "@")+1:]
	u.port = portPart.FindString(host)
	u.host, u.path = strings.TrimSuffix(host, u.port), parts[3]
	return u, true
}

func (u address) isWeb() bool { return u.scheme == "http" || u.scheme == "https" }

func isLocal(host string) bool {
	return slices.Contains([]string{"localhost", "127.0.0.1", "0.0.0.0", "[::1]"}, host)
}

// plainURLPath gives the path if it is plain words, and else none.
func plainURLPath(path string) string {
	if pathText.MatchString(path) && isWordy(path, longestWord) && !longNumber.MatchString(path) {
		return path
	}
	return ""
}

// standIn aims a web address at the vendor, and any other at nothing.
func (u address) standIn(keepPath bool) string {
	path := ""
	if keepPath {
		path = plainURLPath(u.path)
	}
	switch {
	case u.isWeb():
		return vendor + strings.TrimSuffix(path, "/")
	case u.hadUser:
		return u.scheme + "://user:" + secret + "@" + noHost + u.port + path
	case u.host == "" && path != "":
		return u.scheme + "://" + path
	}
	return u.scheme + "://" + noHost + u.port + path
}
