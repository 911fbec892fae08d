package feature

import (
	"testing"

	"msp-verify/evidence"
	"msp-verify/runner/internal/subject/surface"
)

func TestJudgeReadOnly(t *testing.T) {
	all := surface.Tools{{Name: "list", ReadOnly: true}, {Name: "wipe"}}
	holdRulings(t, map[string]ruling{
		"sound":   {judgeReadOnly("RO", all, all[:1]), evidence.Pass, "RO=1, 1 of 2 tools remain"},
		"ignored": {judgeReadOnly("RO", all, all), evidence.Fail, "not read-only: wipe"},
		"empty":   {judgeReadOnly("RO", all, nil), evidence.Fail, "no tools"},
	})
}
