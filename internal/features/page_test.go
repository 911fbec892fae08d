package features

import (
	"flag"
	"os"
	"strings"
	"testing"
	"text/template"

	"github.com/google/go-cmp/cmp"

	"msp-verify/evidence"
)

var update = flag.Bool("update", false, "rewrite the reference of the features")

func TestFeatureReferenceIsCurrent(t *testing.T) {
	const path = "../../docs/features.md"
	type section struct {
		evidence.Feature
		Guide
		RunBy string
	}
	var sections []section
	for _, f := range evidence.Features() {
		sections = append(sections, section{f, About(f.ID), RunBy(f)})
	}
	var page strings.Builder
	if err := template.Must(template.ParseFiles("testdata/features.md.tmpl")).Execute(&page, sections); err != nil {
		t.Fatal(err)
	}
	if *update {
		if err := os.WriteFile(path, []byte(page.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	stored, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(stored), page.String()); diff != "" {
		t.Errorf("docs/features.md is stale; run `make docs`:\n%s", diff)
	}
}
