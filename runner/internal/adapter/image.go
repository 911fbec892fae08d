package adapter

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"msp-verify/internal/term"
	"msp-verify/runner/internal/sandbox/docker"
)

// useImage takes the image's settings, and with no command also its entry point.
func (st *staging) useImage(ctx context.Context) error {
	if st.h.Engine == nil {
		return fmt.Errorf("the image %s needs a container engine; start Docker, and use --runtime docker", st.Image)
	}
	image, err := docker.Inspect(ctx, st.h.Engine, st.Image)
	if err != nil {
		return err
	}
	st.Prepared.Image, st.Volumes, st.run.Binaries[st.Image] = image.ID, image.Volumes, strings.TrimPrefix(image.ID, "sha256:")
	if len(image.Volumes) > 0 {
		st.run.Notes = append(st.run.Notes, "each VOLUME of the image starts empty: "+term.Some(image.Volumes, 5))
	}
	for _, entry := range image.Env {
		if name, value, _ := strings.Cut(entry, "="); name == "PATH" {
			st.launch.Path = filepath.SplitList(value)
		} else if _, set := st.launch.Env[name]; !set {
			st.launch.Env[name] = value
		}
	}
	if len(st.command) > 0 {
		return nil
	}
	st.run.Source.Digest = image.ID
	if st.Entrypoint != "" {
		image.Entrypoint, image.Cmd = []string{st.Entrypoint}, nil
	}
	if len(st.Args) == 0 {
		st.Args = image.Cmd
	}
	if st.command = image.Entrypoint; len(st.command) == 0 && len(st.Args) > 0 {
		st.command, st.Args = st.Args[:1], st.Args[1:]
	}
	if len(st.command) == 0 {
		return fmt.Errorf("the image %s has no entry point and no command; give one as `args` in verify.yaml", st.Image)
	}
	if st.launch.Folder = cmp.Or(image.WorkingDir, "/"); st.launch.Folder != "/" {
		st.launch.Own = []string{st.launch.Folder}
	}
	return nil
}
