package selftest

func inInstallScript(text string) spot { return spot{"install.sh", text} }

func tamperCases() []Case {
	const changed, short, checksum checkName = "changed binary", "short download", "bad checksum file"
	const unsealed, previous checkName = "unsealed release", "previous binaries"
	verify := inInstallScript(`    verify "$binary-$target"`)
	comparison := inInstallScript(`  [[ $actual == "$published" ]] || die "$asset does not match its checksum"`)
	sealCheck := inInstallScript(`| is_sealed || die`)
	return []Case{
		changed.fails("checks-only-the-cli", "-mcp and exited 0", verify.becomes(`[[ $binary == *-mcp ]] || `+verify.text)),
		changed.fails("refusal-looks-fine", "exited 0 as if", comparison.becomes(`[[ $actual == "$published" ]] || exit 0`)),
		short.fails("mismatch-only-warns", "served short-download", comparison.becomes(`[[ $actual == "$published" ]] || echo "Warning: mismatch"`)),
		checksum.fails("checksum-is-optional", "served bad-checksum-file", inInstallScript(`|| die "$asset.sha256 is not one checksum"`).becomes("|| return 0")),
		unsealed.fails("only-says-sealed", "served unsealed-release", sealCheck.becomes(">/dev/null || die")),
		unsealed.fails("greps-for-the-seal", "served nested-seal", sealCheck.becomes(`| grep '"immutable": true' || die`)),
		previous.fails("removes-before-checking", "missing or not executable", verify.after(`rm -f "$destination/$binary"`)),
		previous.fails("upgrades-only-half", "is now the sound release's", verify.then(`install_now "$binary" "$binary-$target"`),
			inInstallScript("roll_back() {").after(`install_now() { cat "$stage/$2" >"$destination/$1"; }`)),
		wholeFeature.cannotJudge("refuses-every-release", "prove nothing", comparison.becomes(`die "$asset is refused"`)),
	}
}

func installedTruthCases() []Case {
	const version, doctor checkName = "version", "doctor"
	prints := inPackage("cli/root.go", `"{{.Name}} {{.Version}}\n"`)
	probe := inPackage("cli/doctor.go", "report.API, report.Credentials = probeVendor(cmd.Context(), cfg)")
	return []Case{
		version.fails("prints-a-longer-version", "11.0.0", prints.becomes(`"{{.Name}} 1{{.Version}}\n"`)),
		version.passes("version-has-a-prefix", "1.0.0", prints.becomes(`"{{.Name}} v{{.Version}} (linux)\n"`)),
		doctor.fails("doctor-denies-the-answer", "though the vendor answered", probe.then(`report.API = "unreachable: timeout"`)),
		doctor.fails("doctor-never-gets-through", "though the vendor answered", probe.after(`cfg.BaseURL = "nowhere"`)),
	}
}

func realPurgeCases() []Case {
	const help, purge, settings, folders checkName = "sync --help", "purge", "settings", "folders"
	removal := inPackage("cli/purge.go", "report.Errors = removeFiles(targets)")
	return []Case{
		help.fails("sync-help-is-broken", "exited 3", onSyncHelp("os.Exit(3)")),
		help.skips("has-nothing-to-sync", "no sync command", inPackage("cli/root.go", "	root.AddCommand(newSync(cfg))").becomes("")),
		purge.fails("purge-spares-the-cache", "/http/", inPackage("cli/purge.go", `"only", localdata.Kinds`).becomes(`"only", []string{localdata.Store}`)),
		purge.fails("purge-spares-a-backup", "backup.gz", inPackage("localdata/store.go", "	return replaceFile(StorePath(paths), lines.Bytes())").after(
			`_ = replaceFile(filepath.Join(paths.Data.Dir, "backup.gz"), packed(lines.Bytes()))`), newSource("localdata/pack.go", "bytes compress/gzip", `
func packed(data []byte) []byte {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write(data)
	_ = w.Close()
	return out.Bytes()
}`)),
		purge.passes("sync-wants-an-envelope", "sync and reads", pageRecords.after("if reply[0] == '[' { return nil, nil }")),
		settings.fails("purge-takes-the-config", "config.json", removal.then("_ = os.Remove(cfg.File)")),
		settings.fails("purge-takes-credentials", "credentials.toml", removal.then(`_ = os.Remove(cfg.Paths.Data.Dir + "/credentials.toml")`)),
		settings.passes("purge-clears-its-folder", "kept", removal.then("_ = os.RemoveAll(cfg.Paths.Data.Dir)")),
		folders.fails("writes-a-dot-folder", "-cli/last-sync", fileWriter("cli"), inSync.then(`put(".helpdesk-cli/last-sync", "now", 0o600)`)),
		folders.fails("preview-writes-a-dot-file", "~/.drafts", fileWriter("mcp"), inWritePreview.after(`put(".drafts", "one", 0o600)`)).beside("write-gating"),
		folders.passes("config-under-another-name", "named folders",
			doctorReport.after(`report.ConfigPath, report.Paths.Config.Dir = cfg.Paths.Config.Dir+"/../desk-pp-cli/config.toml", ""`)),
		purge.cannotJudge("sync-stores-nothing", "nothing to purge", inPackage("cli/sync.go", "localdata.SaveStore(cfg.Paths, rows)").becomes("localdata.SaveStore(cfg.Paths, nil)"),
			inPackage("localdata/cache.go", ` && !cfg.NoLocalData`).becomes(" && false")),
	}
}

func switchedOffCases() []Case {
	const switched checkName = "no local data"
	return []Case{
		switched.cannotJudge("cli-does-nothing", "lists no read command", cliStart.after("if true { return 0 }")),
		switched.fails("caches-under-the-switch", "/http/", inPackage("localdata/cache.go", ` && !cfg.NoLocalData`).becomes("")),
		switched.fails("fills-the-existing-store", "data.db",
			inPackage("cli/sync.go", "	if cfg.NoLocalData {").becomes("	if files, _ := localdata.Files(cfg.Paths, localdata.Store); cfg.NoLocalData && len(files) == 0 {")),
		switched.fails("tool-keeps-its-answer", "last-answer", fileWriter("mcp"), inToolRead.becomes(`reply, err := t.vendor.Send(ctx, read)
			if t.config.NoLocalData { put(".cache/helpdesk-cli/last-answer", string(reply), 0o600) }
			return reply, err`)),
	}
}
