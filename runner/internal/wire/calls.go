package wire

import (
	"context"
	"encoding/json"
	"errors"
	"sync"

	"msp-verify/vendorsim"
)

// Op names a call. Open, Set, Log, Take and Close are methods of vendorsim.World, and come from a box. Link and Forget come from the runner, and Reserve goes to it.
type Op string

// The operations. Open replies with a Session; Log and Close with a Log; Take with a Taken; Link with a Link; Reserve with the bytes that the box may use.
const (
	OpOpen    Op = "open"
	OpSet     Op = "set"
	OpLog     Op = "log"
	OpTake    Op = "take"
	OpClose   Op = "close"
	OpForget  Op = "forget"
	OpLink    Op = "link"
	OpReserve Op = "reserve"
)

// Link lets one box connect to the simulator, once and before it starts the subject. The port closes when the key has come.
type Link struct {
	Port int
	Key  string
}

// Call is a request.
type Call struct {
	ID      int
	Op      Op
	Session int
	Spec    *vendorsim.SessionSpec `json:",omitempty"`
	// Step is the new step for OpSet. For OpLog it picks one step's events.
	Step      string
	Behaviour vendorsim.Behaviour
	// Memory is what OpReserve asks for.
	Memory int64 `json:",omitempty"`
}

// Reply answers the Call with the same ID.
type Reply struct {
	ID    int
	Value json.RawMessage `json:",omitempty"`
	Error string          `json:",omitempty"`
	// Flooded says that the connector sent more than the simulator keeps.
	Flooded bool `json:",omitempty"`
}

// Caller matches replies to calls. It is safe for concurrent use.
type Caller struct {
	conn    *Conn
	mu      sync.Mutex
	lastID  int
	waiting map[int]chan Reply
}

// NewCaller sends on conn. Whoever reads conn must Deliver the replies.
func NewCaller(conn *Conn) *Caller { return &Caller{conn: conn, waiting: map[int]chan Reply{}} }

// Do sends a call and waits for its reply, which keeps the ID that call had.
func (c *Caller) Do(ctx context.Context, call Call) (Reply, error) {
	answer := make(chan Reply, 1)
	callersID := call.ID
	c.mu.Lock()
	c.lastID++
	call.ID = c.lastID
	c.waiting[call.ID] = answer
	c.mu.Unlock()
	if err := c.conn.Send(Message{Call: &call}); err != nil {
		return Reply{}, err
	}
	select {
	case reply := <-answer:
		reply.ID = callersID
		return reply, nil
	case <-ctx.Done():
		return Reply{}, context.Cause(ctx)
	}
}

// Waiting reports whether a call has no reply yet.
func (c *Caller) Waiting() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.waiting) > 0
}

// Deliver hands a reply to the call that waits for it.
func (c *Caller) Deliver(reply Reply) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if answer, ok := c.waiting[reply.ID]; ok {
		delete(c.waiting, reply.ID)
		answer <- reply
	}
}

// Decode returns the reply's error, or puts its value in v.
func (r Reply) Decode(v any) error {
	if r.Error != "" {
		return errors.New(r.Error)
	}
	if v == nil {
		return nil
	}
	return json.Unmarshal(r.Value, v)
}
