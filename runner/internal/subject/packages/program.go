package packages

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"

	"msp-verify/internal/term"
	"msp-verify/internal/textfile"
)

var (
	nodeLine = regexp.MustCompile(`^#!.*[/ ]node(?:js)?(\s.*)?$`)
	// pip starts a script through sh when the path of Python is long, or has a space.
	pythonStart = regexp.MustCompile(`^#!(.*python|/bin/sh\n'''exec')`)
	nodeFile    = regexp.MustCompile(`\.[cm]?js$`)
)

// readProgram tells from the start of the program's file what runs it.
func (f *Fetched) readProgram(path string, python bool) error {
	file, err := os.Open(path)
	if err != nil {
		return fmt.Errorf("it names the program %q, which its archive lacks; tell its maker, or try another version", f.Program)
	}
	defer file.Close()
	head, err := io.ReadAll(io.LimitReader(file, 1024))
	if err != nil {
		return err
	}
	if strings.HasPrefix(string(head), "\x7fELF") {
		return file.Chmod(0o755)
	}
	start := string(textfile.Decode(head))
	line, _, _ := strings.Cut(start, "\n")
	switch node := nodeLine.FindStringSubmatch(line); {
	case python && pythonStart.MatchString(start):
		f.Interpreter = "python3"
	case !python && node != nil:
		f.Interpreter = "node"
		f.note("node is started without the script's own flags:", strings.Fields(node[1]))
	case !python && !strings.HasPrefix(line, "#!") && nodeFile.MatchString(path):
		f.Interpreter = "node"
		f.Notes = append(f.Notes, "its program has no #! line, so npx itself may not start it")
	default:
		return fmt.Errorf("its program %q starts with %q, and is neither a Linux binary nor a script of the package's language; %s",
			f.Program, term.Cut(line, 40), installYourself)
	}
	return nil
}
