// Package progname tells what a program is from its name.
package progname

import (
	"path/filepath"
	"regexp"
)

var interpreter = regexp.MustCompile(`^(node|deno|bun|python[\d.]*|ruby|php|perl|java|dotnet|(ba)?sh|env|npm)$`)

// Interpreter reports whether the program only runs another's code.
func Interpreter(program string) bool { return interpreter.MatchString(filepath.Base(program)) }
