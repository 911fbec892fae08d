package mspverify

import (
	"bytes"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

// notInAnchor is what GitHub leaves out when it makes an anchor of a heading.
var notInAnchor = regexp.MustCompile(`[^\pL\pN_ -]`)

func readPage(t *testing.T, path string) (links, anchors []string) {
	t.Helper()
	source, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	page := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	_ = ast.Walk(page, func(node ast.Node, entering bool) (ast.WalkStatus, error) { // the visitor never fails
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.Link:
			links = append(links, string(node.Destination))
		case *ast.Image:
			links = append(links, string(node.Destination))
		case *ast.Heading:
			words := notInAnchor.ReplaceAll(bytes.ToLower(node.Lines().Value(source)), nil)
			anchors = append(anchors, strings.ReplaceAll(string(words), " ", "-"))
		}
		return ast.WalkContinue, nil
	})
	return links, anchors
}

func TestEveryRelativeLinkOfTheDocsLeadsSomewhere(t *testing.T) {
	pages := []string{"README.md"}
	for _, pattern := range []string{"docs/*.md", "docs/*/*.md"} {
		found, _ := filepath.Glob(pattern) // the pattern is sound
		pages = append(pages, found...)
	}
	links, anchors := map[string][]string{}, map[string][]string{}
	for _, page := range pages {
		links[page], anchors[page] = readPage(t, page)
	}
	if len(links["README.md"]) == 0 {
		t.Fatal("found no link in README.md")
	}
	for _, page := range pages {
		for _, link := range links[page] {
			to, err := url.Parse(link)
			if err != nil {
				t.Errorf("%s: %v", page, err)
				continue
			}
			target := page
			if to.Path != "" {
				target = filepath.Join(filepath.Dir(page), to.Path)
			}
			switch _, err := os.Stat(target); {
			case to.IsAbs():
			case err != nil:
				t.Errorf("%s links to %s, which does not exist", page, link)
			case to.Fragment != "" && slices.Contains(pages, target) && !slices.Contains(anchors[target], to.Fragment):
				t.Errorf("%s links to %s, and that page has no such heading", page, link)
			}
		}
	}
}
