package clientconfig

import (
	"cmp"
	"os"
	"regexp"
	"slices"
	"strings"
)

var (
	// launcher matches the programs whose first operand names a package, an image or another program.
	launcher      = regexp.MustCompile(`^(npx|npm|pnpm|pnpx|yarn|bunx?|deno|node|uvx?|pipx|poetry|python3?|py|go|dnx|docker|podman|env|exec|wsl)$`)
	launcherVerb  = regexp.MustCompile(`^(run|exec|dlx|x|tool|container)$`)
	launcherFlag  = regexp.MustCompile(`^(--?|-[yqitdA]+|--(yes|quiet|silent|rm|init|interactive|tty|read-only|privileged|frozen|locked|offline|isolated|refresh|no-.+|allow-.+|prefer-.+))$`)
	packageFlag   = regexp.MustCompile(`^(-p|--package|--from|--with|--spec|--python)$`)
	variableFlag  = regexp.MustCompile(`^(-e|--env)$`)
	assignment    = regexp.MustCompile(`^([A-Z_][A-Z0-9_]*|-D[a-z][a-z.]*|[a-z][a-z_.-]*)=[^=]`)
	packageSource = regexp.MustCompile(`^(git\+(?:https|ssh)://)(?:[^/]*@)?([^:?]+)$`)
	// passwordFlag matches the letters that often stand for a password, a key, a user or a header.
	passwordFlag = regexp.MustCompile(`^-[pPkKuUwH]$`)
	pairedName   = regexp.MustCompile(`(^|_)(TOKEN|SECRET|PASSWORD|KEY|BEARER)$`)
	portOrUser   = regexp.MustCompile(`^\d{2,5}(:\d{2,5})?$`)
)

// Scrub returns a command in which all that could be a secret or a real address is a placeholder.
func Scrub(command []string) []string {
	// Without these folders, fewer paths are known to be harmless.
	dir, _ := os.Getwd()
	home, _ := os.UserHomeDir()
	return (&scrubber{place: place{home: home, project: dir}, dir: dir}).command(command)
}

func (s *scrubber) command(words []string) []string {
	scrubbed := make([]string, len(words))
	// launching holds until the word that names the server. flag is the one that may own the next word.
	launching, flag := true, ""
	for i, word := range words {
		name, attached, hasValue := strings.Cut(word, "=")
		owner := flag
		flag = ""
		switch {
		case isFlag(name) && (strings.HasPrefix(name, "--") || !isCredential(owner)) && (!hasValue || strings.Trim(attached, "=") != ""):
			scrubbed[i] = name
			if hasValue {
				scrubbed[i] += "=" + s.flagValue(name, attached, launching)
			} else if !launching || !standsAlone(name, words[0]) {
				flag = name
			}
		case i > 1 && scriptFlag.MatchString(owner) && slices.ContainsFunc(words[max(0, i-3):i], isShell):
			scrubbed[i] = s.script(word)
		case owner != "":
			scrubbed[i] = s.flagValue(owner, word, launching)
		case launching && !assignment.MatchString(word):
			scrubbed[i] = s.packageName(word)
			launching = launcher.MatchString(programName(word)) || i > 0 && launcherVerb.MatchString(word)
		default:
			scrubbed[i] = s.operand(word)
			// Some servers take their settings in pairs, as in "token abc".
			if isName(word) && pairedName.MatchString(upperSnake(word)) {
				flag = word
			}
		}
	}
	return scrubbed
}

// standsAlone reports whether a launcher's flag leaves the next word to name the server.
func standsAlone(flag, program string) bool {
	return launcherFlag.MatchString(flag) || flag == "-m" || flag == "-u" && strings.HasPrefix(programName(program), "py")
}

func (s *scrubber) flagValue(flag, text string, launching bool) string {
	name, value, assigned := strings.Cut(text, "=")
	switch {
	case variableFlag.MatchString(flag) && assigned && isName(name):
		return name + "=" + s.value(name, value, false)
	case variableFlag.MatchString(flag) && launching && isName(text):
		return text
	case (flag == "-p" || flag == "-u" && launching) && portOrUser.MatchString(text):
		return text
	case launching && packageFlag.MatchString(flag):
		return s.packageName(text)
	case isCredential(flag) || passwordFlag.MatchString(flag):
		return s.value(flag, text, true)
	case assignment.MatchString(text) || isScoped(text):
		return s.operand(text)
	}
	return s.value(flag, text, false)
}

func (s *scrubber) operand(text string) string {
	if isScoped(text) {
		return text
	}
	scrubbed := s.value("", text, false)
	if name, value, _ := strings.Cut(text, "="); scrubbed == secret && assignment.MatchString(text) && isName(strings.TrimPrefix(name, "-D")) {
		return name + "=" + s.value(name, value, false)
	}
	return scrubbed
}

func isScoped(text string) bool {
	return strings.HasPrefix(text, "@") && strings.Contains(text, "/") && isPackage(text)
}

func (s *scrubber) packageName(text string) string {
	text, err := s.expand(text)
	s.err = cmp.Or(s.err, err)
	if source := packageSource.FindStringSubmatch(text); source != nil && isPackage(source[2]) {
		return source[1] + source[2]
	}
	if !strings.Contains(text, "://") && isPackage(text) {
		return text
	}
	return s.value("", text, false)
}
