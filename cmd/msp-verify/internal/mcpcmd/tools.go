package mcpcmd

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

func tools() []tool {
	return []tool{
		define("verify_run", "Verify connectors", builds, call.run,
			"Build msp-skills connectors and drive them in sealed sandboxes against a simulated vendor. Give slugs, all, changedSince or failed. "+
				"exitCode is 0 when every feature passed or was skipped, 1 for a FAIL, and 2 when something could not be judged. "+
				"With taskId, the run is recorded as witnessed evidence for the tree as it is. It can take minutes, and reports progress."),
		define("verify_report", "Read the newest results", reads, call.report,
			"Sum up the newest result of each feature of each connector, with the reasons for all that is no PASS. It runs nothing."),
		define("verify_doctor", "Check the set-up", repeatable(builds), call.doctor,
			"Check Go, the connectors, the engine and image, the seal and the project's task set-up, and name each fix. "+
				"It changes nothing in the checkout, but may build the sandbox image. Call it after an ERROR."),
		define("verify_check_run", "Run the check chain", runsProjectCode, call.checkRun,
			"Run the project's own checks, unconfined, and each connector that the change touches, and write a receipt for the exact tree. "+
				"Any later edit voids it, and NOTHING_DETECTED confirms nothing. With taskId, the chain is recorded as witnessed evidence."),
		define("verify_contract_show", "Show a contract", reads, call.contractShow,
			"Show a task's scope, budgets and acceptance criteria with their ids."),
		define("verify_contract_amend", "Amend a contract's scope", appends, call.contractAmend,
			"Add globs to the files that a task may change, or remove some. It writes the contract's next version, and uses one of its few amendments."),
		define("verify_policy_check", "Show the rules for a task", reads, call.policyCheck,
			"Show the risk class of a task's committed change, and the witness level and rules that follow from it."),
		define("verify_evidence_record", "Record a claim", appends, call.evidenceRecord,
			"Record a command that you ran, with its exitCode, or else a note. It counts as your claim about the tree as it is. "+
				"For witnessed evidence, pass taskId to verify_run or verify_check_run, or use `msp-verify evidence run`."),
		define("verify_verdict_request", "Judge a task", runsProjectCode, call.verdictRequest,
			"Judge a task's committed change by the evidence on this tree, store the verdict and move the task. "+
				"It first runs the project's checks, unconfined, unless this tree has a receipt; a failing chain is FAIL. "+
				"PASS may ship. On FAIL, apply each reason's fix. On HUMAN or BLOCK, show the user the reasons and stop. Each FAIL or HUMAN uses one of the task's retries."),
		define("verify_verdict_show", "Show a verdict", reads, call.verdictShow,
			"Show a task's newest stored verdict, or the one with an id, with its sign-offs. It may be for an earlier tree."),
	}
}

// What a tool does to its surroundings. A build may fetch Go modules and a base image.
var (
	reads           = repeatable(mcp.ToolAnnotation{ReadOnlyHint: new(true), DestructiveHint: new(false), OpenWorldHint: new(false)})
	appends         = writes(false, false)
	builds          = writes(false, true)
	runsProjectCode = writes(true, true)
)

func writes(destructive, openWorld bool) mcp.ToolAnnotation {
	return mcp.ToolAnnotation{ReadOnlyHint: new(false), DestructiveHint: &destructive, IdempotentHint: new(false), OpenWorldHint: &openWorld}
}

func repeatable(hints mcp.ToolAnnotation) mcp.ToolAnnotation {
	hints.IdempotentHint = new(true)
	return hints
}

type tool struct {
	mcp.Tool
	arguments reflect.Type
	// handle is given arguments that fit the schema.
	handle func(call, []byte) (any, error)
}

// call is one use of a tool.
type call struct {
	*host
	*progress
	ctx context.Context
}

// define makes a tool whose arguments are the fields of A.
func define[A any](name, title string, hints mcp.ToolAnnotation, handle func(call, A) (any, error), description string) tool {
	hints.Title = title
	return tool{mcp.Tool{Name: name, Description: description, Annotations: hints}, reflect.TypeFor[A](), func(c call, raw []byte) (any, error) {
		var args A
		if err := json.Unmarshal(raw, &args); err != nil {
			return nil, badArgument("", "%v", err)
		}
		return handle(c, args)
	}}
}

func (t tool) offer(h *host) (server.ServerTool, error) {
	schema, err := newSchema(t.arguments)
	if err != nil {
		return server.ServerTool{}, fmt.Errorf("the schema of %s: %w", t.Name, err)
	}
	t.RawInputSchema = schema.text
	answer := func(ctx context.Context, request mcp.CallToolRequest) (any, error) {
		raw, err := schema.check(request.Params.Arguments)
		if err != nil {
			return nil, err
		}
		return t.handle(call{h, newProgress(ctx, h.stdout, request), ctx}, raw)
	}
	return server.ServerTool{Tool: t.Tool, Handler: func(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		value, failure := answer(ctx, request)
		if failure != nil {
			value = explain(t.Name, failure)
		}
		text, err := fit(value)
		if err != nil {
			return nil, err
		}
		result := mcp.NewToolResultText(text)
		result.IsError = failure != nil
		return result, nil
	}}, nil
}
