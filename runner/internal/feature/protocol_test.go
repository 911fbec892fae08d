package feature

import (
	"encoding/json"
	"errors"
	"testing"

	"msp-verify/evidence"
	"msp-verify/internal/mcplint"
	"msp-verify/runner/internal/agent/drive"
)

var stdoutLines = map[string]bool{
	`{"jsonrpc":"2.0","id":1,"result":{}}`:                                 true,
	`{"jsonrpc": "2.0", "id": "a", "result": null}` + "\r\n":               true,
	`{"jsonrpc":"2.0","method":"notifications/message"}`:                   true,
	`{"jsonrpc":"2.0","id":null,"error":{"code":-1,"message":""}}`:         true,
	`{"jsonrpc":"2.0","id":1,"result":{},"error":{"code":1,"message":""}}`: false,
	`{"jsonrpc":"2.0","id":1,"error":"no"}`:                                false,
	`{"jsonrpc":"2.0","result":{}}`:                                        false,
	`{"jsonrpc":"2.0","method":7}`:                                         false,
	`{"JSONRPC":"2.0","id":1,"result":{}}`:                                 false,
	`{"jsonrpc":"2.0","id":1,"result":"` + "\xff" + `"}`:                   false,
	"\ufeff" + `{"jsonrpc":"2.0","id":1,"result":{}}`:                      false,
	`{"level":"info"}`: false,
	"\n":               false,
}

func TestIsJSONRPC(t *testing.T) {
	for line, want := range stdoutLines {
		if got := isJSONRPC([]byte(line)); got != want {
			t.Errorf("%q: got %t, want %t", line, got, want)
		}
	}
}

func FuzzJSONRPCIsAlwaysJSON(f *testing.F) {
	for line := range stdoutLines {
		f.Add([]byte(line))
	}
	f.Fuzz(func(t *testing.T, line []byte) {
		if isJSONRPC(line) && !json.Valid(line) {
			t.Errorf("%q passed", line)
		}
	})
}

func TestJudgeProtocol(t *testing.T) {
	const reply = `{"jsonrpc":"2.0","id":1,"result":{}}` + "\n"
	findings := []mcplint.Finding{{Kind: mcplint.Schema, Tool: "a", Problem: "one"}, {Kind: mcplint.Schema, Tool: "a", Problem: "two"}}
	died := errors.New("the server exited 2")
	holdRulings(t, map[string]ruling{
		"clean stdout":       {judgeStdout([]printed{{reply, "a"}, {reply, "b"}}, "2024-11-05", verbatim), evidence.Pass, "2 lines"},
		"unended last words": {judgeStdout([]printed{{reply, "a"}, {reply + "bye", "b"}}, "", verbatim), evidence.Fail, `"bye"`},
		"sound names":        {judgeLint(findings, mcplint.Name, 3), evidence.Pass, "3 tools"},
		"bad schema":         {judgeLint(findings, mcplint.Schema, 3), evidence.Fail, "1 of 3 tools would be rejected; a: one"},
		"no tools":           {judgeLint(nil, mcplint.Name, 0), evidence.Skip, ""},
		"refused":            {judgeNonsense(nonsense{refused: true}), evidence.Pass, ""},
		"served":             {judgeNonsense(nonsense{what: "tool"}), evidence.Fail, "reported success"},
		"ignored":            {judgeNonsense(nonsense{err: drive.ErrSilent, alive: true}), evidence.Fail, "never answered"},
		"stalled":            {judgeNonsense(nonsense{err: drive.ErrSilent}), evidence.Error, ""},
		"crashed":            {judgeNonsense(nonsense{err: died}), evidence.Fail, "exited 2"},
		"exits":              {judgeHangUp(hangUp{exited: true}), evidence.Pass, ""},
		"stays":              {judgeHangUp(hangUp{}), evidence.Fail, "still running"},
		"busy":               {judgeHangUp(hangUp{before: drive.ErrSilent}), evidence.Skip, ""},
		"died too early":     {judgeHangUp(hangUp{before: died}), evidence.Fail, "exited 2"},
	})
}
