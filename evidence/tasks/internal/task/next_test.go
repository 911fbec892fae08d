package task

import (
	"errors"
	"strings"
	"testing"

	"msp-verify/evidence/tasks/internal/fault"
)

func TestEveryIllegalMoveNamesTheNextStep(t *testing.T) {
	const request = "run `msp-verify verdict request --task tsk-1`"
	wants := map[[2]State]string{
		{Draft, Shipped}: "task claim tsk-1", {Claimed, Shipped}: request, {Doing, Shipped}: request, {Blocked, Shipped}: request,
		{Claimed, Claimed}: "task start tsk-1", {Blocked, Blocked}: "task start tsk-1", {Doing, Doing}: request,
		{Ready, Doing}: request, {Ready, Blocked}: "task verify tsk-1 --verdict block", {Shipped, Shipped}: "task from-spec",
	}
	for _, from := range States {
		for _, to := range States {
			want, illegal := wants[[2]State{from, to}]
			refusal, refused := errors.AsType[*fault.Error](Task{ID: "tsk-1", State: from}.CheckMove(to))
			if !refused && !illegal {
				continue
			}
			if !refused || refusal.Code != fault.IllegalMove || len(refusal.Hints) != 1 || !strings.Contains(refusal.Hints[0], want) || !strings.Contains(refusal.Hints[0], "msp-verify ") {
				t.Errorf("%s to %s: got %v, want ILLEGAL_MOVE with a command and %q", from, to, refusal, want)
			}
		}
	}
}
