package standalone

import (
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"msp-verify/internal/pick"
)

// CheckFolder refuses the home, and any folder that holds it.
func CheckFolder(folder string) error {
	homes := []string{os.Getenv("HOME")}
	if account, err := user.Current(); err == nil {
		homes = append(homes, account.HomeDir)
	}
	resolved, err := filepath.EvalSymlinks(folder)
	if err != nil {
		return err
	}
	for _, home := range homes {
		if home, err := filepath.EvalSymlinks(home); resolved == "/" || err == nil && Within(home, resolved) {
			return fmt.Errorf("the sandbox would be shown all of %s; run from the server's own folder", folder)
		}
	}
	return nil
}

// Within reports whether path is dir or lies below it.
func Within(path, dir string) bool {
	return strings.HasPrefix(path+"/", strings.TrimSuffix(dir, "/")+"/")
}

var (
	scriptName = regexp.MustCompile(`\.([cm]?[jt]s|py|rb|php|pl|sh|jar|dll)$`)
	// catchAll matches the folders in which a script lies among much else.
	catchAll = regexp.MustCompile(`(?i)/(Desktop|Documents|Downloads|bin|scripts|tmp|\.[^/]+)$`)
)

// findProject notes the project of a script or an environment that lies outside the working folder, and names the script by its real path.
func (s *Server) findProject() {
	for i, word := range pick.First(s.Command, 8) {
		path := Resolved(from(s.Folder, word))
		if info, err := os.Stat(path); err != nil || !filepath.IsAbs(path) || !info.Mode().IsRegular() || !scriptName.MatchString(word) {
			continue
		}
		if s.Folder == "" || !Within(path, s.Folder) {
			s.Command[i], s.Project = path, projectOf(path)
		}
		return
	}
	// An environment may only point at its project's code.
	if len(s.Command) > 0 && filepath.IsAbs(s.Command[0]) {
		environment := Resolved(filepath.Dir(filepath.Dir(s.Command[0])))
		if project := filepath.Dir(environment); isEnvironment(environment) && isProject(project) && (s.Folder == "" || !Within(project, s.Folder)) {
			s.Project = project
		}
	}
}

// projectOf is the script itself where its folder is not its own.
func projectOf(script string) string {
	for dir := filepath.Dir(script); CheckFolder(dir) == nil; dir = filepath.Dir(dir) {
		if isProject(dir) {
			return dir
		}
	}
	if dir := filepath.Dir(script); CheckFolder(dir) == nil && !catchAll.MatchString(dir) {
		return dir
	}
	return script
}

func isProject(dir string) bool {
	return CheckFolder(dir) == nil && !catchAll.MatchString(dir) && slices.ContainsFunc([]string{"package.json", "pyproject.toml", "requirements.txt", "setup.py"}, func(name string) bool {
		return len(stat(filepath.Join(dir, name))) > 0
	})
}

// namesFile reports whether a word of the command, or a variable, names something in the working folder.
func (s *Server) namesFile() bool {
	words := slices.Concat(s.Command, s.Args)
	for _, word := range words {
		words = append(words, strings.Fields(word)...) // a shell's script
	}
	for _, v := range s.Variables {
		words = append(words, v.Value)
	}
	return s.Folder != "" && len(s.Command) > 0 && slices.ContainsFunc(words, func(word string) bool {
		word = word[strings.LastIndex(word, "=")+1:]
		path := from(s.Folder, word)
		return word != "" && Within(path, s.Folder) && len(stat(path)) > 0
	})
}

// NamesFile reports whether a command has a file of the working folder among its words.
func NamesFile(command []string) bool {
	return slices.ContainsFunc(command, func(word string) bool {
		info, err := os.Stat(word)
		return err == nil && info.Mode().IsRegular() && Within(absolute(word), absolute("."))
	})
}

// resolveFolder names the working folder by its real path, as an interpreter's files are.
func (s *Server) resolveFolder() {
	named := s.Folder
	s.Folder, s.Command = Resolved(named), slices.Clone(s.Command)
	for i, word := range s.Command {
		if named != "" && Within(word, named) {
			s.Command[i] = s.Folder + strings.TrimPrefix(word, named)
		}
	}
}
