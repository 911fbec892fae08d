package clientconfig

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// A run of letters longer than this is taken for a token. A package or a variable may join several words.
const longestWord, longestName = 15, 24

const (
	lowerWord = `([a-z]{1,15}|[a-z]{0,4}\d{1,2}[a-z]?|oauth2|python3)`
	// Hyphens join at most three, since a passphrase has four or more.
	shortWords = lowerWord + `((_` + lowerWord + `){0,4}|([-.]` + lowerWord + `){0,2})`
)

var (
	piece      = regexp.MustCompile(`[\pL\pN]+`)
	wordShape  = regexp.MustCompile(`^(\d{1,8}|\p{Lu}{1,10}\d{0,2}|\d{0,3}\p{Lu}{0,4}[\p{Ll}\p{Lo}]+((\p{Lu}\p{Ll}{2,}){0,3}(\p{Lu}{2,4})?|\d{1,4}\p{Ll}{0,8}))$`)
	separators = regexp.MustCompile(`^[\pL\pN _./\\:@+()~-]*$`)
	hexRun     = regexp.MustCompile(`[0-9a-fA-F]{12}`)
	longNumber = regexp.MustCompile(`\d{5}`)

	switchValue = regexp.MustCompile(`^(` + shortWords + `|-?\d{1,5}(000)?|\d{1,4}(ms|[smhd]|[kKMG]i?B?)|v?\d{1,4}([.-]\d{1,3}){1,2}|\*|` +
		`(?i:true|false|yes|no|on|off|none|all|trace|debug|info|warn|warning|error|fatal|critical|utc|utf-8|stdio|json|application/json))$`)
	pathStart   = regexp.MustCompile(`^(/|\.\.?([/\\]|$)|~/|[A-Za-z]:[\\/])`)
	fileEnding  = regexp.MustCompile(`\.([cm]?[jt]s|py|rb|php|sh|ps1|jar|dll|exe|csproj|go|jsonc?|ya?ml|toml|ini|txt|md|csv|log|db|sqlite3?)$`)
	flagShape   = regexp.MustCompile(`^(--?|-[a-zA-Z]{1,2}|-[a-z]+(-[a-z]+)*|--[a-zA-Z][\w.-]*)$`)
	nameShape   = regexp.MustCompile(`^[A-Za-z_][\w.-]*$`)
	mountKey    = regexp.MustCompile(`^(type|src|source|dst|destination|target)$`)
	packagePins = regexp.MustCompile(`@sha256:[0-9a-f]{64}$|[@#][0-9a-f]{40}$|[=<>~!]=|[\[\],^<>#]`)
)

// isWordy reports whether text reads as words and small numbers, which a random value all but never does.
func isWordy(text string, longest int) bool {
	return text != "" && separators.MatchString(text) && !hexRun.MatchString(text) && !knownToken.MatchString(text) &&
		!slices.ContainsFunc(piece.FindAllString(text, -1), func(word string) bool { return len([]rune(word)) > longest || !wordShape.MatchString(word) })
}

func isFlag(text string) bool { return flagShape.MatchString(text) && isWordy(text, longestName) }

// isName is for the name of a variable, a header or a key.
func isName(text string) bool {
	if text == strings.ToUpper(text) {
		text = strings.ToLower(text)
	}
	return nameShape.MatchString(text) && isWordy(text, longestName)
}

// isPackage is for the name of a program, a package or an image, with its version.
func isPackage(text string) bool {
	return !strings.Contains(text, " ") && isWordy(packagePins.ReplaceAllString(text, "-"), longestName)
}

// exists looks for a relative path in dir, if there is one.
func exists(dir, path string) bool {
	if !filepath.IsAbs(path) {
		if dir == "" {
			return false
		}
		path = dir + "/" + path
	}
	_, err := os.Lstat(path)
	return err == nil
}

// isPlainPath accepts any name that is on the disk, and only words below it.
func isPlainPath(dir, path string) bool {
	const longestPath = 4096
	if path == "" || len(path) > longestPath || !pathStart.MatchString(path) && !fileEnding.MatchString(path) && !exists(dir, path) {
		return false
	}
	for end := len(path); end > 0; end = strings.LastIndex(path[:end], "/") {
		if exists(dir, path[:end]) {
			path = path[end:]
			break
		}
	}
	return path == "" || !strings.ContainsAny(windowsPath.ReplaceAllString(path, ""), ":") && isWordy(path, longestWord)
}

// isPlain accepts a switch, a path, and lists of them such as a search path or a mount.
func isPlain(dir, text string) bool {
	if isPlainPath(dir, text) {
		return true
	}
	if paths := strings.Split(text, ":"); len(paths) > 1 && pathStart.MatchString(text) {
		return !slices.ContainsFunc(paths, func(path string) bool { return path != "ro" && path != "rw" && !isPlainPath(dir, path) })
	}
	return !slices.ContainsFunc(strings.Split(text, ","), func(item string) bool {
		item = strings.TrimSpace(item)
		if name, path, ok := strings.Cut(item, "="); ok {
			return !mountKey.MatchString(name) || !isPlainPath(dir, path) && path != "bind"
		}
		return !switchValue.MatchString(item) && !isPlainPath(dir, item) || knownToken.MatchString(item)
	})
}
