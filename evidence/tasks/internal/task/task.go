// Package task is a unit of work and the states it moves through.
package task

import (
	"slices"
	"strings"
	"time"

	"msp-verify/evidence/tasks/internal/fault"
)

// State is where a task stands.
type State string

// The states.
const (
	Draft     State = "draft"
	Claimed   State = "claimed"
	Doing     State = "doing"
	Verifying State = "verifying"
	Blocked   State = "blocked"
	Ready     State = "ready"
	Shipped   State = "shipped"
	Abandoned State = "abandoned"
)

// States lists them all.
var States = []State{Draft, Claimed, Doing, Verifying, Blocked, Ready, Shipped, Abandoned}

var moves = map[State][]State{
	Draft:     {Claimed, Abandoned},
	Claimed:   {Doing, Verifying, Blocked, Abandoned},
	Doing:     {Verifying, Blocked, Abandoned},
	Verifying: {Doing, Ready, Blocked, Abandoned},
	Blocked:   {Doing, Verifying, Abandoned},
	Ready:     {Shipped, Verifying, Abandoned},
}

// Task is a spec being worked on.
type Task struct {
	ID            string    `json:"id"`
	Slug          string    `json:"slug"`
	Title         string    `json:"title"`
	State         State     `json:"state"`
	SpecPath      string    `json:"spec_path"`
	Assignee      string    `json:"assignee,omitempty"`
	ClaimedAt     time.Time `json:"claimed_at,omitzero"`
	BlockReason   string    `json:"block_reason,omitempty"`
	AbandonReason string    `json:"abandon_reason,omitempty"`
	PRURL         string    `json:"pr_url,omitempty"`
	MergedAt      time.Time `json:"merged_at,omitzero"`
	CreatedAt     time.Time `json:"created_at"`
	UpdatedAt     time.Time `json:"updated_at"`
}

// Key places the task in the store.
func (t Task) Key() string { return t.ID }

// Open reports whether the task can still move.
func (t Task) Open() bool { return len(moves[t.State]) > 0 }

// CheckMove says why the task cannot go to a state.
func (t Task) CheckMove(to State) error {
	switch legal := moves[t.State]; {
	case slices.Contains(legal, to):
		return nil
	case len(legal) == 0:
		return fault.New(fault.IllegalMove, "task %s is %s, and moves no more", t.ID, t.State).
			Hint("For further work, make a new task: msp-verify task from-spec SPEC")
	default:
		return fault.New(fault.IllegalMove, "task %s is %s and cannot become %s; it may move to: %s", t.ID, t.State, to, Join(legal)).
			Hint("%s", t.nextStep(to))
	}
}

// Join lists states for a message.
func Join(states []State) string {
	names := make([]string, len(states))
	for i, state := range states {
		names[i] = string(state)
	}
	return strings.Join(names, ", ")
}

// Handoff tells the next agent why a task was blocked.
type Handoff struct {
	ID          string    `json:"id"`
	TaskID      string    `json:"task_id"`
	TriggerVerb string    `json:"trigger_verb"`
	CreatedAt   time.Time `json:"created_at"`
	AgentID     string    `json:"agent_id,omitempty"`
	SpecPath    string    `json:"spec_path,omitempty"`
	Reason      string    `json:"reason"`
}

// Key places the hand-off in the store.
func (h Handoff) Key() string { return h.ID }
