package observation

import "msp-verify/runner/internal/subject/surface"

// LocalData is the store as doctor names it, a purge of a planted file, and sync under the switch that forbids it.
type LocalData struct {
	Doctor Command
	// Store is the folder that doctor names, and InHome says that it lies in the home which it was given.
	Store  string
	InHome bool

	PurgeHelp, Preview, Apply  Command
	Planted                    string
	KeptByPreview, KeptByApply bool

	SyncHelp, Sync Command
	// ListsSync is asked only when its help fails.
	ListsSync bool
	NewStores []string
}

// DataAtRest is a purge of what the subject itself stored, and its use under the switch.
type DataAtRest struct {
	Purge          Purge
	SyncHelp, Sync Command
	Apply          Command
	// SyncServed says that sync was served records, and Synced that it stored some.
	SyncServed, Synced bool
	// Named are the places that doctor names, and Written the files that there were before the purge.
	Named, Written []string
	// Empty starts with an empty home, and Stocked with the store of an earlier sync.
	Empty, Stocked Switched
	// Reads are the CLI's read commands, run under the switch.
	Reads []CLIRead
}

// Purge is also the evidence record.
type Purge struct {
	Before     []Trace  `json:"records_before"`
	After      []Trace  `json:"records_after"`
	Unsearched []string `json:"not_searched,omitempty"`
	// Settings are the config and credential files, and Lost those that the purge removed or changed.
	Settings []string `json:"settings"`
	Lost     []string `json:"settings_lost"`
}

// Switched is a session under the switch. It is also the evidence record.
type Switched struct {
	Session string `json:"session"`
	// Reads counts the CLI's read commands, Tried those that ran, and Answered those that got records.
	Reads      int  `json:"cli_reads"`
	Tried      int  `json:"cli_reads_tried"`
	Answered   int  `json:"cli_reads_served"`
	ServerRead bool `json:"server_read"`
	// Served counts all replies that held records.
	Served     int      `json:"replies_with_records"`
	Stored     []Trace  `json:"stored"`
	Unsearched []string `json:"not_searched,omitempty"`
}

// CLIRead is one read command.
type CLIRead struct {
	surface.Command
	// Tried is false when the time ran out first. If it got no records, Hung says that it did not end, and Said is the start of its output.
	Tried, Served, Hung bool
	Said                string
}

// Trace is a file that holds something looked for. It is also the evidence record.
type Trace struct {
	Path  string `json:"path"`
	Place string `json:"place"`
	// Mode is as chmod takes it.
	Mode     string `json:"mode"`
	Name     string `json:"holds"`
	Encoding string `json:"encoding"`
	// Around is the text at the first find, redacted.
	Around string `json:"around"`
}
