package features

import (
	"embed"
	"slices"
	"sync"

	"msp-verify/evidence"
	"msp-verify/internal/yamlfile"
)

// Guide says what a feature is. docs/features.md, `msp-verify explain` and the severity of each finding all come from it.
// Catches, Claim and Example are plain text. The other texts are inline Markdown, with links relative to docs/.
type Guide struct {
	// Catches is the fault that the feature catches, in one plain sentence.
	Catches string `yaml:"catches" json:"catches"`
	// Claim is what a PASS stands for.
	Claim string `yaml:"claim" json:"claim"`
	// Example is what one of its findings says.
	Example string `yaml:"example" json:"example"`
	// Tried has a paragraph in each entry.
	Tried []string `yaml:"tried" json:"tried"`
	// Severity is that of a finding outside the sub-checks. Fails says when there is one, beyond a server that will not answer.
	Severity evidence.Severity `yaml:"severity" json:"severity"`
	Fails    string            `yaml:"fails" json:"fails,omitempty"`
	Checks   []Check           `yaml:"checks" json:"checks,omitempty"`
	// Standalone says what differs for a standalone server, or that the feature does not apply to one.
	Standalone string `yaml:"standalone" json:"standalone"`
	// Evidence names the files in the feature's folder to look at.
	Evidence string `yaml:"evidence" json:"evidence"`
	// Limits say what a PASS does not show.
	Limits []string `yaml:"limits" json:"limits"`
}

// Check is a sub-check, under the name that its findings bear.
type Check struct {
	Name           string            `yaml:"name" json:"name"`
	Severity       evidence.Severity `yaml:"severity" json:"severity"`
	StandaloneOnly bool              `yaml:"standalone_only" json:"standalone_only,omitempty"`
	// Fails says when it fails.
	Fails string `yaml:"fails" json:"fails"`
}

// SeverityOf is the severity of a sub-check's findings. A finding outside any has the name "".
func (g Guide) SeverityOf(check string) evidence.Severity {
	if i := slices.IndexFunc(g.Checks, func(c Check) bool { return c.Name == check }); i >= 0 {
		return g.Checks[i].Severity
	}
	return g.Severity
}

//go:embed guides/*.yaml
var sources embed.FS

// guides reads each file when it is first asked for, so that most commands read none.
var guides = func() map[string]func() Guide {
	all := map[string]func() Guide{}
	for _, f := range evidence.Features() {
		all[f.ID] = sync.OnceValue(func() Guide { return mustRead("guides/" + f.ID + ".yaml") })
	}
	return all
}()

// About is the guide to the feature with that id, or the zero Guide.
func About(id string) Guide {
	if read := guides[id]; read != nil {
		return read()
	}
	return Guide{}
}

// mustRead panics, since the files are part of the program and a test reads them all.
func mustRead(name string) (guide Guide) {
	text, err := sources.ReadFile(name)
	if err == nil {
		err = yamlfile.Parse(name, text, &guide)
	}
	if err != nil {
		panic(err)
	}
	return guide
}
