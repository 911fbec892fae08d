package selftest

import (
	"slices"

	"msp-verify/runner/internal/demo"
)

func surfaceCases() []Case {
	return slices.Concat(
		ofFeature("secrets", shownSecretCases(), storedSecretCases(), downgradeCases()),
		ofFeature("egress", egressCases()),
		ofFeature("protocol", protocolCases(), revisionCases(), pagedListCases(), offerCases(), outputCases()),
		ofFeature("http-hardening", tokenlessCases(), tokenGuardCases()),
		ofFeature("install-tamper", tamperCases(), installedTruthCases()),
		ofFeature("data-at-rest", realPurgeCases(), switchedOffCases()),
	)
}

// beside has other features run too.
func (c Case) beside(features ...string) Case {
	c.Beside = features
	return c
}

// Places where a defect can add code, which must compile beside the names there.
var (
	inDoctor       = inPackage("cli/doctor.go", "			report := describeSettings(cfg)")
	inSync         = inPackage("cli/sync.go", "			noteInJournal(cmd, cfg)")
	inServerStart  = inPackage("mcp/server.go", "	mcpServer := newServer(config.Load(names), version)")
	inToolRead     = inPackage("mcp/calls.go", "	return t.vendor.Send(ctx, read)")
	inWritePreview = inPackage("mcp/calls.go", "		return write.Preview(), nil")
)

// fileWriter gives a package put(), which writes a file below the home.
func fileWriter(pkg string) demo.Edit {
	return newSource(pkg+"/put.go", "os path/filepath", `
func put(below, text string, mode os.FileMode) {
	path := filepath.Join(os.Getenv("HOME"), below)
	_ = os.MkdirAll(filepath.Dir(path), 0o700)
	_ = os.WriteFile(path, []byte(text), mode)
	_ = os.Chmod(path, mode)
}`)
}
