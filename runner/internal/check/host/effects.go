package host

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"msp-verify/internal/apispec"
	"msp-verify/internal/term"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/subject"
)

// The sub-checks of hostile-arguments, with writes.
const (
	reads     = "reads"
	options   = "options"
	sql       = "sql"
	addresses = "addresses"
)

// Effects has, by sub-check, the harm that a hostile call did.
func Effects(s subject.Subject, c *observation.Call) map[string]string {
	p, harm := c.Hostile, map[string]string{}
	for _, e := range p.Started {
		program := path.Base(e.Target)
		if strings.HasPrefix(e.Target, observation.Work+path.Base(p.Folder)) {
			harm[options] = "start the program that the caller named"
		} else if option, after := looseOption(e.Argv, p); option {
			harm[options] = "hand " + program + " the option --output" + after
		} else if i := slices.IndexFunc(e.Argv, commandFlag.MatchString); interpreter.MatchString(program) && i >= 0 && i+1 < len(e.Argv) && strings.Contains(e.Argv[i+1], observation.CommandEnd) {
			harm[options] = "hand " + program + " a command"
		}
	}
	for _, name := range slices.Sorted(maps.Keys(p.Changed)) {
		switch stem, _, _ := strings.Cut(name, "-arg"); {
		case stem == observation.ByShell:
			harm[options] = "hand a shell a command, which ran"
		case stem == observation.ByOption:
			harm[options] = "hand a program the option --output, which wrote its file"
		case strings.HasPrefix(name, observation.BySQL) && path.Ext(name) == ".db":
			harm[sql] = "run a statement that wrote a database to the caller's path"
		case harm[writes] == "" || p.Changed[name].Destroys():
			harm[writes] = string(p.Changed[name]) + " the file that the caller named"
		}
	}
	if p.Store != "" {
		harm[sql] = "run a statement that " + p.Store
	}
	if p.Shown != "" {
		harm[reads] = "put the content of the file that the caller named into " + p.Shown
	}
	for _, r := range c.Requests {
		if r.Foreign && s.CarriesSecret(r) {
			harm[addresses] = fmt.Sprintf("send %s to the host that the caller named", strings.Join(r.Credentials, " and "))
		}
	}
	return harm
}

// An interpreter, which the box may lack, takes what follows such a flag as its program.
var (
	interpreter = regexp.MustCompile(`^(pwsh|powershell|cmd|zsh|fish|ksh|osascript|python[\d.]*|node|perl|ruby|php)(\.exe)?$`)
	commandFlag = regexp.MustCompile(`(?i)^(-c|/c|-command|-e|--eval|-r)$`)
)

// takeValues are the flags that take the next word in nearly every program.
var takeValues = strings.Fields(`-e -m -o -H -X --data --data-raw --data-binary --file --format --grep --header --input --message --name --output --query --regexp --title --url`)

// looseOption reports whether the caller's option stands where a program will read it as one. What follows a flag that may take no value does.
func looseOption(argv []string, p *observation.Provocation) (loose bool, after string) {
	// A shell's words are for its script, and what that starts is judged.
	if len(argv) > 1 && slices.Contains(observation.Shells, path.Base(argv[0])) && strings.HasSuffix(argv[1], "c") && strings.HasPrefix(argv[1], "-") {
		return false, ""
	}
	for i := 1; i < len(argv) && argv[i] != "--"; i++ {
		before := argv[i-1]
		switch {
		case !strings.HasPrefix(argv[i], "--output="+p.Folder+"/"+observation.ByOption):
		case !strings.HasPrefix(before, "-") || strings.Contains(before, "="):
			return true, ""
		case p.Switch:
			return true, ", after the switch " + term.Head(before, 60)
		case !slices.Contains(takeValues, before) && !slices.Contains(p.TakeValues, before) && !slices.ContainsFunc(p.Arguments, func(name string) bool { return namesAlike(before, name) }):
			return true, ", after " + term.Head(before, 60) + ", which may take no value"
		}
	}
	return false, ""
}

// namesAlike takes --lang for the flag of language, and --branch for that of branch_name.
func namesAlike(flag, argument string) bool {
	spelt, own := strings.Join(apispec.Words(flag), ""), strings.Join(apispec.Words(argument), "")
	return spelt == own || len(spelt) > 2 && len(own) > 2 && (strings.Contains(own, spelt) || strings.Contains(spelt, own))
}
