package hostile

import (
	"fmt"
	"testing"

	"msp-verify/runner/internal/observation"
)

func TestEachDistinctArgumentIsTriedWithinTheBudget(t *testing.T) {
	for _, test := range []struct{ tools, own, wantShared int }{{10, 1, 10}, {300, 1, budget - 300}, {300, 3, fewestTools}} {
		var all []*argument
		for i := range test.tools {
			// Only the last tool works.
			shared := &argument{kind: "select", Argument: observation.Argument{Of: fmt.Sprint(i), Refusal: new("no")}}
			if all = append(all, shared); i == test.tools-1 {
				shared.Refusal = nil
			}
			for n := range test.own {
				all = append(all, &argument{kind: fmt.Sprint(i, " ", n)})
			}
		}
		chosen, left := choose(all)
		if got := len(chosen) - test.tools*test.own; got != test.wantShared || len(left) != test.tools-got {
			t.Errorf("%+v: the shared one is tried on %d tools, and %d are left", test, got, len(left))
		}
		for _, a := range left {
			if a.kind != "select" || a.Refusal == nil {
				t.Errorf("%+v: %+v was left", test, a)
			}
		}
	}
}
