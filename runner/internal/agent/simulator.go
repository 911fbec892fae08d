package agent

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"msp-verify/runner/internal/wire"
	"msp-verify/vendorsim"
)

// maxReply leaves room for the rest of a message.
const maxReply = wire.MaxMessage * 2 / 3

// simulate is the sidecar.
func simulate(conn *wire.Conn, config vendorsim.Config) error {
	world, err := vendorsim.Start(config)
	if err == nil {
		err = os.WriteFile(filepath.Join(config.LogDir, wire.ProbeFile), []byte(wire.ProbeFile), 0o644)
	}
	if err != nil {
		return errors.Join(err, conn.Send(wire.Message{Ready: &wire.Ready{Error: err.Error()}}))
	}
	if err := conn.Send(wire.Message{Ready: &wire.Ready{}}); err != nil {
		return err
	}
	return serveCalls(conn, func(call wire.Call) *wire.Reply {
		if call.Op == wire.OpLink {
			link, err := offerLink(world, config.ListenHost)
			return replyWith(call, link, err)
		}
		return answer(world, call)
	})
}

func serveCalls(conn *wire.Conn, answer func(wire.Call) *wire.Reply) error {
	for {
		message, err := conn.Receive()
		if err != nil {
			return err
		}
		if call := message.Call; call != nil {
			go func() { _ = conn.Send(wire.Message{Reply: answer(*call)}) }() // Receive notices a caller that has gone
		}
	}
}

func answer(world *vendorsim.World, call wire.Call) *wire.Reply {
	value, err := perform(world, call)
	return replyWith(call, value, err)
}

func replyWith(call wire.Call, value any, err error) *wire.Reply {
	reply := &wire.Reply{ID: call.ID}
	if err == nil {
		reply.Value, err = json.Marshal(value)
	}
	log, _ := value.(vendorsim.Log)
	switch {
	case log.Overflow || len(reply.Value) > maxReply:
		reply.Value, reply.Flooded = nil, true
	case err != nil:
		reply.Error = err.Error()
	}
	return reply
}

func perform(world *vendorsim.World, call wire.Call) (any, error) {
	switch call.Op {
	case wire.OpOpen:
		return world.Open(*call.Spec)
	case wire.OpSet:
		return nil, world.Set(call.Session, call.Step, call.Behaviour)
	case wire.OpLog:
		return world.StepLog(call.Session, call.Step)
	case wire.OpTake:
		return world.Take(call.Session)
	case wire.OpClose:
		return world.CloseSession(call.Session)
	case wire.OpForget:
		world.ForgetFeature(call.Spec.Feature)
		return nil, nil
	}
	return nil, fmt.Errorf("unknown operation %q", call.Op)
}
