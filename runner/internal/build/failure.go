package build

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"msp-verify/internal/term"
)

const (
	shownLines = 8
	shownWidth = 300

	causeCompile = "it does not compile"
	cureCompile  = "mend what the compiler names"
	cureNewerGo  = "install that version of Go, or set GOTOOLCHAIN=auto so that Go fetches it"
)

// ConnectorError is a build failure that the connector's own files cause.
type ConnectorError struct {
	Program, Cause, Cure string
	// Output is the first lines that the go command printed.
	Output string
}

func (e *ConnectorError) Error() string { return describe(e.Program, e.Cause, e.Cure, e.Output) }

func describe(program, cause, cure, output string) string {
	return strings.TrimSpace(term.Line(fmt.Sprintf("%s did not build: %s; %s", program, cause, cure)) + "\n" + term.Text(output))
}

// symptoms are tried in order. Go reports a failed download or a full disk at a
// source position too, so those come before the compile error.
var symptoms = []struct {
	pattern     *regexp.Regexp
	connector   bool
	cause, cure string
}{
	{regexp.MustCompile(`(?im): (no space left on device|dis[ck] quota exceeded)$`), false,
		"the disk is full", "free some space, for example with `msp-verify cache prune` or `go clean -cache`"},
	{regexp.MustCompile(`(?m)(signal: killed|: out of memory|: cannot allocate memory|: resource temporarily unavailable)$`), false,
		"the compiler ran out of memory or was killed", "try again with fewer --jobs"},
	{regexp.MustCompile(`(?m): (permission denied|read-only file system|too many open files|input/output error)$`), false,
		"Go cannot use a file or folder", "check the one that it names"},
	// Go says "not available" of a real release too, when the proxy is off or lacks it.
	{regexp.MustCompile(`(?m)^go: download go1`), false,
		"it needs a newer Go, which could not be fetched", "check the network, `go env GOPROXY` and `go env GOSUMDB`, or install that version of Go"},
	{regexp.MustCompile(`requires go >= |module requires Go |go: cannot find "go1`), true,
		"it needs a newer Go", cureNewerGo},
	{regexp.MustCompile(`missing go\.sum entry|updates to go\.(mod|sum) needed|no required module provides|checksum mismatch|malformed go\.sum|is replaced but not required`), true,
		"go.mod and go.sum do not match its sources", "run `go mod tidy` in the module"},
	{regexp.MustCompile(`inconsistent vendoring|import lookup disabled by -mod=vendor`), true,
		"its vendor folder is out of date", "run `go mod vendor` in the module"},
	{regexp.MustCompile(`errors? (parsing|reading) go\.mod|replacement directory|\(replaced by \.*/`), true,
		"its go.mod is wrong", "mend what Go names"},
	// The compiler quotes source text, which may read like a failed download.
	{regexp.MustCompile(`(?m)^# \S+\n.*\.go:\d+`), true, causeCompile, cureCompile},
	{regexp.MustCompile(`@v[^\s/:]+: |dial tcp|GOPROXY`), false,
		"a module could not be downloaded", "check the network and `go env GOPROXY`, then run `go mod download` in the module"},
	{regexp.MustCompile(`directory not found|no (non-test )?Go files in|build constraints exclude all`), true,
		"a package is missing, or has no Go files for this target without cgo", "add the package, or mend its build constraints"},
	{regexp.MustCompile(`(?m)^# \S|\.(go|s):\d+|import cycle not allowed|found packages |invalid value .* for flag -ldflags`), true,
		causeCompile, cureCompile},
}

// diagnose turns a failed go command into an error. What is not known to be the connector's fault is not blamed on it.
func diagnose(program string, exitCode int, stderr string) error {
	output := firstLines(stderr)
	cause, cure := fmt.Sprintf("go exited %d", exitCode), "check that `go build` works in the module"
	for _, s := range symptoms {
		if exitCode > 0 && s.pattern.MatchString(stderr) {
			if s.connector {
				return &ConnectorError{Program: program, Cause: s.cause, Cure: s.cure, Output: output}
			}
			cause, cure = s.cause, s.cure
			break
		}
	}
	return errors.New(describe(program, cause, cure, output))
}

func firstLines(stderr string) string {
	var lines []string
	for line := range strings.Lines(stderr) {
		if len(lines) == shownLines {
			lines = append(lines, "...")
			break
		}
		if !strings.HasPrefix(line, "go: downloading ") {
			lines = append(lines, term.Head(strings.TrimRight(line, "\r\n"), shownWidth))
		}
	}
	return strings.Join(lines, "\n")
}
