package clientconfig

import (
	"slices"
	"strings"
)

// bridgeTarget finds the URL that a local bridge passes everything on to.
func bridgeTarget(command []string) (url string, bridged bool) {
	for i, word := range command {
		rest := command[i+1:]
		// What follows -- is a local server's own command.
		if end := slices.Index(rest, "--"); end >= 0 {
			rest = rest[:end]
		}
		switch programName(word) {
		case "mcp-remote":
			url, _ = firstURL(rest)
			return url, true
		case "mcp-proxy":
			return firstURL(rest)
		case "supergateway":
			for j, arg := range rest {
				if flag, _, _ := strings.Cut(arg, "="); flag == "--sse" || flag == "--streamableHttp" {
					url, _ = firstURL(rest[j:])
					return url, true
				}
			}
		case "sh", "bash", "zsh":
			if len(rest) > 1 && scriptFlag.MatchString(rest[0]) {
				words, _ := split(rest[1])
				return bridgeTarget(words)
			}
		}
	}
	return "", false
}

func firstURL(args []string) (string, bool) {
	for _, arg := range args {
		if strings.HasPrefix(arg, "--") {
			_, arg, _ = strings.Cut(arg, "=")
		}
		if u, ok := parseURL(withDefault.ReplaceAllString(arg, "$1")); ok && u.isWeb() {
			return arg, true
		}
	}
	return "", false
}

// origin gives a URL's scheme and host. A tunnel's or a tenant's name can be all that guards a server.
func origin(url string) string {
	u, ok := parseURL(withDefault.ReplaceAllString(url, "$1"))
	if !ok {
		return "*://*"
	}
	labels := strings.Split(u.host, ".")
	for i, label := range labels {
		if !isWordy(label, longestName) {
			labels[i] = "*"
		}
	}
	if isLocal(u.host) {
		labels = []string{u.host}
	}
	return u.scheme + "://" + strings.Join(labels, ".") + u.port
}
