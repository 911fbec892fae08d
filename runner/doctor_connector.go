package runner

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"msp-verify/runner/internal/adapter"
	"msp-verify/runner/internal/build"
	"msp-verify/runner/internal/subject/checkout"
	"msp-verify/runner/internal/verify"
)

// connectors shows all that is seen of a named connector, and for a whole fleet only the troubles.
func (d *diagnoses) connectors(ctx context.Context, builder *build.Builder, targets []verify.Target, named bool) {
	sound := 0
	for _, t := range targets {
		var own diagnoses
		if c, err := t.Adapter.(adapter.Connector)(); err != nil {
			own.fail("connector", err.Error(), "mend what the message names")
		} else {
			own.connector(ctx, builder, c)
		}
		if !slices.ContainsFunc(own, func(line Diagnosis) bool { return line.Status == "fail" }) {
			sound++
		}
		for _, line := range own {
			if len(targets) > 1 || !named {
				line.Message = t.Slug + ": " + line.Message
			}
			if named || line.Status == "fail" {
				*d = append(*d, line)
			}
		}
	}
	if !named {
		d.ok("connectors", "%d of %d have a sound shape, an installer if they ship, and a Go that is new enough; --slug shows one in full", sound, len(targets))
	}
}

func (d *diagnoses) connector(ctx context.Context, builder *build.Builder, c *checkout.Connector) {
	d.ok("connector", "version %s, press %s; %s from %s and %s from %s", c.Version, c.PressVersion, c.CLI, c.CLIPackage, c.MCP, c.MCPPackage)
	d.wiring(c)
	if have, need, err := builder.CheckGo(ctx, c.ModuleDir); err != nil {
		d.fail("go", err.Error(), "install the Go that the connector's go.mod asks for")
	} else {
		d.ok("go", "%s; go.mod asks for %s", have, need)
	}
	n := c.Names
	d.ok("switches", "%s (%s), %s (%s), %s (%s)", n.ReadOnly, n.ReadOnlyFrom, n.HTTPToken, n.HTTPTokenFrom, n.NoLocalData, n.NoLocalDataFrom)
	d.installer(c)
}

func (d *diagnoses) wiring(c *checkout.Connector) {
	if err := c.CheckAddress(); err != nil {
		d.fail("wiring", err.Error(), "mend what the message names")
	}
	if misnamed := c.Misnamed(); misnamed != "" {
		d.warn("names", misnamed, "make the server look for "+c.CLI)
	}
}

func (d *diagnoses) installer(c *checkout.Connector) {
	text, err := c.InstallScript()
	path, script := c.Installer, string(text)
	switch {
	case err != nil:
		d.fail("installer", err.Error(), "mend what the message names")
	case path == "":
		d.ok("installer", "a freshly generated connector has none")
	case text == nil:
		d.fail("installer", fmt.Sprintf("%s: %v", path, os.ErrNotExist), "add it; every connector's is the same but for the names. A generated folder needs none until the registry lists it")
	case strings.Contains(script, "\r\n") || strings.HasPrefix(script, "\uFEFF"):
		d.fail("installer", path+" has Windows line ends or a byte order mark, which bash cannot run", "save it as UTF-8 with LF line ends")
	case !strings.Contains(script, checkout.ReleaseAPIVar):
		d.fail("installer", path+" ignores "+checkout.ReleaseAPIVar+", so it cannot be aimed at the simulated release server", "regenerate it from the current template")
	default:
		d.ok("installer", "%s", path)
	}
}
