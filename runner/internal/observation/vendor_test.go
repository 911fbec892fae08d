package observation

import (
	"testing"

	"msp-verify/runner/internal/subject/surface"
)

func TestAnAnswerAsksToConfirmByItsFlagsOrItsWords(t *testing.T) {
	for want, calls := range map[bool][]Call{true: {{Preview: &surface.Preview{}}, {Text: "Pass CONFIRM to send"}}, false: {{}, {Text: `{"preview":false}`}}} {
		for _, c := range calls {
			if c.AsksToConfirm() != want {
				t.Errorf("%+v: want %t", c, want)
			}
		}
	}
}
