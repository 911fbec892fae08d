package checkout

import (
	"bytes"
	"errors"
	"go/scanner"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

// The Go constants that name a connector's three switches.
const (
	readOnlyConstant    = "MCPReadOnlyEnvVar"
	httpTokenConstant   = "httpTokenEnvVar"
	noLocalDataConstant = "noLocalDataEnvVar"
)

const configFolder = "internal/config"

var (
	switchConstants = []string{readOnlyConstant, httpTokenConstant, noLocalDataConstant}
	switchFolders   = []string{"cmd", "internal/cli", "internal/cliutil", "internal/mcp"}
	upperName       = regexp.MustCompile(`^[A-Z0-9_]+$`)
)

// sourceFacts are the variable names that only the source gives.
type sourceFacts struct {
	constants             map[string]string
	caCertVar, cliPathVar string
	urlVars               []string
	// cliSearch is the text of the files that name cliPathVar.
	cliSearch string
}

// seeksCLIAs reports whether the server's search for its CLI has the name, perhaps with a platform after it.
func (f sourceFacts) seeksCLIAs(name string) bool { return strings.Contains(f.cliSearch, `"`+name) }

// scanSource reads each file once.
func scanSource(moduleDir string) (sourceFacts, error) {
	facts := sourceFacts{constants: map[string]string{}}
	folders := slices.Concat([]string{configFolder}, switchFolders, []string{"internal/client"})
	hints := []string{"EnvVar", `_URL"`, `_CLI_PATH"`}
	var buffer bytes.Buffer
	for _, folder := range folders {
		files, err := goFiles(filepath.Join(moduleDir, folder))
		if err != nil {
			return facts, err
		}
		for _, path := range files {
			if err := readInto(&buffer, path); err != nil {
				return facts, err
			}
			text := buffer.Bytes()
			if folder == configFolder || slices.ContainsFunc(hints, func(hint string) bool { return bytes.Contains(text, []byte(hint)) }) {
				for _, name := range quotedNames(text) {
					facts.note(name, folder)
					if name.text == facts.cliPathVar {
						facts.cliSearch += string(text)
					}
				}
			}
		}
	}
	return facts, nil
}

func (f *sourceFacts) note(name quotedName, folder string) {
	inConfig := folder == configFolder
	switch {
	case slices.Contains(switchConstants, name.assignedTo):
		if f.constants[name.assignedTo] == "" && slices.Contains(switchFolders, folder) {
			f.constants[name.assignedTo] = name.text
		}
	case name.text[0] == '_':
		// An ending that the program joins to a prefix.
	case inConfig && f.caCertVar == "" && strings.HasSuffix(name.text, "_CA_CERT"):
		f.caCertVar = name.text
	case f.cliPathVar == "" && strings.HasSuffix(name.text, "_CLI_PATH"):
		f.cliPathVar = name.text
	case urlName.MatchString(name.text) && (inConfig || strings.Contains(strings.ToLower(name.passedTo), "env")):
		f.urlVars = append(f.urlVars, name.text)
	}
}

// quotedName is a string literal that could name a variable.
type quotedName struct {
	text string
	// assignedTo and passedTo are the identifier before a preceding = or (.
	assignedTo, passedTo string
}

// quotedNames tokenises the source, so that a name in a comment does not count.
func quotedNames(source []byte) []quotedName {
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(source)), source, nil, 0)
	var names []quotedName
	var identifier string
	var next quotedName
	for {
		_, kind, literal := s.Scan()
		current, before := next, identifier
		next, identifier = quotedName{}, ""
		switch kind {
		case token.EOF:
			return names
		case token.IDENT:
			identifier = literal
			if literal == "string" { // const name string = "..."
				identifier = before
			}
		case token.ASSIGN:
			next.assignedTo = before
		case token.LPAREN:
			next.passedTo = before
		case token.STRING:
			if current.text, _ = strconv.Unquote(literal); upperName.MatchString(current.text) {
				names = append(names, current)
			}
		}
	}
}

// goFiles lists the Go files below dir that are no tests, in a fixed order.
func goFiles(dir string) ([]string, error) {
	var files []string
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && strings.HasSuffix(path, ".go") && !strings.HasSuffix(path, "_test.go") {
			files = append(files, path)
		}
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		return files, nil
	}
	return files, err
}

func readInto(buffer *bytes.Buffer, path string) error {
	// O_NONBLOCK spares os four system calls a file, and a connector has hundreds of files.
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	buffer.Reset()
	_, err = buffer.ReadFrom(file)
	return err
}
