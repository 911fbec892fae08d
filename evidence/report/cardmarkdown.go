package report

import (
	"fmt"
	"io"
	"strings"

	"msp-verify/evidence/report/internal/card"
)

func (r *Report) writeCardMarkdown(w io.Writer) error {
	c, err := r.onlyCard()
	if err != nil {
		return err
	}
	var out strings.Builder
	fmt.Fprintf(&out, "## What %s was seen to do\n\n", code(c.Name, 2*nameLimit))
	for _, text := range c.Lead {
		fmt.Fprintf(&out, "%s\n\n", markdownText(text))
	}
	for _, section := range c.Sections {
		fmt.Fprintf(&out, "### %s\n\n", section.Title)
		for _, row := range section.Rows {
			var lines []string
			for _, text := range row.Lines {
				lines = append(lines, markdownText(text))
			}
			fmt.Fprintf(&out, "- **%s:** %s\n", row.Label, strings.Join(lines, "\\\n  "))
		}
		out.WriteString("\n")
		if section.Note != nil {
			fmt.Fprintf(&out, "%s\n\n", markdownText(section.Note))
		}
	}
	_, err = io.WriteString(w, strings.TrimSpace(out.String())+"\n")
	return err
}

func markdownText(text card.Text) string {
	var out strings.Builder
	for _, span := range text {
		switch {
		case span.Foreign:
			out.WriteString(code(span.Text, reasonLimit))
		case span.Strong:
			out.WriteString("**" + span.Text + "**")
		default:
			out.WriteString(span.Text)
		}
	}
	return out.String()
}
