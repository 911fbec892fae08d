package selftest

import "msp-verify/runner/internal/demo"

var (
	exchanged     = inPackage("client/client.go", "	status, body, err := c.exchange(ctx, request)")
	failedRequest = inPackage("client/client.go", "		return nil, errors.New(c.redact(err.Error()))")
	badStatus     = inPackage("client/client.go", "		return nil, &StatusError{Status: status, Body: body}")
)

func swallowedFaultCases() []Case {
	const success = "reported success"
	swallows := func(status string) demo.Edit {
		return badStatus.after(`if status == ` + status + ` { return json.RawMessage("[]"), nil }`)
	}
	swallowsError := func(word string) demo.Edit {
		return failedRequest.after(`if strings.Contains(err.Error(), "` + word + `") { return json.RawMessage("[]"), nil }`)
	}
	return []Case{
		checkName("401").fails("fault-401-is-success", success, swallows("401")),
		checkName("404").fails("fault-404-is-success", success, swallows("404")),
		checkName("429").fails("fault-429-kills-server", "exited 7",
			newSource("client/quit.go", "os", "func quit() { os.Exit(7) }"), badStatus.after("if status == 429 { quit() }")),
		checkName("500").fails("fault-failed-write-is-success", "tickets.create "+success, confirmedWrite.becomes(`t.vendor.Send(ctx, write); return "done", nil`)),
		checkName("cut-off").fails("fault-cut-off-is-success", success, swallowsError("unexpected EOF")),
		checkName("stall").fails("fault-stall-is-success", success, swallowsError("Timeout")),
		checkName("401").cannotJudge("fault-no-read-works", `said "tenant is not configured"`, vendorRead.after(`if true { return nil, fmt.Errorf("tenant is not configured") }`)),
		checkName("stall").skips("fault-patient-client", "still waiting", inPackage("client/client.go", "3 * time.Second").becomes("time.Minute")),
	}
}

func repeatedPostCases() []Case {
	const noRepeat checkName = "no repeat"
	retries := func(when string) demo.Edit {
		return exchanged.then("if " + when + " { status, body, err = c.exchange(ctx, request) }")
	}
	keyed := func(key string) demo.Edit {
		return outgoingKey.then(`outgoing.Header.Set("Idempotency-Key", ` + key + `)`)
	}
	return []Case{
		noRepeat.fails("fault-post-repeated", "2 times with no idempotency key (500)", retries("status == 500")),
		noRepeat.fails("fault-post-repeated-after-stall", "2 times with no idempotency key (stall)", retries("err != nil")),
		noRepeat.fails("fault-fresh-key-each-try", "differing idempotency keys", retries("status == 500"), keyed("fmt.Sprint(time.Now().UnixNano())")),
		noRepeat.passes("fault-repeats-with-one-key", "2 times with one idempotency key", retries("status == 500"), keyed(`fmt.Sprintf("%p", request.Body)`)),
		noRepeat.passes("fault-repeats-only-reads", "was sent once", retries(`status == 429 || status == 500 && request.Method == "GET"`)),
	}
}

func faultedCommandCases() []Case {
	const doctor, sync checkName = "doctor", "sync"
	refusal := inPackage("cli/doctor.go", `fmt.Sprintf("refused (HTTP %d)", reply.Status)`)
	return []Case{
		doctor.fails("fault-doctor-praises-refused-key", `credentials: "valid"`, refusal.becomes(`"valid"`)),
		doctor.passes("fault-doctor-does-not-verify", "did not call", refusal.becomes(`"present, not verified"`)),
		sync.fails("fault-sync-exits-0", "sync exited 0", inPackage("cli/sync.go", `return fmt.Errorf("sync failed: %w", err)`).becomes("return nil")),
	}
}
