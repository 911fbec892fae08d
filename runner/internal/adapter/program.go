package adapter

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"msp-verify/internal/progname"
	"msp-verify/runner/internal/sandbox"
	"msp-verify/runner/internal/sandbox/docker"
	"msp-verify/runner/internal/subject/interpreter"
	"msp-verify/runner/internal/subject/standalone"
)

// findProgram takes the interpreter from the image, or else from the host.
func (st *staging) findProgram(ctx context.Context) error {
	switch {
	case st.launch.Unstartable:
		return nil
	case st.Image != "":
		return st.useImage(ctx)
	case len(st.command) == 0:
		return errors.New("no command starts the server")
	}
	program := st.command[0]
	if filepath.Dir(program) != "." || strings.HasPrefix(program, "./") {
		if !filepath.IsAbs(program) {
			program = filepath.Join(cmp.Or(st.Folder, st.launch.Folder), program)
		}
		// What was unpacked or fetched is known only by its path in a box.
		if i := slices.IndexFunc(st.Shares, func(s sandbox.Share) bool { return standalone.Within(program, s.Inside) }); i >= 0 && (st.Folder == "" || !standalone.Within(program, st.Folder)) {
			program, st.moved = st.Shares[i].Host+strings.TrimPrefix(program, st.Shares[i].Inside), append(st.moved, st.Shares[i].Host, st.Shares[i].Inside)
		}
	}
	found, err := interpreter.Find(ctx, program, cmp.Or(st.fetched, st.Folder, st.stage("package")))
	if err != nil {
		return err
	}
	if !st.Outside || st.Bundle != "" {
		if err := standalone.CheckProgram(program, found.Argv, []string{st.Folder, st.stage("")}); err != nil {
			return err
		}
	}
	st.command = append(found.Argv, st.command[1:]...)
	if err := st.identify(found); err != nil {
		return err
	}
	if len(found.Argv) > 1 || !progname.Interpreter(program) {
		st.launch.Names = append(st.launch.Names, strings.TrimSuffix(filepath.Base(program), filepath.Ext(program)))
	}
	return st.shareHost(ctx, found)
}

func (st *staging) shareHost(ctx context.Context, found interpreter.Program) error {
	shown := func(path string) bool {
		return slices.ContainsFunc(st.Shares, func(s sandbox.Share) bool {
			return standalone.Within(path, s.Inside) || standalone.Within(path, s.Host)
		}) || st.Folder != "" && standalone.Within(path, st.Folder)
	}
	if st.h.Engine != nil && (st.h.Engine.Virtual || runtime.GOARCH != st.h.Engine.Arch) {
		if !shown(found.Argv[0]) {
			return fmt.Errorf("this machine's %s cannot run on the engine's machine; name an image that has one with --image, or use --runtime native", filepath.Base(found.Argv[0]))
		}
		return nil
	}
	var installation []string
	for _, path := range found.Shares {
		if shown(path) {
			continue
		}
		host, err := st.readable(ctx, path)
		if err != nil {
			return err
		}
		st.Shares, installation = append(st.Shares, sandbox.Share{Host: host, Inside: path}), append(installation, path)
	}
	if len(installation) > 0 {
		st.run.Binaries[filepath.Base(found.Argv[0])+"'s installation"] = fingerprint(installation)
	}
	maps.DeleteFunc(found.Links, func(link, _ string) bool { return shown(link) })
	if err := st.link(found.Links); err != nil {
		return err
	}
	for _, folder := range found.Path {
		st.launch.Path = append(st.launch.Path, strings.NewReplacer(st.moved...).Replace(folder))
	}
	if st.h.Engine == nil {
		return nil
	}
	system, err := docker.HostSystem(ctx, st.h.Engine)
	st.Shares, st.Prepared.Image = append(system.Shares, st.Shares...), system.Image
	return err
}

// readable copies what only root may read, since root's sandbox has another user.
func (st *staging) readable(ctx context.Context, path string) (string, error) {
	uid, _ := sandbox.User()
	if info, err := os.Stat(path); err != nil || uid == os.Getuid() || info.Mode()&0o004 != 0 || !st.h.Runtime.Info().Guard.Private() {
		return path, err
	}
	copied := st.stage(fmt.Sprint("installation-", len(st.Shares)))
	_, err := standalone.CopyFolder(ctx, path, copied, nil)
	return copied, err
}
