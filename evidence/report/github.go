package report

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"msp-verify/internal/pick"
	"msp-verify/internal/term"
)

// The escapes of GitHub Actions' workflow commands, for text that is one line already.
var (
	commandData     = strings.NewReplacer("%", "%25")
	commandProperty = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
)

// GitHub's runner obeys a line that starts with :: or has ##[ anywhere in it.
var leadingColons = regexp.MustCompile(`(?m)^([\pZ\t]*)::`)

// writeLog writes text that may end up in a workflow's log.
func writeLog(w io.Writer, text string) error {
	text = leadingColons.ReplaceAllString(text, `$1:\x3a`)
	_, err := io.WriteString(w, strings.ReplaceAll(text, "##[", `##\x5b`))
	return err
}

// annotationLimit is how many of each level GitHub shows for a step. It drops the rest without a word.
const annotationLimit = 10

type annotation struct{ title, text string }

// writeAnnotations writes GitHub Actions' workflow commands.
func (r *Report) writeAnnotations(w io.Writer) error {
	var errors, warnings, notices []annotation
	if slugs := r.uncovered(); len(slugs) > 0 {
		errors = append(errors, annotation{"No run or shard covered " + term.Plural(len(slugs), "connector"), strings.Join(slugs, ", ")})
	}
	a := r.attention()
	for _, g := range slices.Concat(a.fresh, a.others) {
		shown, lines := pick.First(g.Findings, 3), []string{}
		for _, f := range shown {
			lines = append(lines, g.Line(f, 300))
		}
		lines = append(lines, g.Rest(len(shown)), g.Why, g.Advice(), g.Findings[0].Gate)
		errors = append(errors, annotation{capital(g.Severity) + ": " + g.Title, strings.Join(slices.DeleteFunc(lines, func(text string) bool { return text == "" }), " | ")})
	}
	for _, issue := range a.issues {
		errors = append(errors, annotation{issue.subject() + " (" + issue.label + ")", issue.text})
	}
	if r.gate != nil {
		for _, note := range r.gateNotes() {
			warnings = append(warnings, annotation{"Baseline", note})
		}
	}
	for _, list := range r.remarks() {
		notices = append(notices, annotation{fmt.Sprintf("%s (%d)", list.Title, len(list.Lines)), strings.Join(list.Lines, " | ")})
	}
	for _, change := range r.changes() {
		notices = append(notices, annotation{change.slug, change.String()})
	}
	_, err := io.WriteString(w, commands("error", errors)+commands("warning", warnings)+commands("notice", notices))
	return err
}

func commands(level string, list []annotation) string {
	if shown := annotationLimit - 1; len(list) > annotationLimit {
		list = append(list[:shown], annotation{fmt.Sprintf("%d more", len(list)-shown), "The other reports have them all."})
	}
	var out strings.Builder
	for _, a := range list {
		fmt.Fprintf(&out, "::%s title=%s::%s\n", level, commandProperty.Replace(line(a.title, 2*nameLimit)), commandData.Replace(line(a.text, reasonLimit)))
	}
	return out.String()
}
