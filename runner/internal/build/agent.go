package build

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"msp-verify/runner/internal/agent/self"
)

var agentProgram = Program{Name: self.Name, Package: "./cmd/msp-verify-agent", LDFlags: "-s -w"}

// Agent returns the in-sandbox agent: this program itself, else the one that was released beside it,
// else one built from this program's own sources. Only the last needs Go.
func (b *Builder) Agent(ctx context.Context, sources fs.FS, target Target, progress func(string)) (Binary, error) {
	content := sha256.New()
	err := eachSource(sources, func(name string, data []byte) error {
		fmt.Fprintf(content, "%q %d\n", name, len(data))
		_, err := content.Write(data)
		return err
	})
	if err != nil {
		return Binary{}, fmt.Errorf("read the agent's sources: %w", err)
	}
	if b.installed.isAgentFor(target) {
		return b.adopt(b.installed.own, keyOf(content.Sum(nil), target, stampOf(b.installed.own)))
	}
	path, sum, unusable := b.installed.releasedAgent(target)
	if path != "" {
		return b.adopt(path, keyOf(sum))
	}
	progress = serialized(progress)
	if unusable != nil {
		progress(unusable.Error())
	}
	binary, err := b.buildAgent(ctx, sources, content.Sum(nil), target, progress)
	if errors.Is(err, exec.ErrNotFound) {
		err = errors.Join(unusable, fmt.Errorf("there is no agent for %[1]s/%[2]s, and no Go to build one; "+
			"keep %[3]s-%[1]s-%[2]s from this version's release archive beside the program, or install Go from https://go.dev/dl/ and put it on PATH%[4]s",
			target.OS, target.Arch, self.Name, staticCure(target)))
	}
	return binary, err
}

func staticCure(target Target) string {
	if target.OS != "linux" || !target.isHost() {
		return ""
	}
	return ". A static msp-verify needs neither: take a released one, or build it with CGO_ENABLED=0"
}

// buildAgent keys the agent by its sources and the target alone, so a hit needs no go command.
func (b *Builder) buildAgent(ctx context.Context, sources fs.FS, content []byte, target Target, progress func(string)) (Binary, error) {
	settings := targetSettings(target, noVCS)
	j := &job{Program: agentProgram, key: keyOf(content, settings, agentProgram.Package, agentProgram.LDFlags)}
	if b.reuse(j, "") {
		return j.binary, nil
	}
	tools, err := b.tools(ctx)
	if err != nil {
		return Binary{}, err
	}
	dir, err := b.cache.scratch()
	if err != nil {
		return Binary{}, err
	}
	defer os.RemoveAll(dir)
	err = eachSource(sources, func(name string, data []byte) error {
		path := filepath.Join(dir, name)
		return errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, data, 0o644))
	})
	if err != nil {
		return Binary{}, cacheError(err)
	}
	goSum, _ := fs.ReadFile(sources, "go.sum") // the build says so if it is needed
	err = b.schedule(ctx, batch{
		target: target, tools: tools, settings: settings, dir: dir, dependencies: keyOf(goSum),
		progress: progress, unchanged: func(context.Context) bool { return true },
	}, []*job{j})
	if fault, ok := errors.AsType[*ConnectorError](err); ok {
		// No connector is to blame for these sources.
		err = errors.New(fault.Error())
	}
	return j.binary, err
}

// eachSource visits, in order, every file but tests and hidden folders. Files other than Go's may be embedded ones.
func eachSource(sources fs.FS, visit func(name string, data []byte) error) error {
	return fs.WalkDir(sources, ".", func(name string, d fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case d.IsDir() && name != "." && (d.Name() == "testdata" || strings.HasPrefix(d.Name(), ".")):
			return fs.SkipDir
		case d.IsDir() || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		data, err := fs.ReadFile(sources, name)
		if err != nil {
			return err
		}
		return visit(name, data)
	})
}
