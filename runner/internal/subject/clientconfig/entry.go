package clientconfig

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var (
	urlKeys        = []string{"url", "serverUrl", "httpUrl"}
	remoteType     = regexp.MustCompile(`(?i)^(sse|ws|(streamable[-_]?)?http)$`)
	cmdSwitch      = regexp.MustCompile(`(?i)^/[cdkqs]$`)
	windowsProgram = regexp.MustCompile(`(?i)^[^.]*\.(exe|cmd|bat)$`)
	// windowsShim matches the names under which Windows has the usual launchers.
	windowsShim = regexp.MustCompile(`(?i)^(npx|npm|pnpm|yarn|bunx?|node|uvx?|python3?|docker)\.(cmd|exe)$`)
)

func isEntry(n node) bool { return n.field("command") != "" || n.field(urlKeys...) != "" }

func readEntry(entry member, at place) Server {
	server := Server{Name: entry.name, Disabled: entry.field("disabled") == "true" || entry.field("enabled") == "false"}
	if err := server.fill(entry.node, at); err != nil {
		server = Server{Name: server.Name, Dir: server.Dir, Disabled: server.Disabled, Problem: err}
	}
	server.KeyFiles = keyFiles(entry.node, at.from(cmp.Or(server.Dir, at.project)))
	return server
}

func (s *Server) fill(entry node, at place) (err error) {
	if !entry.isObject() {
		return errors.New(`the entry must be an object with a "command" or a "url"`)
	}
	if url := entry.field(urlKeys...); remoteType.MatchString(entry.field("type")) || url != "" && entry.field("command") == "" {
		s.Remote = origin(url)
		return nil
	}
	if cwd := cmp.Or(entry.field("cwd"), at.project); cwd != "" {
		if s.Dir, err = at.locate(cwd); err != nil {
			return fmt.Errorf("the working folder: %w", err)
		}
	}
	command, err := commandOf(entry, at, s.Dir)
	if err != nil {
		return err
	}
	if url, bridged := bridgeTarget(command); bridged {
		s.Remote = origin(url)
		return nil
	}
	scrub := &scrubber{place: at, dir: s.Dir}
	command, s.EnvFiles = WithoutEnvFiles(command, at.from(s.Dir))
	if file := entry.field("envFile"); file != "" {
		if file, err = at.locate(file); err != nil {
			return fmt.Errorf(`"envFile": %w`, err)
		}
		s.EnvFiles = append(s.EnvFiles, file)
	}
	if s.Variables, err = scrub.variables(entry, s.EnvFiles); err != nil {
		return err
	}
	for len(command) > 1 && assignment.MatchString(command[0]) {
		name, value, _ := strings.Cut(command[0], "=")
		if s.Variables, err = scrub.set(s.Variables, name, value); err != nil {
			return err
		}
		command = command[1:]
	}
	if command[0], err = at.hostPath(command[0]); err != nil {
		return fmt.Errorf(`"command": %w`, err)
	}
	if s.Command = scrub.command(command); s.Command[0] != command[0] {
		return errors.New(`"command" does not read as a program's name or path; write the full path`)
	}
	return scrub.err
}

// commandOf gives the program and its arguments, still with their real values.
func commandOf(entry node, at place, dir string) ([]string, error) {
	program, args := entry.field("command"), entry.get("args")
	if program == "" {
		return nil, errors.New(`the entry needs a "command" or a "url", as a string`)
	}
	if !args.isAbsent() && !args.isList() {
		return nil, errors.New(`"args" must be a list of strings`)
	}
	// A path that cannot be expanded is reported once the program is known.
	isProgram := func(text string) bool {
		path, _ := at.hostPath(text)
		return exists(dir, path) || windowsPath.MatchString(text) && windowsProgram.MatchString(text)
	}
	command := unpacked(program, isProgram)
	for i, item := range args.items() {
		arg, ok := item.text()
		if !ok {
			return nil, fmt.Errorf(`item %d of "args" must be a string`, i+1)
		}
		command = append(command, arg)
	}
	if programName(command[0]) == "cmd" {
		start := slices.IndexFunc(command[1:], func(word string) bool { return !cmdSwitch.MatchString(word) }) + 1
		if start < 2 {
			return nil, errors.New(`cmd needs /c and a command after it`)
		}
		command = append(unpacked(command[start], isProgram), command[start+1:]...)
	}
	if shim := windowsShim.FindStringSubmatch(command[0]); shim != nil {
		command[0] = strings.ToLower(shim[1])
	}
	return command, nil
}

// unpacked splits a command that holds its arguments in one string.
func unpacked(text string, isProgram func(string) bool) []string {
	if words, ok := split(text); ok && len(words) > 0 && !isProgram(text) {
		return words
	}
	return []string{text}
}

// programName drops a program's folder, version and ending.
func programName(word string) string {
	name := strings.ToLower(filepath.Base(strings.ReplaceAll(word, `\`, "/")))
	if i := strings.IndexAny(name, "@.=:"); i > 0 {
		return name[:i]
	}
	return name
}
