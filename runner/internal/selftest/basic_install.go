package selftest

import "msp-verify/runner/internal/demo"

func installerCases() []Case {
	script := func(text string) spot { return spot{"install.sh", text} }
	chmod, move := script(`chmod 755 "$stage/$asset"`), script(`mv "$stage/$asset" "$destination/$binary"`)
	return []Case{
		wholeFeature.fails("installer-gives-up", "install.sh exited 1", script(`  ensure_sealed "$tag"`).then("die 'no luck'")),
		wholeFeature.fails("installer-omits-server", "-mcp is missing", move.becomes(`[[ $binary == *-mcp ]] || `+move.text)),
		wholeFeature.fails("installer-alters-binary", "differs from the build", chmod.then(`echo >>"$stage/$asset"`)),
		wholeFeature.fails("installer-forgets-mode", "is not executable", chmod.becomes("")),
		wholeFeature.cannotJudge("installer-asks-nobody", "never asked the release server", demo.Edit{File: "install.sh", New: "echo '(sealed)'\n"}),
		checkName("install.sh").fails("installer-ignores-seal", "did not report an immutable release", script(`  ensure_sealed "$tag"`).becomes("")),
	}
}

var (
	cliStart     = inPackage("cli/root.go", "	root := newRoot(config.Load(names))")
	serverStart  = inPackage("mcp/server.go", "	listener := addHTTPFlags(flags)")
	doctorReport = inPackage("cli/doctor.go", "return printJSON(cmd, report)")
)

func firstUseCases() []Case {
	const version, help, doctor checkName = "--version", "mcp --help", "doctor"
	return []Case{
		version.fails("version-fails", "exited 3", cliStart.after(`if args[0] == "--version" { return 3 }`)),
		version.passes("version-is-stale", "exited 0", inPackage("cli/root.go", "           version,").becomes(`"0.0.1",`)),
		help.fails("server-help-fails", "exited 2", serverStart.after(`flags.Usage = func() { os.Exit(2) }`)),
		doctor.fails("doctor-exits-one", "doctor --json exited 1",
			doctorReport.becomes(`return errors.Join(printJSON(cmd, report), errors.New("unwell"))`)),
		doctor.fails("doctor-prints-prose", "no JSON object", doctorReport.becomes(`_, err = fmt.Println("All is well:", report.API); return err`)),
		doctor.fails("doctor-prints-list", "no JSON object", doctorReport.becomes(`return printJSON(cmd, []health{report})`)),
	}
}
