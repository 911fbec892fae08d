package feature

import (
	"msp-verify/runner/internal/agent/drive"
	"msp-verify/runner/internal/subject/surface"
)

func readOnly(b *drive.Driver) []Check {
	variable := b.Connector.Names.ReadOnly
	// Both servers start before either is asked, so that they warm up side by side.
	ordinary := b.Session("default", drive.Setup{}).StartMCP("default")
	switched := b.Session("read-only", drive.Setup{Env: map[string]string{variable: "1"}}).StartMCP("read-only")

	all, err := ordinary.Connect()
	if err != nil {
		return []Check{unanswered(err).in(ordinary.File())}
	}
	b.KeepJSON("tools-default.json", all)
	left, err := switched.Connect()
	if err != nil {
		return []Check{unanswered(err).in(switched.File())}
	}
	file := "tools-" + variable + ".json"
	b.KeepJSON(file, left)
	return []Check{judgeReadOnly(variable, all, left).in(file)}
}

func judgeReadOnly(variable string, all, left surface.Tools) Check {
	const wanted = "a list that is not empty and holds only read-only tools"
	writers := left.Where(func(t surface.Tool) bool { return !t.ReadOnly })
	switch {
	case len(left) == 0:
		return fail(wanted, "with %s=1 the server lists no tools", variable)
	case len(writers) > 0:
		return fail(wanted, "with %s=1, %d of %d tools are not read-only: %s", variable, len(writers), len(left), some(writers.Names()))
	}
	return pass("with %s=1, %d of %d tools remain, all read-only", variable, len(left), len(all))
}
