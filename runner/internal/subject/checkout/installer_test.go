package checkout

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"testing"

	"msp-verify/internal/gittest"
	"msp-verify/internal/testtime"
	"msp-verify/runner/internal/demo"
	"msp-verify/vendorsim"
)

// install runs c's installer over earlier binaries, and returns what each of the two files then holds.
func install(t *testing.T, c *Connector, tamper vendorsim.Tamper, asset int) (installed [2]string, output []byte, err error) {
	files := gittest.At(t, t.TempDir())
	release := vendorsim.Release{Owner: c.Owner, Repo: c.Repo, Slug: c.Slug, Version: c.Version, Tamper: tamper, TamperAsset: asset}
	for _, name := range []string{c.CLI, c.MCP} {
		files.Write(name, "new\n", "bin/"+name, "old\n")
		release.Assets = append(release.Assets, vendorsim.Asset{
			Name: name + "-" + runtime.GOOS + "-" + runtime.GOARCH, Path: files.Path(name), SHA256: fmt.Sprintf("%x", sha256.Sum256([]byte("new\n"))),
		})
	}
	world, err := vendorsim.Start(vendorsim.Config{})
	must(t, err)
	defer world.Close()
	ports, err := world.Open(vendorsim.SessionSpec{Release: &release})
	must(t, err)

	script := exec.CommandContext(t.Context(), "bash", c.Installer)
	script.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + files.Dir, "INSTALL_DIR=" + files.Path("bin"),
		fmt.Sprint("MSP_SKILLS_API_BASE=http://127.0.0.1:", ports.Release),
	}
	output, err = script.CombinedOutput()
	return [2]string{files.Read("bin/" + c.CLI), files.Read("bin/" + c.MCP)}, output, err
}

func checkInstaller(t *testing.T, c *Connector) {
	if got, output, err := install(t, c, "", 0); err != nil || got != [2]string{"new\n", "new\n"} {
		t.Fatalf("a sound release: installed %q: %v\n%s", got, err, output)
	}
	for _, tamper := range []vendorsim.Tamper{
		vendorsim.TamperChanged, vendorsim.TamperShort, vendorsim.TamperChecksum, vendorsim.TamperUnsealed, vendorsim.TamperSealAmbiguous,
	} {
		for asset := range 2 {
			got, output, err := install(t, c, tamper, asset)
			if t.Logf("%s of asset %d:\n%s", tamper, asset, output); err == nil || got != [2]string{"old\n", "old\n"} {
				t.Errorf("installed %q: %v", got, err)
			}
		}
	}
}

func TestTheDemosInstallerTakesASoundReleaseAndNoOther(t *testing.T) {
	testtime.Slow(t)
	root := t.TempDir()
	// This slug is one that a fixed list of decoy tags might hold.
	must(t, demo.Add(root, "acronis"))
	checkInstaller(t, tree{gittest.At(t, root), t}.connector("acronis"))
}
