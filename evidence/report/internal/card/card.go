// Package card puts what was observed of one server into plain words, for the person who is about to give it their keys.
// It gives no score, and where something was not watched it says so in place of "none".
package card

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"msp-verify/evidence"
	"msp-verify/internal/cause"
	"msp-verify/internal/observed"
	"msp-verify/internal/term"
)

// Subject is the evidence on one version of a server.
type Subject struct {
	// Runs drove the same files, and the newest is first. Results has the one that stands for each feature.
	Runs     []*evidence.Run
	Results  map[string]evidence.FeatureResult
	Findings []cause.Group
	// LeftOut are the features whose standing result is a FAIL of other files, or of another command.
	LeftOut []string
	// Seen is nil if no run has a record of what it saw.
	Seen *observed.Record
	// Signer is the fingerprint of the key that signed every run, if one was demanded.
	Signer string
}

// Card is a page, in no format yet.
type Card struct {
	Name     string
	Lead     []Text
	Sections []Section
}

// Section has a Note for what its rows must not be taken to mean.
type Section struct {
	Title string
	Rows  []Row
	Note  Text
}

// Row is a few lines under a label. Tone is a severity, Warn or empty.
type Row struct {
	Label string
	Tone  string
	Lines []Text
}

// Warn is the tone of what deserves a second look, though it may be no finding.
const Warn = "warn"

const day = "2 January 2006"

// Of makes the card. With an older version, it begins with what is new.
func Of(now Subject, older *Subject) Card {
	c := Card{Name: now.name(), Lead: []Text{
		say("msp-verify ran it on " + now.Runs[0].StartedAt.UTC().Format(day) + " " + now.place() + ", against a simulated vendor. This page says what it was seen to do there. What was not tried may differ."),
		say(now.standing()),
	}}
	if older != nil {
		c.Sections = append(c.Sections, news(now, *older))
	}
	if seen := now.Seen; seen != nil {
		searched := now.judged("secrets") && len(unjudgedChecks(now.Results["secrets"])) == 0
		c.Sections = append(c.Sections, atVendor(*seen), onMachine(*seen), credentials(*seen, searched))
		if now.idle() {
			c.Lead = append(c.Lead, Text{{Text: "None of its tools was seen to work, so what this page did not see says nothing about it.", Strong: true}})
		}
	} else {
		c.Sections = append(c.Sections, Section{Title: "What it can read and change", Rows: []Row{
			row("Not known", Warn, say("This evidence has no record of what it did. Run it again, with --features all.")),
		}})
	}
	c.Sections = append(c.Sections, now.findings(), now.notTried(), now.files())
	return c
}

func (s Subject) name() string {
	return term.Line(term.Cut(strings.TrimSpace(s.Runs[0].Slug+" "+s.version()), nameLimit))
}

// version takes the server's own word only where no package or manifest says.
func (s Subject) version() string {
	run := s.Runs[0]
	return cmp.Or(cmp.Or(run.Source, &evidence.Source{}).Version, run.ConnectorVersion, cmp.Or(s.Seen, &observed.Record{}).Version)
}

func (s Subject) place() string {
	if slices.ContainsFunc(s.Runs, func(run *evidence.Run) bool { return !run.EgressGuard.Proved }) {
		return "in a sandbox whose seal was not proved"
	}
	return "in a sealed sandbox"
}

// standing never gives the findings without how much was tried.
func (s Subject) standing() string {
	judged, skipped, all := 0, 0, len(evidence.Features())
	for _, f := range evidence.Features() {
		if s.judged(f.ID) {
			judged++
		} else if s.Results[f.ID].Verdict == evidence.Skip {
			skipped++
		}
	}
	if judged == 0 {
		return "No check gave a verdict on it."
	}
	text := fmt.Sprintf("%d of the %d checks gave a verdict", judged, all)
	if skipped > 0 {
		text += fmt.Sprintf("; %d did not apply or lacked a setting", skipped)
	}
	if open := all - judged - skipped; open > 0 {
		text += fmt.Sprintf("; %d did not run or could not be judged", open)
	}
	text += ". They turned up " + cause.Count(s.Findings, "finding") + "."
	if len(s.LeftOut) > 0 {
		text += " Earlier runs had findings that were not tried again."
	}
	return text
}

// idle holds when no tool worked, as for a server that did not start.
func (s Subject) idle() bool { return s.Seen != nil && len(s.Seen.Tried)+len(s.Seen.Actions) == 0 }

func (s Subject) judged(feature string) bool {
	verdict := s.Results[feature].Verdict
	return verdict == evidence.Pass || verdict == evidence.Fail
}

// Of many causes, only the gravest keep their example and their reason, so that the card stays on two sheets.
const withExample, withReason = 7, 20

func (s Subject) findings() Section {
	section := Section{Title: "Findings"}
	for i, g := range s.Findings {
		told, example := title(g), Text(nil)
		if i < withReason {
			told = append(told, say(" "+g.Why)...)
		}
		if more := len(g.Findings) - 1; i < withExample {
			if example = say("Seen: %s", quote(g.Findings[0].Seen)); more > 0 {
				example = append(example, say(fmt.Sprintf(", and %d more", more))...)
			}
		}
		section.Rows = append(section.Rows, row(strings.ToUpper(g.Severity[:1])+g.Severity[1:], g.Severity, told, example))
	}
	if len(s.Findings) > withExample {
		section.Note = say("%s has the evidence for each.", quote("msp-verify report --output report.html"))
	}
	switch {
	case len(s.LeftOut) > 0:
		section.Rows = append(section.Rows, row("Not tried again", Warn,
			say("An earlier run, of other files or with another command, failed %s. Run it again with --features all.", ours(s.LeftOut))))
	case !slices.ContainsFunc(evidence.Features(), func(f evidence.Feature) bool { return s.judged(f.ID) }):
		section.Rows = []Row{row("Not known", Warn, say("Nothing could be judged."))}
	case len(s.Findings) == 0:
		section.Rows = []Row{row("None", "", say("No fault was found in what was tried."))}
	}
	return section
}

// title quotes that of a cause which this version does not know, since it holds a stored name.
func title(g cause.Group) Text {
	if g.Why == "" {
		return quote(g.Title)
	}
	return Text{{Text: g.Title + ".", Strong: true}}
}
