package clientconfig

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"msp-verify/internal/textfile"
)

var (
	envFileFlag = regexp.MustCompile(`^--env-?file(-if-exists)?$`)
	// keyFileName is that of a variable or a flag whose value, if it is a file, holds real values.
	keyFileName = regexp.MustCompile(`(?i)env[_-]?(file|path)|dotenv|secret|token|credential|password|key|account`)
	ownCode     = regexp.MustCompile(`\.([cm]?[jt]s|py)$`)

	serversKey = regexp.MustCompile(`(?i)"(mcp[_.]?servers|context_servers)"\s*:\s*\{`)
	startsKey  = regexp.MustCompile(`"(command|url)"\s*:\s*["\[]`)
	valuesKey  = regexp.MustCompile(`"(env|environment|headers)"\s*:\s*\{|"envFile"\s*:`)
	commandKey = regexp.MustCompile(`"command"\s*:\s*["\[]|"(servers|mcp)"\s*:\s*\{`)
)

// Resembles reports whether a file reads like a client's configuration, though it may be broken.
func Resembles(path string) bool {
	text, _ := textfile.Read(path) // one that is too large is no client's
	return serversKey.Match(text) || commandKey.Match(text) && startsKey.Match(text) && valuesKey.Match(text)
}

// WithoutEnvFiles puts an empty file in the place of each that a command loads with --env-file. locate gives a file's whole path.
func WithoutEnvFiles(command []string, locate func(string) string) (rest, files []string) {
	rest = slices.Clone(command)
	for i, word := range command {
		flag, value, joined := strings.Cut(word, "=")
		if !joined && i > 0 {
			flag, value = command[i-1], word
		}
		if envFileFlag.MatchString(flag) && isFile(locate(value)) {
			rest[i], files = strings.TrimSuffix(word, value)+os.DevNull, append(files, locate(value))
		}
	}
	return rest, files
}

// keyFiles lists the files that an entry gives as its credentials.
func keyFiles(entry node, locate func(string) string) (files []string) {
	add := func(name, value string) {
		if keyFileName.MatchString(name) && !ownCode.MatchString(value) && isFile(locate(value)) {
			files = append(files, locate(value))
		}
	}
	add("envFile", entry.field("envFile"))
	for _, m := range entry.get("env").members() {
		value, _ := m.text()
		add(m.name, value)
	}
	var before string
	for _, item := range entry.get("args").items() {
		word, _ := item.text()
		if name, value, joined := strings.Cut(word, "="); joined {
			add(name, value)
		} else if strings.HasPrefix(before, "-") {
			add(before, word)
		}
		before = word
	}
	return files
}

// from gives the whole path of a file that is named in dir.
func (p place) from(dir string) func(string) string {
	return func(text string) string {
		path, _ := p.hostPath(text) // what cannot be expanded is no file
		if !filepath.IsAbs(path) {
			return filepath.Join(dir, path)
		}
		return path
	}
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && filepath.IsAbs(path) && info.Mode().IsRegular()
}
