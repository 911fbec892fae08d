package selftest

import "msp-verify/runner/internal/demo"

func onSyncHelp(code string) demo.Edit {
	return newSource("cli/help.go", "os slices", `func init() { if slices.Equal(os.Args[1:], []string{"sync", "--help"}) { `+code+` } }`)
}

func storeCases() []Case {
	const doctor checkName = "doctor"
	return []Case{
		doctor.fails("doctor-names-no-store", "names no store", doctorReport.after("report.Paths = config.Paths{}")),
		doctor.cannotJudge("store-outside-home", "outside the home", doctorReport.after(`report.Paths.Data.Dir = "/var/lib/desk"`)),
		doctor.passes("doctor-names-store-file", "names the store",
			doctorReport.after("report.Paths, report.LocalData = config.Paths{}, localdata.StorePath(cfg.Paths)")),
	}
}

func purgeCommandCases() []Case {
	const purge checkName = "purge"
	deletion := inPackage("cli/purge.go", "			if yes {")
	removal := inPackage("cli/purge.go", "report.Errors = removeFiles(targets)")
	return []Case{
		purge.fails("purge-absent", "--help` exited 2", inPackage("cli/root.go", "	root.AddCommand(newLocalData(cfg))").becomes("")),
		purge.fails("purge-preview-fails", "the preview exited 1", deletion.after(`if !yes { return errors.New("give --yes") }`)),
		purge.fails("purge-preview-deletes", "without --yes it deleted", deletion.becomes("if true {")),
		purge.fails("purge-preview-empties", "deleted or emptied", deletion.after("for _, file := range targets { _ = os.Truncate(file.Path, 0) }")),
		purge.fails("purge-preview-is-vague", "does not name", deletion.after("report.Targets = nil")),
		purge.fails("purge-ends-in-error", "with --yes it exited 1", removal.then(`report.Errors = []string{"oops"}`)),
		purge.fails("purge-deletes-nothing", "with --yes it left", removal.becomes("")),
	}
}

func syncSwitchCases() []Case {
	const sync checkName = "sync"
	guard := inPackage("cli/sync.go", "	if cfg.NoLocalData {")
	refusal := inPackage("cli/sync.go", `return fmt.Errorf("sync stores vendor data, which %s=1 forbids", cfg.NoLocalDataVar)`)
	return []Case{
		sync.fails("sync-ignores-switch", "sync exited 0", guard.becomes("if false {")),
		sync.fails("sync-complains-and-hangs", "was still running", refusal.after("fmt.Println(cfg.NoLocalDataVar); hang()"),
			newSource("cli/hang.go", "time", "func hang() { time.Sleep(time.Hour) }")),
		sync.fails("sync-fetches-then-refuses", "sync sent GET /tickets", refusal.after("_, _ = fetchRows(context.Background(), client.New(cfg))")),
		sync.fails("sync-leaves-it-to-child", "sync sent GET /tickets", refusal.after("detach()"),
			detachedChild("cli", "context demo-pp-cli/internal/client demo-pp-cli/internal/cliutil demo-pp-cli/internal/config",
				"_, _ = fetchRows(context.Background(), "+childsVendor+")")),
		sync.fails("sync-makes-empty-store", "data.db", refusal.after("_ = localdata.SaveStore(cfg.Paths, nil)")),
		sync.fails("sync-refuses-vaguely", "without naming the variable", refusal.becomes(`return fmt.Errorf("not allowed")`)),
		sync.fails("sync-help-panics", "crashed", onSyncHelp(`panic("no help")`), inPackage("cli/root.go", "	root.AddCommand(newAgentContext())").becomes("")),
		sync.fails("sync-help-exits-three", "exited 3", onSyncHelp("os.Exit(3)")),
		sync.skips("sync-absent", "no sync command", inPackage("cli/root.go", "	root.AddCommand(newSync(cfg))").becomes("")),
	}
}
