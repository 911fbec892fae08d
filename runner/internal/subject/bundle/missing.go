package bundle

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

// AnyPlatform stands for the platforms that a manifest supports by listing none.
const AnyPlatform = "any"

const (
	dirname = "${__dirname}"
	windows = "win32"
)

var (
	separators  = strings.NewReplacer("${/}", "/", "${pathSeparator}", "/", `\`, "/")
	interpreter = regexp.MustCompile(`^(node|bun|deno|python[\d.]*|py|uv|ruby|php|java|dotnet|sh|bash|pwsh)(\.exe)?$`)
	// fetcher matches the programs that get the server from elsewhere, and leave entry_point a formality.
	fetcher      = regexp.MustCompile(`^(npx|bunx|uvx|pipx|docker|podman)(\.exe|\.cmd)?$`)
	scriptEnding = regexp.MustCompile(`\.([cm]?[jt]s|pyz?|rb|php|jar|dll|sh|ps1)$`)
	inlineFlag   = regexp.MustCompile(`^(-[mce]|--eval|--module)$`)
	folderFlag   = regexp.MustCompile(`^--(directory|cwd)`)
)

// Missing is a file that the manifest launches on a platform, and that the bundle lacks.
type Missing struct{ Platform, File string }

// Missing lists them by platform. Letter case counts, and arguments that name data do not.
func (b *Bundle) Missing() (all []Missing) {
	for _, platform := range b.manifest.platforms() {
		for _, t := range b.targets(platform) {
			lack := Missing{platform, t.name}
			if _, found := b.locate(t, platform); !found && !slices.Contains(all, lack) {
				all = append(all, lack)
			}
		}
	}
	return all
}

func (m manifest) platforms() []string {
	all := slices.AppendSeq(slices.Clone(m.Compatibility.Platforms), maps.Keys(m.Server.Config.Overrides))
	complete := slices.Contains(all, "darwin") && slices.Contains(all, "linux") && slices.Contains(all, windows)
	if len(m.Compatibility.Platforms) == 0 && !complete {
		all = append(all, AnyPlatform)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// target is a file of the bundle that is launched.
type target struct {
	name string
	// word is its place in the command, or -1 for entry_point.
	word     int
	isScript bool
}

func (b *Bundle) targets(platform string) (all []target) {
	server, c := b.manifest.Server, b.manifest.on(platform)
	command := separators.Replace(c.Command)
	// A bare name is looked up in PATH, unless it is the bundle's own binary.
	if name, ok := bundled(command); ok && (strings.Contains(command, "/") || server.Type == "binary" && b.contents.find(name).kind == file) {
		all = append(all, target{name: name})
	}
	if interpreter.MatchString(path.Base(command)) {
		all = append(all, script(c.Args)...)
	}
	override := server.Config.Overrides[platform]
	replaced := len(all) > 0 && (override.Command != "" || override.Args != nil)
	if name, ok := bundled(server.EntryPoint); ok && !replaced && !fetcher.MatchString(path.Base(command)) {
		all = append(all, target{name: name, word: -1, isScript: server.Type != "binary"})
	}
	return all
}

// script finds the file that an interpreter's arguments start, if the bundle is to hold it.
func script(args []string) []target {
	moved := false
	for i, arg := range args {
		name, ok := bundled(arg)
		rooted := strings.HasPrefix(arg, dirname)
		switch {
		case inlineFlag.MatchString(arg):
			return nil
		case strings.HasPrefix(arg, "-") || arg == "run":
			moved = moved || folderFlag.MatchString(arg)
		case ok && (scriptEnding.MatchString(name) && (rooted || !moved) || i == 0 && rooted):
			return []target{{name: name, word: i + 1, isScript: true}}
		case i == 0 || !strings.HasPrefix(args[i-1], "-"):
			return nil
		}
	}
	return nil
}

// bundled gives the name in the bundle of a relative path, or of one below ${__dirname}.
func bundled(text string) (string, bool) {
	text = separators.Replace(text)
	if rest, ok := strings.CutPrefix(text, dirname+"/"); ok {
		text = "./" + rest
	}
	return path.Clean(text), text != "" && !absolute.MatchString(text) && !strings.ContainsAny(text, "$:~")
}

// locate gives the name under which a platform finds a target.
func (b *Bundle) locate(t target, platform string) (string, bool) {
	endings := []string{""}
	if t.isScript {
		// Node adds the ending itself.
		endings = append(endings, ".js")
	} else if platform == windows || platform == AnyPlatform {
		endings = append(endings, ".exe")
	}
	for _, ending := range endings {
		// Node and Python also start a folder.
		if kind := b.contents.find(t.name + ending).kind; kind == file || kind == directory && t.isScript {
			return t.name + ending, true
		}
	}
	return "", false
}
