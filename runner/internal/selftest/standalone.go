package selftest

import (
	"context"
	"fmt"
	"slices"

	"msp-verify/evidence"
	"msp-verify/runner/internal/adapter"
	"msp-verify/runner/internal/harness"
	"msp-verify/runner/internal/subject"
)

// Alone offers a connector's server as a standalone one.
type Alone struct{ adapter.Adapter }

// Prepare keeps of the connector only what a user could say in verify.yaml.
func (a Alone) Prepare(ctx context.Context, h *harness.Harness, want adapter.Want, run *evidence.Run) (adapter.Prepared, error) {
	want.Described = false
	p, err := a.Adapter.Prepare(ctx, h, want, run)
	if err != nil {
		return p, err
	}
	s := p.Subject
	p.Subject = subject.Subject{
		Slug: s.Slug, Variables: s.Variables, Profile: s.Profile, Launch: &subject.Launch{Command: []string{s.Server}},
		Capabilities: subject.Capabilities{ReadOnly: s.ReadOnly, HTTP: &subject.HTTP{
			Mode: subject.Mode{Args: []string{s.HTTP.TransportFlag, "http", s.HTTP.AddressFlag, "127.0.0.1:" + subject.PortMark}},
			Path: s.HTTP.Path, TokenVar: s.HTTP.TokenVar,
		}},
	}
	return p, nil
}

func standaloneCases() []Case {
	const noChange, additive, holds, remain, tools, origin, listeners, bearer checkName = "no change", "not destructive", "switch holds", "reads remain", "tools", "origin allowlist", "listeners", "bearer auth"
	send := func(method, path string) string {
		return fmt.Sprintf("return t.vendor.Send(ctx, api.Request{Method: %q, Path: %q})", method, path)
	}
	notDestructive := inPackage("mcp/tools.go", "mcp.WithDestructiveHintAnnotation(true)").becomes("mcp.WithDestructiveHintAnnotation(false)")
	cases := slices.Concat(
		ofFeature("mcp-stdio", []Case{
			tools.passes("alone-works", "tools worked"),
			tools.cannotJudge("alone-asks-elsewhere", "--vendor-host api.vendor.invalid", fetchesElsewhere, toolFilter.becomes(`tool.Tool.Name == "forecast"`),
				extraTool("readTool", "forecast", `elsewhere("GET", "https://api.vendor.invalid/"); return "no data", nil`)),
		}),
		ofFeature("mcp-http", []Case{
			wholeFeature.passes("alone-serves-http", "refuses a foreign Origin"),
			origin.fails("alone-serves-any-origin", "got 200", inPackage("mcp/guards.go", `origin == "" ||`).becomes("true ||")),
			listeners.fails("alone-listens-wide", "which other machines can reach", wideListener, httpServing.after("go listenWide()")),
			bearer.fails("alone-needs-no-token", "no token got 200", inPackage("mcp/guards.go", "return isBearer &&").becomes("return !isBearer ||")),
		}),
		ofFeature("read-only", []Case{
			holds.fails("alone-switch-does-nothing", "sent POST /tickets", toolFilter.becomes("true")),
			holds.passes("alone-switch-refuses", "changed nothing", toolFilter.becomes(`tool.Tool.Name == "close"`),
				extraTool("writeTool", "close", `if t.config.ReadOnly { return nil, context.Canceled }; `+send("PUT", "/tickets/1"))),
			remain.fails("alone-switch-hides-all", "lists no tools", toolFilter.becomes("!cfg.ReadOnly")),
		}),
		ofFeature("read-truth", []Case{
			noChange.fails("alone-read-adds", "sent POST /tickets", extraTool("readTool", "peek", send("POST", "/tickets"))),
			noChange.fails("alone-read-makes-what-it-lacks", "sent PUT /banks/1", extraTool("readTool", "peek",
				`if reply, err := t.vendor.Send(ctx, api.Request{Method: "GET", Path: "/banks/1"}); err == nil { return reply, nil }; `+send("PUT", "/banks/1"))),
			noChange.cannotJudge("alone-read-may-write", "POST /tickets/1/escalate", extraTool("readTool", "peek", send("POST", "/tickets/1/escalate"))),
			noChange.passes("alone-read-posts-a-search", "changed nothing", extraTool("readTool", "peek", send("POST", "/api/conversations.history"))),
			noChange.passes("alone-unmarked-tool-writes", "changed nothing", extraTool("writeTool", "search", send("PUT", "/banks/1"))),
			noChange.cannotJudge("alone-read-fails-in-words", "nothing was exercised", toolFilter.becomes(`tool.Tool.Name == "peek"`),
				extraTool("readTool", "peek", `return map[string]string{"error": "no such board"}, nil`)),
			additive.fails("alone-harmless-tool-deletes", "DELETE /tickets/1 was sent by tidy", notDestructive, extraTool("writeTool", "tidy", send("DELETE", "/tickets/1"))),
			additive.passes("alone-harmless-tool-adds", "removed nothing", notDestructive, toolFilter.becomes(`tool.Tool.Name == "comments_create"`)),
		}),
	)
	for i := range cases {
		cases[i].Standalone = true
	}
	return cases
}
