package feature

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"msp-verify/runner/internal/agent/drive"
	"msp-verify/runner/internal/subject"
	"msp-verify/vendorsim"
)

// The one connector whose vendor is a Windows host, and not an API at a base URL.
const (
	winRMSlug = "windows-server"
	winRMTool = "volumes_list"
	winRMLog  = "winrm-requests.jsonl"
)

func readOverWinRM(b *drive.Driver) Check {
	account := &vendorsim.WinRM{Marker: b.StandIns.Marker}
	for _, v := range b.Connector.Variables {
		switch v.Name {
		case "WINDOWS_SERVER_USERNAME":
			account.Username = v.Value
		case "WINDOWS_SERVER_PASSWORD":
			account.Password = v.Value
		}
	}
	if account.Username == "" || account.Password == "" {
		return unjudged("the manifest gives no WINDOWS_SERVER_USERNAME and WINDOWS_SERVER_PASSWORD to log in with")
	}
	s := b.Session("session", drive.Setup{WinRM: account})
	aimAtWinRM(s)
	client := s.StartMCP("session")
	tools, check := listTools(b, client, "tools.json")
	if check.Verdict != "" {
		return check
	}
	tool, listed := tools.Find(winRMTool)
	if !listed {
		return unjudged("the server does not list %s", winRMTool).in("tools.json")
	}
	call, err := client.Call(winRMTool, winRMTool, tool.Schema.Placeholders())
	requests := s.Finish().WinRM
	var log []byte
	for _, record := range b.Records(requests) {
		line, _ := json.Marshal(record) // it holds only text, numbers and a time
		log = append(append(log, line...), '\n')
	}
	b.Keep(winRMLog, log)
	b.KeepJSON(readAttemptsFile, records(b, []drive.Call{call}))
	if err != nil {
		return unanswered(err).in(client.File())
	}
	return judgeWinRM(call, requests, account.Marker, b.Excerpt(call.Text))
}

// aimAtWinRM removes the URL and host variables, since the connector rejects any base URL.
func aimAtWinRM(s *drive.Session) {
	for _, v := range s.Connector.Variables {
		if v.Kind != subject.Credential && v.Kind != subject.Plain {
			delete(s.Env, v.Name)
		}
	}
	config := fmt.Sprintf("[[servers]]\nname = \"verify\"\nhost = \"127.0.0.1\"\nport = %d\nauth = \"basic\"\ncert_sha256 = %q\n", s.Ports.WinRM, s.Certificate.SHA256)
	s.Env["WINDOWS_SERVER_CONFIG"] = s.WriteFile(filepath.Join(s.Home, ".config", "verify-winrm-servers.toml"), []byte(config), 0o600)
}

func judgeWinRM(call drive.Call, requests []vendorsim.Request, marker, answer string) Check {
	const wanted = "an answer that holds the volume which the WinRM stub served"
	switch {
	case call.Failed:
		return fail(wanted, "%s failed: %s", winRMTool, answer).in(readAttemptsFile)
	case !slices.ContainsFunc(requests, func(r vendorsim.Request) bool { return r.Served }):
		return fail(wanted, "the stub got %d requests and served no data", len(requests)).in(winRMLog)
	case !strings.Contains(call.Text, marker):
		return fail(wanted, "the answer lacks what the stub served: %s", answer).in(readAttemptsFile)
	}
	return pass("%s returned the volume that the WinRM stub served", winRMTool).in(readAttemptsFile)
}
