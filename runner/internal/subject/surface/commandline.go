package surface

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// CommandLine is what agent-context says can be typed.
type CommandLine struct {
	// Commands are the words of each command, joined by spaces.
	Commands []string
	// Reads are the arguments of each command that reads an endpoint, those that need no id first and those that need a flag last.
	Reads [][]string
}

type typedCommand struct {
	Name, Use   string
	Annotations map[string]string
	Subcommands []typedCommand
}

var positional = regexp.MustCompile(`<[^<>]*>`)

// ParseCommandLine reads the output of `<cli> agent-context`.
func ParseCommandLine(agentContext string) CommandLine {
	var tree struct{ Commands []typedCommand }
	DecodeJSON(agentContext, &tree)
	var line CommandLine
	needingFlags := line.add(nil, tree.Commands)
	ids := func(argv []string) int { return strings.Count(strings.Join(argv, " "), pathProbe) }
	slices.SortStableFunc(line.Reads, func(a, b []string) int { return cmp.Compare(ids(a), ids(b)) })
	line.Reads = append(line.Reads, needingFlags...)
	return line
}

func (l *CommandLine) add(parents []string, commands []typedCommand) (needingFlags [][]string) {
	for _, c := range commands {
		if c.Name == "" || strings.ContainsRune(c.Name, 0) {
			continue // no command line can hold it
		}
		words := append(slices.Clone(parents), c.Name)
		l.Commands = append(l.Commands, strings.Join(words, " "))
		method := strings.ToUpper(c.Annotations["pp:method"])
		if method == "GET" || method == "POST" && c.Annotations["mcp:read-only"] == "true" {
			list := &l.Reads
			if c.Annotations["pp:requires-input"] == "true" {
				list = &needingFlags
			}
			*list = append(*list, slices.Concat(words, slices.Repeat([]string{pathProbe}, len(positional.FindAllString(c.Use, -1)))))
		}
		needingFlags = append(needingFlags, l.add(words, c.Subcommands)...)
	}
	return needingFlags
}

// Has reports whether a command, such as "auth status", is listed.
func (l CommandLine) Has(command string) bool { return slices.Contains(l.Commands, command) }
