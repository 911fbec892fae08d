package docker

import (
	"archive/tar"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"sync"
	"testing/fstest"

	"github.com/containerd/errdefs"
	"github.com/docker/docker/api/types/image"

	"msp-verify/internal/term"
	"msp-verify/runner/internal/engine"
	"msp-verify/runner/internal/limit"
	"msp-verify/runner/internal/sandbox"
)

// Image is one that the engine holds, and how it says that it is started.
type Image struct {
	ID                   string
	Entrypoint, Cmd, Env []string
	WorkingDir, User     string
	Volumes              []string
}

// Inspect pulls nothing: what is verified is what the user has.
func Inspect(ctx context.Context, e *engine.Engine, name string) (Image, error) {
	found, err := e.Client.ImageInspect(ctx, name)
	switch {
	case errdefs.IsNotFound(err):
		return Image{}, fmt.Errorf("the engine has no image %s; fetch it with `%s`", name, term.Command("docker", "pull", name))
	case err != nil:
		return Image{}, fmt.Errorf("look up image %s: %w", name, err)
	case found.Os != "linux":
		return Image{}, fmt.Errorf("image %s is for %s, and a sandbox is Linux", name, found.Os)
	case found.Config == nil:
		return Image{ID: found.ID}, nil
	}
	c := found.Config
	return Image{found.ID, c.Entrypoint, c.Cmd, c.Env, c.WorkingDir, c.User, slices.Sorted(maps.Keys(c.Volumes))}, nil
}

// HostSystem gives the boxes this Linux machine's system folders, as the native runtime does, over an image that has none.
func HostSystem(ctx context.Context, e *engine.Engine) (extras sandbox.Extras, err error) {
	for _, path := range limit.System {
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			extras.Shares = append(extras.Shares, sandbox.Share{Host: resolved, Inside: path})
		}
	}
	extras.Image, err = bareImage(ctx, e)
	return extras, err
}

// bareTag changes with the image's content.
const bareTag = "msp-verify-sandbox:bare-1"

var importing sync.Mutex

func bareImage(ctx context.Context, e *engine.Engine) (id string, err error) {
	importing.Lock()
	defer importing.Unlock()
	if found, err := e.Client.ImageInspect(ctx, bareTag); !errdefs.IsNotFound(err) {
		return found.ID, err
	}
	var root bytes.Buffer
	archive := tar.NewWriter(&root)
	err = archive.AddFS(fstest.MapFS{
		"tmp":               {Mode: fs.ModeDir | 0o755},
		"etc":               {Mode: fs.ModeDir | 0o755},
		"etc/passwd":        {Mode: 0o644, Data: []byte("root:x:0:0::/sandbox/home:/bin/bash\nnobody:x:65534:65534::/sandbox/home:/bin/bash\n")},
		"etc/group":         {Mode: 0o644, Data: []byte("root:x:0:\nnogroup:x:65534:\n")},
		"etc/nsswitch.conf": {Mode: 0o644, Data: []byte("passwd: files\ngroup: files\nhosts: files dns\n")},
	})
	if err = cmp.Or(err, archive.Close()); err != nil {
		return "", err
	}
	progress, err := e.Client.ImageImport(ctx, image.ImportSource{Source: &root, SourceName: "-"}, bareTag, image.ImportOptions{Platform: "linux/" + e.Arch})
	if err != nil {
		return "", fmt.Errorf("make an empty image: %w", err)
	}
	defer progress.Close()
	_, _ = io.Copy(io.Discard, progress) // the look-up says whether it worked
	found, err := e.Client.ImageInspect(ctx, bareTag)
	return found.ID, err
}
