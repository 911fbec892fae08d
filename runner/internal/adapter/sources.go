package adapter

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"

	"msp-verify/evidence"
	"msp-verify/internal/term"
	"msp-verify/runner/internal/subject"
	"msp-verify/runner/internal/subject/bundle"
	"msp-verify/runner/internal/subject/packages"
	"msp-verify/runner/internal/subject/standalone"
)

func (st *staging) unpack(context.Context) error {
	if st.Bundle == "" {
		return nil
	}
	b, err := bundle.Open(st.Bundle)
	if err != nil {
		return err
	}
	*st.run.Source = evidence.Source{Kind: evidence.FromBundle, Name: term.Head(b.Name, 200), Version: term.Head(b.Version, 100), Digest: "sha256:" + b.SHA256}
	st.run.Binaries[filepath.Base(st.Bundle)] = b.SHA256
	if err := b.Unpack(st.stage("package")); err != nil {
		return err
	}
	target := st.h.Runtime.Info().Target
	st.launch.Folder = st.share(st.stage("package"), packageInside)
	for _, m := range b.Missing() {
		at := len(st.launch.Missing)
		if m.Platform == target.OS || m.Platform == bundle.AnyPlatform {
			at = 0
		}
		st.launch.Missing = slices.Insert(st.launch.Missing, at, subject.MissingFile(m))
	}
	st.command, st.variables, err = b.Launch(target.OS, target.Arch, st.launch.Folder)
	switch {
	case err != nil && len(st.launch.Missing) > 0:
		st.launch.Unstartable = true // the missing file is a FAIL all the same
		return nil
	case err == nil && st.command[0] == "uv":
		return errors.New("uv would fetch the bundle's dependencies at its start, and a sandbox has no network; unpack it, run `uv sync` there, and verify its command")
	}
	return err
}

func (st *staging) fetch(ctx context.Context) error {
	request, isPackage, err := packages.Parse(st.command)
	if !isPackage || err != nil {
		return err
	}
	st.h.Saying(st.Slug)("fetching " + request.Name())
	dir := st.stage("fetched")
	if err := makeFolder(dir); err != nil {
		return err
	}
	fetched, err := request.Fetch(ctx, dir)
	if err != nil {
		return err
	}
	if st.Bundle == "" {
		*st.run.Source = evidence.Source{Kind: evidence.FromPackage, Name: fetched.Name, Version: fetched.Version, Digest: fetched.Digest}
	}
	st.run.Binaries[fetched.Name+" with its dependencies"], st.run.Notes = fetched.Closure, append(st.run.Notes, fetched.Notes...)
	inside := st.share(dir, "/sandbox/fetched")
	st.fetched = dir
	st.command = append([]string{path.Join(inside, fetched.Program)}, fetched.Args...)
	if fetched.Interpreter != "" {
		st.command = append([]string{fetched.Interpreter}, st.command...)
	}
	if fetched.ImportPath != "" {
		st.launch.Env["PYTHONPATH"], st.launch.Uncompiled = path.Join(inside, fetched.ImportPath), true
	}
	return nil
}

// shareFolder keeps each folder at its own path where it can, since a virtual environment holds that.
func (st *staging) shareFolder(ctx context.Context) error {
	for i, folder := range []string{st.Folder, st.Project} {
		if folder == "" {
			continue
		}
		copied, inside := st.stage(fmt.Sprint("folder-", i)), folder
		made, err := standalone.CopyFolder(ctx, folder, copied, st.omit)
		if err != nil {
			return fmt.Errorf("copy the server's folder: %w", err)
		}
		if st.Image != "" {
			inside = workInside
		}
		if inside = st.share(copied, inside); inside != folder {
			st.moved = append(st.moved, folder, inside)
		}
		name := filepath.Base(folder) + "/"
		if st.run.Binaries[name] != "" {
			name = folder + "/"
		}
		st.run.Binaries[name], st.run.Notes, st.launch.Folder = made.SHA256, append(st.run.Notes, made.Notes...), cmp.Or(st.launch.Folder, inside)
		if st.launch.Names = append(st.launch.Names, filepath.Base(folder)); st.run.Source.Kind == evidence.FromCommand {
			st.run.Source.Digest = "sha256:" + made.SHA256
		}
	}
	return nil
}
