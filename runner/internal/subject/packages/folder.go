package packages

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"msp-verify/internal/proc"
)

type limits struct {
	time  time.Duration
	bytes int64
	files int
}

var standardLimits = limits{time: 10 * time.Minute, bytes: 2 << 30, files: 200_000}

// folder is where an installer works.
type folder struct {
	dir  string
	most limits
}

func openFolder(dir string, most limits) (folder, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return folder{}, err
	}
	if dir, err = filepath.EvalSymlinks(dir); err != nil {
		return folder{}, err
	}
	if entries, err := os.ReadDir(dir); err != nil || len(entries) > 0 {
		return folder{}, fmt.Errorf("%s is not an empty folder", dir)
	}
	f := folder{dir, most}
	return f, os.Mkdir(f.scratch(), 0o700)
}

// scratch has the installer's temporary files, so that they count and none is left behind.
func (f folder) scratch() string { return filepath.Join(f.dir, ".scratch") }

// run ends the installer when the folder outgrows its limits.
func (f folder) run(ctx context.Context, env []string, argv ...string) (proc.Result, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	env = append(append(os.Environ(), "TMPDIR="+f.scratch(), "PWD="+f.dir), env...)
	p, err := proc.Start(ctx, proc.Spec{Argv: argv, Dir: f.dir, Env: env, OutputLimit: 256 << 10})
	if err != nil {
		if ctx.Err() != nil {
			return proc.Result{}, context.Cause(ctx)
		}
		return proc.Result{}, fmt.Errorf("%w; install %s, which fetches the package", err, argv[0])
	}
	for done := false; !done; {
		done = p.Exited(time.Second)
		if err := f.checkSize(); err != nil {
			cancel(err)
		}
	}
	p.Kill()
	return p.Wait(), context.Cause(ctx)
}

func (f folder) checkSize() error {
	var bytes int64
	var files int
	return filepath.WalkDir(f.dir, func(_ string, entry fs.DirEntry, _ error) error {
		// Files come and go while the installer works.
		if entry != nil {
			if info, err := entry.Info(); err == nil {
				bytes, files = bytes+info.Size(), files+1
			}
		}
		if bytes > f.most.bytes || files > f.most.files {
			return fmt.Errorf("it is larger than %d MiB or %d files; %s", f.most.bytes>>20, f.most.files, installYourself)
		}
		return nil
	})
}

// publish lets any user read the folder, and makes sure that no link leaves it.
func (f folder) publish() error {
	root, err := os.OpenRoot(f.dir)
	if err != nil {
		return err
	}
	defer root.Close()
	return fs.WalkDir(root.FS(), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		switch {
		case err != nil:
			return err
		case info.Mode()&fs.ModeSymlink != 0:
			if _, err := root.Stat(path); err != nil && !os.IsNotExist(err) {
				return fmt.Errorf("its link %q does not stay in its folder; %s", path, installYourself)
			}
			return nil
		case info.IsDir() || info.Mode()&0o111 != 0:
			return root.Chmod(path, 0o755)
		}
		return root.Chmod(path, 0o644)
	})
}
