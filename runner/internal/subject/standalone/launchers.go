package standalone

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"msp-verify/internal/pick"
	"msp-verify/internal/term"
	"msp-verify/runner/internal/subject"
	"msp-verify/runner/internal/subject/profile"
)

// dockerSwitches are the flags of `docker run` that take no value.
var dockerSwitches = regexp.MustCompile(`^(-[itdPq]+|--(rm|init|interactive|tty|read-only|privileged|quiet|no-healthcheck|detach))$`)

// unwrapDocker turns `docker run` into its image, its variables and its arguments.
func (s *Server) unwrapDocker() error {
	words := slices.DeleteFunc(slices.Clone(pick.First(s.Command, 3)), func(word string) bool { return word == "container" })
	if len(words) < 2 || !slices.Contains([]string{"docker", "podman"}, strings.TrimSuffix(filepath.Base(words[0]), ".exe")) {
		return nil
	}
	if words[1] != "run" {
		return fmt.Errorf("`%s` would need your engine, which no sandbox gets; name the server's image with --image", term.Command(words[:2]...))
	}
	var passed []subject.Setting
	rest, entry := s.Command[slices.Index(s.Command, "run")+1:], ""
	for len(rest) > 1 && strings.HasPrefix(rest[0], "-") {
		flag, value, joined := strings.Cut(rest[0], "=")
		if rest = rest[1:]; !joined && !dockerSwitches.MatchString(flag) {
			value, rest = rest[0], rest[1:]
		}
		switch name, text, _ := strings.Cut(value, "="); flag {
		case "-e", "--env":
			passed = append(passed, subject.Setting{Name: name, Value: text})
		case "--entrypoint":
			entry = value
		case "-v", "--volume", "--mount", "--env-file":
			s.Notes = append(s.Notes, "the container does not get its "+flag+", since that leads to your own files")
		}
	}
	if len(rest) == 0 || strings.HasPrefix(rest[0], "-") {
		return errors.New("the `docker run` command names no image")
	}
	s.Image, s.Command, s.Args, s.Entrypoint, s.Variables = rest[0], nil, slices.Concat(rest[1:], s.Args), entry, merged(passed, s.Variables...)
	return nil
}

// unwrapUV turns `uv run` into a program of the project's virtual environment, since uv would want the network.
func (s *Server) unwrapUV() error {
	if len(s.Command) < 2 || filepath.Base(s.Command[0]) != "uv" || s.Command[1] == "tool" || s.Image != "" {
		return nil
	}
	rest, project := s.Command[1:], s.Folder
	for len(rest) > 1 && (rest[0] == "run" || strings.HasPrefix(rest[0], "--") || rest[0] == "-q") {
		flag, value, joined := strings.Cut(rest[0], "=")
		if rest = rest[1:]; !joined && slices.Contains([]string{"--directory", "--project", "--with", "--python", "--extra", "--env-file"}, flag) {
			value, rest = rest[0], rest[1:]
		}
		if flag == "--directory" || flag == "--project" {
			if project = value; !filepath.IsAbs(value) {
				project = filepath.Join(s.Folder, value)
			}
		}
	}
	if len(rest) == 0 {
		return errors.New("the `uv run` command names no program")
	}
	if project != s.Folder && !s.Outside && !profile.Holds(s.Folder, project) {
		return fmt.Errorf("%s lies outside the folder of %s", project, profile.FileName)
	}
	if strings.HasSuffix(rest[0], ".py") || rest[0] == "-m" {
		rest = append([]string{"python"}, rest...)
	}
	program := filepath.Join(project, ".venv", "bin", rest[0])
	if _, err := os.Stat(program); err != nil {
		return fmt.Errorf("`uv run` is started from the project's environment, and %s is not there; run `uv sync` first", program)
	}
	s.Folder, s.Command = project, append([]string{program}, rest[1:]...)
	return nil
}
