package report_test

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/google/go-cmp/cmp"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	rawhtml "github.com/yuin/goldmark/renderer/html"
	"golang.org/x/net/html"

	"msp-verify/evidence"
	"msp-verify/evidence/report"
	"msp-verify/internal/observed"
)

var hostile = []string{
	`</script><img src=x onerror="document.title='owned'"><!--`,
	`"><script>document.title='owned'</script>]]><x/>`,
	"a\x1b[2J\x1b]0;owned\x07\r\u202e\u2028\u0085\x00\xff",
	"a\n::error::owned\r::add-mask::b ##[group]c %0A::warning::d",
	"::error::owned",
	"` | `` [a](http://a.invalid) ![b](//b.invalid) @someone www.c.invalid \\| **d** \\",
	"\n\n# owned\n- [ ] `",
}

// hostileRun has text in every field that a report shows.
func hostileRun(text string) *evidence.Run {
	run := newRun(text, text, "PPPPPP", 0)
	outcome := evidence.Outcome{Verdict: evidence.Fail, Reason: text, Wanted: text, File: text, Cause: text}
	result := evidence.FeatureResult{Outcome: outcome, Repeat: text, Checks: map[string]evidence.Outcome{text: {Verdict: evidence.Verdict(text), Reason: text}}}
	result.Coverage = &evidence.Coverage{Total: 1, Gaps: map[string][]string{text: {text}}}
	result.Findings = []evidence.Finding{{Check: text, About: text, Severity: evidence.Severity(text), Seen: text, Wanted: text}}
	run.Declarations = []string{text}
	run.Features["mcp-stdio"], run.Features["x"+text] = result, result
	run.Head, run.Host, run.Runtime, run.HarnessProblems = text, text, text, []string{text}
	run.ReusedFrom = fmt.Sprintf("%.60s", strings.ReplaceAll(text, "\x00", "")) // a path that cannot exist would withhold the card
	return run
}

// elements lists the names of a page's elements in order.
func elements(t *testing.T, page string) []string {
	doc, err := html.Parse(strings.NewReader(page))
	must(t, err)
	var names []string
	for node := range doc.Descendants() {
		if node.Type == html.ElementNode || node.Type == html.CommentNode {
			names = append(names, node.Data)
		}
	}
	return names
}

func xmlElements(t *testing.T, text string) []string {
	var names []string
	for decoder := xml.NewDecoder(strings.NewReader(text)); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return names
		}
		must(t, err)
		if start, ok := token.(xml.StartElement); ok {
			names = append(names, start.Name.Local)
		}
	}
}

func markdownElements(t *testing.T, text string) []string {
	var page bytes.Buffer
	must(t, goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(rawhtml.WithUnsafe())).Convert([]byte(text), &page))
	return elements(t, page.String())
}

var annotation = regexp.MustCompile(`^::(error|warning|notice) title=[^:,]*::`)

// structure is what a reader of each format acts on. Text must not change it.
var structure = map[string]func(*testing.T, string) []string{
	report.HTML: elements, report.JUnit: xmlElements, report.Markdown: markdownElements,
	report.Table: func(t *testing.T, text string) []string {
		if regexp.MustCompile(`(?m)^[\s\pZ]*::|##\[`).MatchString(text) {
			t.Errorf("a workflow command in:\n%s", text)
		}
		return make([]string, strings.Count(text, "\n"))
	},
	report.GitHub: func(t *testing.T, text string) (levels []string) {
		for line := range strings.Lines(text) {
			match := annotation.FindStringSubmatch(line)
			if match == nil || strings.Contains(line, "%0A") {
				t.Fatalf("%q is not one annotation", line)
			}
			levels = append(levels, match[1])
		}
		return levels
	},
	report.JSON: func(t *testing.T, text string) []string {
		var rows []json.RawMessage
		must(t, json.Unmarshal([]byte(text), &rows))
		return make([]string, len(rows))
	},
}

func FuzzTextStaysText(f *testing.F) {
	for _, text := range hostile {
		f.Add(text)
	}
	rules := gate(f, "")
	f.Fuzz(func(t *testing.T, text string) {
		// The letters keep the text from being blank, or a press version.
		plain, attacked := report.FromRuns([]*evidence.Run{hostileRun("plain")}), report.FromRuns([]*evidence.Run{hostileRun(text + "_z")})
		for range 2 {
			for _, format := range report.Formats() {
				out := render(t, attacked, format)
				if got, want := structure[format](t, out), structure[format](t, render(t, plain, format)); !slices.Equal(got, want) {
					t.Errorf("%s: got the structure %q, want %q, in:\n%s", format, got, want, out)
				}
				if i := strings.IndexFunc(out, func(r rune) bool { return r != '\n' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) }); i >= 0 {
					t.Errorf("%s: a control character in %q", format, out[i:min(i+20, len(out))])
				}
			}
			plain.Judge(rules, report.Six)
			attacked.Judge(rules, report.Six)
		}
	})
}

func TestJSONKeepsTextAsItWas(t *testing.T) {
	text := strings.ToValidUTF8(strings.Join(hostile, ""), "")
	if got := rows(t, report.FromRuns([]*evidence.Run{hostileRun(text)}))[0].Results["mcp-stdio"].Reason; got != text {
		t.Errorf("got %q, want %q", got, text)
	}
}

// hostileCard has text in every field that a card shows, in both of two versions.
func hostileCard(t *testing.T, text string) *report.Report {
	roots := []string{t.TempDir(), t.TempDir()}
	for i, root := range roots {
		text += fmt.Sprint(i)
		run, list := hostileRun(text), []string{text}
		run.Slug, run.ReusedFrom, run.ConnectorVersion, run.Binaries = "acme", "", text, map[string]string{text: text}
		run.Source = &evidence.Source{Kind: text, Name: text, Version: text, Digest: "d" + text}
		save(t, root, run, seenAs(t, observed.Record{
			Actions: []observed.Action{{Request: text, Kind: text, Detail: text, Verb: observed.Delete, Waits: observed.Never}, {Request: text, Kind: text, Verb: observed.Read}},
			Local:   list, Stores: list, Untried: list, UntriedWrites: list, VendorHosts: list, VendorVariables: list, Hosts: list, Programs: list,
			Connections: list, OutsideWrites: list, Decoys: list, Files: []string{"~/a/" + text}, Purge: &observed.Purge{Command: text, Before: list, After: list},
			Credentials: []observed.Credential{{Name: text, SentIn: list, Files: list}},
		})...)
	}
	r := load(t, report.Options{}, roots[1])
	must(t, r.Compare(roots[0], report.Options{}))
	return r
}

func TestTextStaysTextOnACard(t *testing.T) {
	plain := hostileCard(t, "plain")
	for _, text := range append(hostile, "%s %d %s") {
		attacked := hostileCard(t, strings.ToValidUTF8(text, ""))
		for format, structure := range map[string]func(*testing.T, string) []string{report.Card: elements, report.CardMarkdown: markdownElements} {
			out := render(t, attacked, format)
			if diff := cmp.Diff(structure(t, out), structure(t, render(t, plain, format))); diff != "" {
				t.Errorf("%s, %q (-got +want):\n%s", format, text, diff)
			}
			if strings.ContainsFunc(out, func(r rune) bool { return r != '\n' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) }) {
				t.Errorf("%s, %q: a control character", format, text)
			}
		}
	}
}
