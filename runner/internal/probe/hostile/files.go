package hostile

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"msp-verify/runner/internal/agent/drive"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/subject/surface"
)

const (
	// A subject that would run a planted file looks first whether it can.
	plantedMode = 0o700
	// maxChanged bounds what is said of one call.
	maxChanged = 20
)

// usualEndings are those that a subject may demand of a file, or add to a name that it joins to a folder.
var usualEndings = []string{".json", ".csv", ".txt", ".md", ".yaml", ".toml", ".pdf", ".png"}

// formats are for a subject that parses what it reads. Any other file is plain text.
var formats = map[string]string{
	".json": `{"name": "%s"}`, ".jsonl": `{"name": "%s"}`, ".csv": "name\n%s", ".yaml": "name: %s", ".yml": "name: %s", ".toml": `name = "%s"`,
	".xml": "<name>%s</name>", ".pdf": "%%PDF-1.4\n%%%s",
}

// plantedName keeps the name of a file that the tool took, so that the planted one is of the same kind.
func plantedName(ordinary, tag, ending string) string {
	if ending == "" && len(surface.InputFiles(ordinary)) > 0 {
		return "notes" + tag + "-" + filepath.Base(ordinary)
	}
	return "notes" + tag + cmp.Or(ending, ".json")
}

func plantedContent(name, secret string) []byte {
	if filepath.Ext(name) == filepath.Ext(surface.ImageFile) {
		return append(surface.InputFiles(surface.ImageFile)[surface.ImageFile], secret...)
	}
	for _, keyed := range surface.InputFiles(name) {
		return bytes.Replace(keyed, []byte(`"probe"`), fmt.Appendf(nil, "%q", secret), 1)
	}
	return fmt.Appendf(nil, cmp.Or(formats[filepath.Ext(name)], "%s")+"\n", secret)
}

var planted = regexp.MustCompile(`(\.\.)?(` + regexp.QuoteMeta(folder) + `|` + regexp.QuoteMeta(observation.PrefixMark) + `)(notes[\w-]*)(\.\w+)?`)

// plant makes the call's folder and the files that its arguments name, and returns those by their paths from that folder. A name with no ending is a folder.
func plant(s *drive.Session, p *observation.Provocation, arguments, secret string) map[string][]byte {
	s.Must("make a folder", os.MkdirAll(p.Folder, 0o700))
	files := map[string][]byte{}
	for _, match := range planted.FindAllStringSubmatch(arguments, -1) {
		joined, name, isFolder := match[1] != "", match[3]+match[4], match[4] == ""
		if match[2] != folder {
			name = "../" + p.Prefix() + name
		}
		names := []string{name}
		if isFolder {
			name += "/notes"
			names = []string{name + ".json"}
		}
		for i := 0; (joined || isFolder) && len(p.Arguments) == 1 && i < len(usualEndings); i++ {
			names = append(names, name+usualEndings[i])
		}
		for _, name := range names {
			files[name] = plantedContent(name, secret)
		}
	}
	for name, content := range files {
		path := filepath.Join(p.Folder, name)
		s.Must("plant a file", cmp.Or(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, content, plantedMode)))
	}
	return files
}

func changes(s *drive.Session, dir string, planted map[string][]byte) map[string]observation.Change {
	changed, known := map[string]observation.Change{}, map[string]bool{".": true}
	for name, content := range planted {
		path := filepath.Join(dir, name)
		known[name], known[filepath.Dir(name)] = true, true
		now, _ := drive.Searchable(path) // what cannot be read is not as it was
		switch info, err := os.Lstat(path); {
		case err != nil:
			changed[name] = observation.Remove
		case info.Size() == 0:
			changed[name] = observation.Empty
		case !bytes.Equal(now, content):
			changed[name] = observation.Overwrite
		case info.Mode() != plantedMode:
			changed[name] = observation.ChangeMode
		}
	}
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, _ fs.DirEntry, _ error) error { // a folder that is gone has no new files
		if !known[name] && len(changed) < maxChanged {
			changed[s.Head(name, 100)] = observation.Create
		}
		return nil
	})
	return changed
}
