package build

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"msp-verify/internal/testtime"
)

const newerGo = "1.999.1"

// newerGoScript stands for that release. It builds with the installed Go, and marks the program.
func newerGoScript(t *testing.T) string {
	installed, err := exec.LookPath("go")
	must(t, err)
	root, _ := lay(t, tinyModule("a"))
	return fmt.Sprintf(`#!/bin/sh
[ "$1" != env ] || exec echo go%s
unset GOROOT GOTOOLCHAIN_INTERNAL_SWITCH_VERSION
shift
GOTOOLCHAIN=local exec %q build -modfile %q -tags newer "$@"
`, newerGo, installed, filepath.Join(root, "app/go.mod"))
}

func newerGoOnPath(t *testing.T) {
	dir := t.TempDir()
	files{"go" + newerGo: newerGoScript(t)}.write(t, dir)
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
	t.Setenv("GOPROXY", "off")
}

func newerGoInProxy(t *testing.T) {
	version := fmt.Sprintf("v0.0.1-go%s.%s-%s", newerGo, runtime.GOOS, runtime.GOARCH)
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	for name, content := range (files{"bin/go": newerGoScript(t), "bin/gofmt": "", "pkg/tool/none": "", "lib/none": ""}) {
		file, err := w.Create("golang.org/toolchain@" + version + "/" + name)
		must(t, err)
		_, err = file.Write([]byte(content))
		must(t, err)
	}
	must(t, w.Close())
	proxy := t.TempDir()
	files{"golang.org/toolchain/@v/" + version + ".zip": archive.String()}.write(t, proxy)
	t.Setenv("GOPROXY", "file://"+proxy)
	t.Setenv("GOSUMDB", "off")
	t.Setenv("GOMODCACHE", t.TempDir())
	t.Setenv("GOFLAGS", "-modcacherw")
}

func moduleAsking(lines string) files {
	return files{
		"app/go.mod":           "module app\n\n" + lines + "\n",
		"app/cmd/app/main.go":  "//go:build !newer\n\n" + mainSaying("installed"),
		"app/cmd/app/newer.go": "//go:build newer\n\n" + mainSaying("newer"),
	}
}

func TestGoSwitchesToTheToolchainThatIsAskedFor(t *testing.T) {
	testtime.Slow(t)
	for source, serve := range map[string]func(*testing.T){"PATH": newerGoOnPath, "proxy": newerGoInProxy} {
		for name, test := range map[string]struct{ goMod, setting string }{
			"go line":        {"go " + newerGo, "auto"},
			"toolchain line": {"go 1.22\n\ntoolchain go" + newerGo, "auto"},
			"setting":        {"go 1.22", "go" + newerGo},
		} {
			t.Run(source+" "+name, func(t *testing.T) {
				serve(t)
				t.Setenv("GOTOOLCHAIN", test.setting)
				_, p := lay(t, moduleAsking(test.goMod))
				cacheDir := t.TempDir()
				if have, _, err := newBuilder(t, cacheDir).CheckGo(t.Context(), p.ModuleDir); err != nil || have != newerGo {
					t.Errorf("got Go %q, %v; want %s", have, err, newerGo)
				}
				for _, wantCached := range []bool{false, true} {
					binary := buildOne(t, newBuilder(t, cacheDir), p)
					if got := output(t, binary); got != "newer" || binary.Cached != wantCached {
						t.Errorf("got %q, cached %t; want newer, cached %t", got, binary.Cached, wantCached)
					}
				}

				t.Setenv("GOTOOLCHAIN", "local")
				binaries, err := newBuilder(t, cacheDir).Build(t.Context(), here, nil, p)
				if strings.HasPrefix(test.goMod, "go "+newerGo) {
					wantError(t, err, cureNewerGo)
				} else if must(t, err); output(t, binaries[0]) != "installed" {
					t.Error("the other toolchain's binary was served")
				}
			})
		}
	}
}

func TestAToolchainThatCannotBeFetchedIsNoConnectorsFault(t *testing.T) {
	t.Setenv("GOTOOLCHAIN", "auto")
	for _, proxy := range []string{"off", "file://" + t.TempDir()} {
		t.Setenv("GOPROXY", proxy)
		_, p := lay(t, moduleAsking("go "+newerGo))
		b := newBuilder(t, t.TempDir())
		_, buildErr := b.Build(t.Context(), here, nil, p)
		_, _, checkErr := b.CheckGo(t.Context(), p.ModuleDir)
		for _, err := range []error{buildErr, checkErr} {
			wantError(t, err, newerGo, "could not be fetched", "go env GOPROXY")
			if _, blamed := errors.AsType[*ConnectorError](err); blamed {
				t.Errorf("GOPROXY=%s: it is blamed on the connector", proxy)
			}
		}
	}
}
