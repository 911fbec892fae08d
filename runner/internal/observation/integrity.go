package observation

import "encoding/json"

// Integrity is what servers offered a model at several moments, and the other texts that they gave.
type Integrity struct {
	// Looks are in order, and the first is a fresh server's.
	Looks []Look
	// Texts has each distinct text once, from every look and from every answer. Cut says that there were more than are kept.
	Texts []Text
	Cut   bool
}

// Occasion is when a server was looked at.
type Occasion string

// The occasions.
const (
	AtStart       Occasion = "at the start"
	AfterCalls    Occasion = "after calls"
	SecondSession Occasion = "second session"
	OtherClient   Occasion = "other client"
)

// Look is a server's instructions and tools at one moment.
type Look struct {
	Occasion           Occasion
	Client, Transcript string
	// Calls counts those that the server had answered.
	Calls int
	// Announced says that it had sent notifications/tools/list_changed for what has changed since its look before.
	Announced bool
	Trouble   *Trouble `json:",omitempty"`
	// Digests has one for each tool's name and for Instructions. Entries has the JSON of each that no earlier look has.
	Digests map[string]string
	Entries map[string]json.RawMessage `json:",omitempty"`
}

// Instructions names the server's among its tools. No tool's name has a space.
const Instructions = "the instructions"

// Text is something that a model will read.
type Text struct {
	// About is the tool, the prompt or the resource, and Where the part of it.
	About, Where, Transcript string
	Text                     string
}
