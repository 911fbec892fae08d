package runcmd

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"msp-verify/runner"
)

func TestRequestsGetLinesOfTheirOwn(t *testing.T) {
	var screen strings.Builder
	log := &requestLog{out: &screen, newline: "\n"}
	lookUp := runner.Exchange{Method: "DNS", Target: "example.com", Refused: true}
	retry := runner.Exchange{Method: "GET", Target: "/a", Status: 500, Authorized: true}
	fmt.Fprint(log.beside(&screen), "$ ")
	log.show([]runner.Exchange{
		lookUp, lookUp, retry, retry,
		{Method: "POST", Target: "/b", Status: 201, Credentials: []string{"ID", "KEY"}, BodyHead: "x\n\x1b[2J"},
		{Method: "GET", Target: "/c", Status: 200},
	}, 3)
	want := `$ 
refused   DNS example.com
request   500 [unknown credential] GET /a
request   500 [unknown credential] GET /a
request   201 [ID, KEY] POST /b x\n\x1b[2J
request   200 [no credential] GET /c
missed    3 more came too fast to be shown
`
	if diff := cmp.Diff(screen.String(), want); diff != "" {
		t.Error(diff)
	}
}
