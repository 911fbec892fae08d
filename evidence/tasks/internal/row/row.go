// Package row defines the evidence that a task gathers.
package row

import (
	"encoding/json"
	"fmt"
	"iter"
	"maps"
	"slices"
	"time"

	"msp-verify/evidence/tasks/internal/rank"
)

// SchemaVersion is the version of a row.
const SchemaVersion = 1

// Row is one piece of evidence.
type Row struct {
	SchemaVersion int        `json:"schema_version"`
	ID            string     `json:"id"`
	TaskID        string     `json:"task_id"`
	SessionID     string     `json:"session_id,omitempty"`
	Kind          string     `json:"kind"`
	Level         rank.Level `json:"witness_level,omitempty"`
	CreatedAt     time.Time  `json:"created_at"`
	// Fingerprint is the strict fingerprint of the tree that the row speaks of. A transition has none.
	Fingerprint string `json:"tree_fingerprint,omitempty"`
	// CIJob names the job that vouches for a row at the CI level.
	CIJob   string  `json:"ci_job,omitempty"`
	Payload Payload `json:"payload,omitempty"`
}

// Payload is what a row of one kind says.
type Payload interface{ Kind() string }

var decoders = map[string]func([]byte) (Payload, error){
	Command{}.Kind():          decode[Command],
	Note{}.Kind():             decode[Note],
	Review{}.Kind():           decode[Review],
	ThreatModel{}.Kind():      decode[ThreatModel],
	HarnessDelta{}.Kind():     decode[HarnessDelta],
	PlanCheck{}.Kind():        decode[PlanCheck],
	LintViolation{}.Kind():    decode[LintViolation],
	Amendment{}.Kind():        decode[Amendment],
	AmendmentBlocked{}.Kind(): decode[AmendmentBlocked],
	Ack{}.Kind():              decode[Ack],
	Override{}.Kind():         decode[Override],
	Rollback{}.Kind():         decode[Rollback],
	Readiness{}.Kind():        decode[Readiness],
	RuntimeSignal{}.Kind():    decode[RuntimeSignal],
	Conflict{}.Kind():         decode[Conflict],
	ConflictLookup{}.Kind():   decode[ConflictLookup],
	Transition{}.Kind():       decode[Transition],
	Tokens{}.Kind():           decode[Tokens],
}

func decode[T Payload](data []byte) (Payload, error) {
	var payload T
	err := json.Unmarshal(data, &payload)
	return payload, err
}

// Kinds lists the kinds of row.
func Kinds() []string { return slices.Sorted(maps.Keys(decoders)) }

// Key places the row in the store.
func (r Row) Key() string { return r.TaskID + "/" + r.ID }

// UnmarshalJSON gives the payload the type of the row's kind.
func (r *Row) UnmarshalJSON(data []byte) error {
	type plain Row
	stored := struct {
		*plain
		Payload json.RawMessage `json:"payload"`
	}{plain: (*plain)(r)}
	err := json.Unmarshal(data, &stored)
	switch {
	case err != nil || stored.Payload == nil:
		return err
	case decoders[r.Kind] == nil || r.SchemaVersion > SchemaVersion:
		return fmt.Errorf("this msp-verify does not know version %d of kind %q", r.SchemaVersion, r.Kind)
	}
	r.Payload, err = decoders[r.Kind](stored.Payload)
	return err
}

// Criterion is the id that the row is linked to, or empty.
func (r Row) Criterion() string {
	if linked, ok := r.Payload.(interface{ criterion() string }); ok {
		return linked.criterion()
	}
	return ""
}

// Of yields the rows of one kind with their payloads.
func Of[T Payload](rows []Row) iter.Seq2[Row, T] {
	return func(yield func(Row, T) bool) {
		for _, r := range rows {
			if payload, ok := r.Payload.(T); ok && !yield(r, payload) {
				return
			}
		}
	}
}

// Has reports whether there is a row of one kind.
func Has[T Payload](rows []Row) bool {
	for range Of[T](rows) {
		return true
	}
	return false
}

// IDs lists the rows' ids.
func IDs(rows []Row) []string {
	ids := make([]string, len(rows))
	for i, r := range rows {
		ids[i] = r.ID
	}
	return ids
}
