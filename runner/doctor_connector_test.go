package runner

import (
	"strings"
	"testing"

	"msp-verify/runner/internal/subject"
	"msp-verify/runner/internal/subject/checkout"
)

func TestDoctorNamesTheVariableThatIsWanted(t *testing.T) {
	c := &checkout.Connector{}
	c.Names.Prefix, c.CLI, c.CLIPathVar = "ACME", "acme-cli", "ACME_CLI_PATH"
	want := func(status, word string) {
		t.Helper()
		var d diagnoses
		if d.wiring(c); len(d) != 1 || d[0].Status != status || !strings.Contains(d[0].Message, word) {
			t.Errorf("got %+v, want one %s that names %s", d, status, word)
		}
	}
	want("fail", "ACME_BASE_URL")

	c.Variables, c.SoughtCLI = []subject.Variable{{Name: "ACME_URL", Kind: subject.VendorURL}}, "acme-pp-cli"
	want("warn", "ACME_CLI_PATH")
}
