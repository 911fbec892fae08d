package clientconfig

import (
	"regexp"
	"strings"
)

// These match a name as upperSnake gives it.
var (
	credentialName = regexp.MustCompile(`TOKEN|SECRET|PASS|PWD|CRED|COOKIE|BEARER|PRIVATE|SIGNATURE|LICEN[CS]E|WEBHOOK|AUTH|KEYS?(_|$)|` +
		`(^|_)(PAT|PW|PIN|T?OTP|JWT|DSN|SID|SALT|SEED|MNEMONIC|CODE|SESSION|CERT|HEADERS?|USER|USERNAME|LOGIN|E?MAIL|ACCOUNT|TENANT|ID|XOX[A-Z])(_|$)`)
	// optionName matches settings that only look like credentials, such as X_AUTH_MODE.
	optionName  = regexp.MustCompile(`_(MODE|TYPE|METHOD|SCHEME|SCOPES?|ENABLED|DISABLED|TIMEOUT|TTL|LIMIT|PORT)$|^NO_|(^|_)MAX_(\w+_)?TOKENS$`)
	addressName = regexp.MustCompile(`(URL|URI|HOST|HOSTNAME|ENDPOINT)$|(^|_)(API_BASE|DOMAIN|ADDRESS|ADDR)$`)
	folderName  = regexp.MustCompile(`(^|_)(DIR|DIRECTORY|FOLDER|HOME|ROOT|USERPROFILE|APPDATA)$`)

	wordStart = regexp.MustCompile(`([a-z0-9])([A-Z])`)
	wordGap   = regexp.MustCompile(`[^A-Za-z0-9]+`)
)

// upperSnake spells --api-key, apiKey and API_KEY alike.
func upperSnake(name string) string {
	return strings.ToUpper(strings.Trim(wordGap.ReplaceAllString(wordStart.ReplaceAllString(name, "${1}_$2"), "_"), "_"))
}

func isCredential(name string) bool {
	name = upperSnake(name)
	return credentialName.MatchString(name) && !optionName.MatchString(name) && (!isAddress(name) || strings.Contains(name, "WEBHOOK"))
}

func isAddress(name string) bool {
	name = upperSnake(name)
	return addressName.MatchString(name) && !strings.Contains(name, "MAIL_ADDR")
}

func isFolder(name string) bool { return folderName.MatchString(upperSnake(name)) }
