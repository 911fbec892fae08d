package explaincmd

import (
	"fmt"
	"io"
	"strings"

	"github.com/kr/text"
)

const width = 80

type page struct{ strings.Builder }

// say writes a paragraph. Its first line begins with start, and the others line up with that.
func (p *page) say(start, paragraph string) {
	wrapped := text.Wrap(paragraph, width-len(start))
	fmt.Fprintln(p, start+strings.ReplaceAll(wrapped, "\n", "\n"+strings.Repeat(" ", len(start))))
}

func (p *page) section(heading string, paragraphs ...string) {
	fmt.Fprintf(p, "\n%s\n", heading)
	for i, paragraph := range paragraphs {
		if i > 0 {
			p.WriteString("\n")
		}
		p.say("  ", paragraph)
	}
}

func printList(out io.Writer, all []explanation) error {
	var p page
	for _, e := range all {
		p.say(fmt.Sprintf("%2d %-18s ", e.Number, e.ID), e.Catches)
	}
	p.WriteString("\n`msp-verify explain FEATURE` says more about one.\n")
	_, err := io.WriteString(out, p.String())
	return err
}

func printOne(out io.Writer, e explanation) error {
	var p page
	fmt.Fprintf(&p, "%d %s (run by %s)\n", e.Number, e.ID, e.RunBy)
	p.section("What it catches", e.Catches, "For example: "+e.Example)
	p.section("Claim", e.Claim)
	p.section("How it is tried", e.Tried...)
	p.section("What fails")
	if e.Fails != "" {
		p.say("  ", fmt.Sprintf("The feature as a whole (%s)", e.Severity))
		p.say("      ", e.Fails)
	}
	for _, c := range e.Checks {
		remark := string(c.Severity)
		if c.StandaloneOnly {
			remark += ", standalone only"
		}
		p.say("  ", fmt.Sprintf("%s (%s)", c.Name, remark))
		p.say("      ", c.Fails)
	}
	p.section("For a standalone server", e.Standalone)
	p.section("Evidence", e.Evidence)
	p.section("Limits")
	for _, limit := range e.Limits {
		p.say("  - ", limit)
	}
	p.section("Why its findings matter, and the usual cure")
	for _, c := range e.Causes {
		title := c.Title
		if len(c.Checks) > 0 {
			title += " (" + strings.Join(c.Checks, ", ") + ")"
		}
		p.say("  ", title)
		p.say("      Why:  ", c.Why)
		p.say("      Cure: ", c.Cure)
	}
	fmt.Fprintf(&p, "\nIn the manual: docs/features.md#%d-%s\n", e.Number, e.ID)
	_, err := io.WriteString(out, p.String())
	return err
}
