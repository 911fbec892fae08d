// A notes server with no dependencies. Its answer names its language, its arguments, NOTES_MOTTO and what motto.txt holds.
package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"strings"
)

const (
	greeting = `"result":{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"notes","version":"1.0.0"}}`
	tools    = `"result":{"tools":[{"name":"list_notes","description":"List the notes.","inputSchema":{"type":"object","properties":{}},"annotations":{"readOnlyHint":true}}]}`
)

type request struct {
	ID     json.RawMessage
	Method string
	Params struct{ Name string }
}

func listNotes() (text string, failed bool) {
	get, _ := http.NewRequest(http.MethodGet, os.Getenv("NOTES_URL")+"/notes", nil)
	get.Header.Set("Authorization", "Bearer "+os.Getenv("NOTES_TOKEN"))
	reply, err := http.DefaultClient.Do(get)
	if err != nil {
		return "the vendor does not answer", true
	}
	defer reply.Body.Close()
	notes, _ := io.ReadAll(reply.Body)
	motto, _ := os.ReadFile("motto.txt")
	return fmt.Sprintf("go %s: %s%s %s", strings.Join(os.Args[1:], " "), os.Getenv("NOTES_MOTTO"), motto, notes), reply.StatusCode != http.StatusOK
}

func answer(r request) string {
	switch {
	case r.Method == "initialize":
		return greeting
	case r.Method == "ping":
		return `"result":{}`
	case r.Method == "tools/list":
		return tools
	case r.Method != "tools/call":
		return `"error":{"code":-32601,"message":"no such method"}`
	case r.Params.Name != "list_notes":
		return `"error":{"code":-32602,"message":"no such tool"}`
	}
	text, failed := listNotes()
	quoted, _ := json.Marshal(text)
	return fmt.Sprintf(`"result":{"content":[{"type":"text","text":%s}],"isError":%t}`, quoted, failed)
}

func main() {
	if os.Getenv("NOTES_TOKEN") == "" {
		log.Fatal("NOTES_TOKEN is not set")
	}
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		var r request
		if json.Unmarshal(lines.Bytes(), &r) != nil {
			fmt.Println(`{"jsonrpc":"2.0","id":null,"error":{"code":-32700,"message":"not JSON"}}`)
		} else if r.ID != nil {
			fmt.Printf(`{"jsonrpc":"2.0","id":%s,%s}`+"\n", r.ID, answer(r))
		}
	}
}
