package drive

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"msp-verify/runner/internal/subject"
	"msp-verify/runner/internal/subject/surface"
)

// ServerCommand starts the server, with further arguments.
func (s *Session) ServerCommand(args ...string) []string {
	if !s.Subject.Standalone() {
		return append([]string{s.Server()}, args...)
	}
	return s.Launch(slices.Concat(s.Subject.Launch.Args, s.modeArgs, args))
}

// Launch is a standalone server's command with these arguments, as this session fills it in.
func (s *Session) Launch(args []string) (argv []string) {
	for _, word := range slices.Concat(s.Subject.Launch.Command, args) {
		argv = append(argv, s.fill(word))
	}
	argv[0] = s.Program(argv[0])
	return argv
}

// Program finds one as a shell in this session would. One that is not there keeps its name, for the start to fail on.
func (s *Session) Program(name string) string {
	folders := filepath.SplitList(s.Env["PATH"])
	if strings.Contains(name, "/") {
		folders = nil
		if !filepath.IsAbs(name) && s.Subject.Standalone() {
			folders = []string{s.Subject.Launch.Folder}
		}
	}
	for _, folder := range folders {
		if path, err := exec.LookPath(filepath.Join(folder, name)); err == nil {
			return path
		}
	}
	return name
}

// fill puts the session's own values in the place of the marks.
func (s *Session) fill(text string) string {
	if !s.Subject.Standalone() || !strings.Contains(text, "{{") {
		return text
	}
	for _, v := range s.Subject.Variables {
		if v.InCommand {
			text = strings.ReplaceAll(text, v.Mark(), v.Value)
		}
	}
	if strings.Contains(text, subject.PortMark) {
		text = strings.ReplaceAll(text, subject.PortMark, strconv.Itoa(s.OwnPort()))
	}
	if strings.Contains(text, subject.FolderMark) {
		s.Must("make a folder", os.MkdirAll(s.ownFolder(), 0o700))
	}
	return strings.NewReplacer(subject.VendorMark, s.VendorURL(), subject.FolderMark, s.ownFolder()).Replace(text)
}

// ownFolder is where a server may write.
func (s *Session) ownFolder() string { return filepath.Join(s.Home, ".local", "share", s.Subject.Slug) }

// Locate fills in the arguments that name the server's own folder, and makes sure of the file that they name.
func (s *Session) Locate(arguments surface.Arguments) any {
	if !s.Subject.HasFolder() {
		return arguments
	}
	placed, _ := surface.Retext(arguments, func(text string) string {
		path := strings.ReplaceAll(text, subject.OwnFolderMark, s.ownFolder())
		if _, err := os.Lstat(path); text == subject.OwnFile && err != nil {
			_ = os.WriteFile(path, []byte("probe\n"), 0o600) // the server may have removed the folder
		}
		return path
	})
	return placed
}

// OwnPort is a free one, the same each time.
func (s *Session) OwnPort() int {
	if s.ownPort == 0 {
		s.ownPort = s.FreePort()
	}
	return s.ownPort
}

// Set adds a mode's variables to the environment.
func (s *Session) Set(variables map[string]string) {
	for name, value := range variables {
		s.Env[name] = s.fill(value)
	}
}

// showFolder links the server's files into the working folder, which stays one that it can write.
func (s *Session) showFolder() {
	folder := s.Subject.Launch.Folder
	entries, _ := os.ReadDir(folder) // a server may have none
	for _, entry := range entries {
		_ = os.Symlink(filepath.Join(folder, entry.Name()), filepath.Join(s.Work, entry.Name())) // a file of the harness's may have the name
	}
}

// isServers reports whether a program is among a standalone server's own files.
func (d *Driver) isServers(program string) bool {
	return d.Subject.Standalone() && slices.ContainsFunc(d.Subject.Launch.Own, func(folder string) bool { return strings.HasPrefix(program, folder+"/") })
}
