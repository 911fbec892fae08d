package card

import (
	"msp-verify/internal/observed"
	"msp-verify/internal/pick"
)

// credentials says where one was not found only if the search for leaks was whole.
func credentials(seen observed.Record, searched bool) Section {
	section := Section{Title: "Where its credentials go"}
	for _, c := range pick.First(seen.Credentials, fewNames) {
		lines := append([]Text{say("%s was not seen to be sent.", quote(c.Name))}, strays(c)...)
		if len(c.SentIn) > 0 {
			lines[0] = say("%s goes to the vendor, in %s.", quote(c.Name), places(c.SentIn))
		}
		if len(lines) == 1 && searched {
			lines[0] = append(lines[0], say(" It was not found in any answer, log or file.")...)
		}
		section.Rows = append(section.Rows, row("Credential", warnIf(len(lines) > 1), lines...))
	}
	var rest []string
	for _, c := range seen.Credentials[len(section.Rows):] {
		rest = append(rest, c.Name)
	}
	section.Rows = append(section.Rows, filled(row("More", Warn, listing("See "+observed.File+" in the evidence for %s", rest, fewNames)))...)
	if len(seen.Hosts)+len(seen.Connections)+len(seen.Programs) > 0 {
		section.Rows = append(section.Rows, row("Not known", Warn, say("What it would hand to the other hosts or programs above.")))
	}
	switch {
	case len(seen.Credentials) == 0:
		section.Rows = []Row{row("None", "", say("It was given no credential."))}
	case !searched:
		section.Note = say("The search for leaks was not run, or not all of it could be judged.")
	}
	return section
}

// strays has a line for each place, beside the vendor, where a credential turned up.
func strays(c observed.Credential) (lines []Text) {
	if c.Elsewhere {
		lines = append(lines, say("It could be led to send it to another address."))
	}
	if c.Printed {
		lines = append(lines, say("It showed in an answer or a log."))
	}
	return append(lines, row("", "", listing("It was written to %s", c.Files, fewNames),
		listing("It was on the command line of %s, where other users of the machine can read it.", c.Programs, fewNames),
		listing("It was in an address at %s", c.Hosts, fewNames)).Lines...)
}

// places quotes all but the words that are known to be ours.
func places(sentIn []string) (text Text) {
	for i, place := range pick.First(sentIn, fewNames) {
		if i > 0 {
			text = append(text, say(" and ")...)
		}
		if words, known := placeWords[place]; known {
			text = append(text, say(words)...)
		} else {
			text = append(text, say("the %s header", quote(place))...)
		}
	}
	return text
}

var placeWords = map[string]string{
	observed.InURL: "the URL", observed.InBody: "the body of requests", observed.InLogin: "its login", observed.Somewhere: "its requests",
}
