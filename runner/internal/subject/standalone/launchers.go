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
	"msp-verify/runner/internal/subject/clientconfig"
	"msp-verify/runner/internal/subject/profile"
)

// dockerSwitches are the flags of `docker run` that take no value.
var dockerSwitches = regexp.MustCompile(`^(-[itdPq]+|--(rm|init|interactive|tty|read-only|privileged|quiet|no-healthcheck|detach|publish-all|sig-proxy|oom-kill-disable))$`)

// dockerJoined matches a letter that takes a value, perhaps after switches and with the value attached.
var dockerJoined = regexp.MustCompile(`^-[itdPq]*([evpuwlmh])=?(.*)$`)

// dropEnvFiles gives stand-ins for the variables that the command would load from a file.
func (s *Server) dropEnvFiles() error {
	var files, more []string
	locate := func(word string) string { return from(s.Folder, word) }
	if s.Command, files = clientconfig.WithoutEnvFiles(s.Command, locate); len(s.Command) > 0 {
		s.Args, more = clientconfig.WithoutEnvFiles(s.Args, locate)
	}
	files = append(files, more...)
	names, err := clientconfig.NamesIn(files)
	names = pick.Only(names, func(v subject.Setting) bool { return profile.CheckVariable(v.Name) == nil })
	s.Variables, s.envFiles, s.Private = merged(names, s.Variables...), slices.Concat(s.envFiles, files), slices.Concat(s.Private, files)
	return err
}

// checkCommand refuses one that no sandbox could start.
func (s *Server) checkCommand() error {
	if len(s.Command) == 0 {
		return nil
	}
	switch name := filepath.Base(s.Command[0]); {
	case s.Command[0] == "":
		return errors.New("the command's first word is empty; give the server's program")
	case assignment.MatchString(s.Command[0]):
		return errors.New("the command starts with a variable; give that with --env, or under `variables` in verify.yaml")
	case (name == "go" || name == "cargo") && s.Image == "" && slices.Index(s.Command, "run") == 1:
		return fmt.Errorf("`%[1]s run` cannot build in a sandbox; run `%[1]s build` first, and give the program that it makes", name)
	}
	return nil
}

var assignment = regexp.MustCompile(`^\w+=`)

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
		if short := dockerJoined.FindStringSubmatch(rest[0]); short != nil {
			flag, value, joined = "-"+short[1], short[2], short[2] != ""
		}
		if rest = rest[1:]; !joined && !dockerSwitches.MatchString(flag) {
			value, rest = rest[0], rest[1:]
		}
		switch name, text, _ := strings.Cut(value, "="); flag {
		case "-e", "--env":
			passed = append(passed, subject.Setting{Name: name, Value: text})
		case "--entrypoint":
			entry = value
		case "-v", "--volume", "--mount":
			s.Notes = append(s.Notes, "the container does not get its "+flag+", since that leads to your own files")
		}
	}
	if len(rest) == 0 || strings.HasPrefix(rest[0], "-") {
		return errors.New("the `docker run` command names no image")
	}
	if mark.MatchString(rest[0]) {
		return errors.New("the image of the `docker run` command cannot be told from a real value; spell out its name, and put a space after each flag")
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
			project = Resolved(from(s.Folder, value))
		}
	}
	if len(rest) == 0 {
		return errors.New("the `uv run` command names no program")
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
