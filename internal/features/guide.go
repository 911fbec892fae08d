package features

import (
	"embed"
	"sync"

	"msp-verify/evidence"
	"msp-verify/internal/yamlfile"
)

// Guide says what a feature is.
type Guide struct {
	// Catches is the fault that the feature catches, in one plain sentence.
	Catches string `yaml:"catches" json:"catches"`
	// Claim is what a PASS stands for.
	Claim string `yaml:"claim" json:"claim"`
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
