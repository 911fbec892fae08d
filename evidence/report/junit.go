package report

import (
	"encoding/xml"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"msp-verify/evidence"
	"msp-verify/evidence/baseline"
	"msp-verify/evidence/internal/compare"
)

type junitCounts struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
	Skipped  int `xml:"skipped,attr"`
}

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	Name    string   `xml:"name,attr"`
	junitCounts
	Suites []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts
	Properties []junitProperty `xml:"properties>property"`
	Cases      []junitCase     `xml:"testcase"`
	Output     string          `xml:"system-out,omitempty"`
}

type junitProperty struct {
	Name  string `xml:"name,attr"`
	Value string `xml:"value,attr"`
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	Seconds string        `xml:"time,attr,omitempty"`
	Failure *junitMessage `xml:"failure"`
	Error   *junitMessage `xml:"error"`
	Skipped *junitMessage `xml:"skipped"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitMessage struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

func (r *Report) writeJUnit(w io.Writer) error {
	all := junitSuites{Name: "msp-verify"}
	columns := r.columns()
	for _, row := range r.rows {
		suite := row.junitSuite(columns)
		for _, c := range suite.Cases {
			suite.count(c)
			all.count(c)
		}
		all.Suites = append(all.Suites, suite)
	}
	text, err := xml.MarshalIndent(all, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	return err
}

func (n *junitCounts) count(c junitCase) {
	n.Tests++
	switch {
	case c.Failure != nil:
		n.Failures++
	case c.Error != nil:
		n.Errors++
	case c.Skipped != nil:
		n.Skipped++
	}
}

func (r *row) junitSuite(columns []evidence.Feature) junitSuite {
	origin := "press_version"
	if r.standalone() {
		origin = "source"
	}
	suite := junitSuite{Name: line(r.slug, nameLimit), Properties: []junitProperty{
		{origin, line(r.origin(), nameLimit)},
		{"head", line(r.newest().Head, nameLimit)},
		{"marks", line(strings.Join(r.marks(), ", "), reasonLimit)},
	}}
	if problems := r.blockers(); len(problems) > 0 {
		message := &junitMessage{line(problems[0], 300), block(strings.Join(problems, "\n"), reasonLimit)}
		whole := junitCase{Class: suite.Name, Name: "evidence", Error: message}
		if r.decision != nil && r.decision.ExitCode < 2 {
			whole.Failure, whole.Error = message, nil
		}
		suite.Cases = append(suite.Cases, whole)
	}
	for _, feature := range columns {
		if len(r.rulings[feature.ID]) > 0 || r.cells[feature.ID] != nil && !r.inapplicable(feature.ID) {
			suite.Cases = append(suite.Cases, r.junitCase(feature.ID))
		}
	}
	if ids := r.inapplicableLine(); ids != "" {
		suite.Cases = append(suite.Cases, junitCase{Class: suite.Name, Name: "other features", Skipped: &junitMessage{Message: evidence.DoesNotApply + ids}})
	}
	notes := slices.Concat(r.declarations(), r.passedOver())
	if r.decision != nil {
		notes = append(notes, r.decision.Removals...)
	}
	for _, note := range notes {
		suite.Output += line(note, reasonLimit) + "\n"
	}
	for _, change := range r.changes {
		suite.Output += line(change.String(), 300) + "\n"
	}
	return suite
}

// blockers lists what is wrong with the row as a whole.
func (r *row) blockers() []string {
	if r.decision == nil {
		if r.expected && r.empty() {
			return []string{uncoveredText}
		}
		return r.problems()
	}
	var blockers []string
	for _, ruling := range r.decision.Findings {
		if ruling.Feature == "" {
			blockers = append(blockers, ruling.Message)
		}
	}
	return blockers
}

// junitCase follows the gate where there is one, so that the two never disagree.
func (r *row) junitCase(id string) junitCase {
	out := junitCase{Class: line(r.slug, nameLimit), Name: line(id, nameLimit)}
	message, c := &junitMessage{}, r.cells[id]
	if c != nil {
		out.Seconds, message = fmt.Sprintf("%.3f", c.Seconds), &junitMessage{line(c.Reason, 300), c.explanation()}
	}
	if c != nil && c.Coverage != nil {
		out.Output = lines(append([]string{c.label()}, c.gapLines()...))
	}
	ruling := r.ruling(id)
	if ruling.Kind != "" {
		message.Message, message.Text = line(rulingText(ruling), 500), lines(r.rulingLines(id))+message.Text
	}
	switch {
	case ruling.Kind == baseline.Accepted:
		out.Skipped = message
	case ruling.Kind == baseline.Undecided:
		out.Error = message
	case ruling.Kind.ExitCode() > 0, c.verdict() == evidence.Fail:
		out.Failure = message
	case c.verdict() == evidence.Error:
		out.Error = message
	case c.verdict() == evidence.Skip:
		out.Skipped = message
	default:
		out.Output += lines(r.rulingLines(id))
	}
	return out
}

// junitLines bounds a case's findings, rulings and gaps.
const junitLines = 100

func lines(texts []string) string {
	var out strings.Builder
	for _, text := range first(texts, junitLines) {
		out.WriteString(line(text, remarkLimit) + "\n")
	}
	return out.String()
}

func (c *cell) explanation() string {
	var parts []string
	add := func(label, text string) {
		if text != "" {
			parts = append(parts, label+": "+line(text, reasonLimit))
		}
	}
	add("seen", c.Reason)
	add("wanted", c.Wanted)
	for _, finding := range first(c.findingLines(), junitLines) {
		add("finding", finding)
	}
	for _, name := range slices.Sorted(maps.Keys(c.Checks)) {
		add("check", fmt.Sprintf("%s %s: %s", name, c.Checks[name].Label(), c.Checks[name].Reason))
	}
	add("run folder", c.from.RunDir)
	add("reused from", c.from.ReusedFrom)
	add("file", c.File)
	add("repeat", c.Repeat)
	return strings.Join(parts, "\n")
}

func (c *cell) findingLines() (lines []string) {
	for _, finding := range compare.GravestFirst(c.Findings) {
		lines = append(lines, compare.Title(finding)+": "+finding.Seen)
	}
	return lines
}
