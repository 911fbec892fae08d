package confine

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"msp-verify/runner/internal/limit"
)

const (
	hostname = "sandbox"
	inert    = unix.MS_NOSUID | unix.MS_NODEV | unix.MS_NOEXEC
)

var devices = []string{"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty"}

var deviceLinks = map[string]string{
	"/dev/fd": "/proc/self/fd", "/dev/ptmx": "pts/ptmx",
	"/dev/stdin": "fd/0", "/dev/stdout": "fd/1", "/dev/stderr": "fd/2",
}

// enterRoot builds the box's root and leaves the host's behind.
func (p Plan) enterRoot() error {
	if err := unix.Mount("tmpfs", string(p.Root), "tmpfs", inert, "mode=0755,size=1m"); err != nil {
		return step("mount the root", err)
	}
	if err := os.Chdir(string(p.Root)); err != nil {
		return err
	}
	for _, part := range []func() error{p.layOut, p.writeEtc, borrowSystem, p.hide, p.mountShares, p.mountReadOnly, p.mountWritable} {
		if err := part(); err != nil {
			return err
		}
	}
	// This stacks the old root on the new one, and so needs no folder to park it in.
	if err := unix.PivotRoot(".", "."); err != nil {
		return step("change the root", err)
	}
	if err := unix.Unmount(".", unix.MNT_DETACH); err != nil {
		return step("let go of the host's root", err)
	}
	return os.Chdir("/")
}

// staged is where a path of the box is while the new root is only the working folder.
func staged(inside string) string { return "." + inside }

func (p Plan) layOut() error {
	var errs []error
	for _, dir := range []string{"/usr", "/etc", "/dev/pts", "/proc", "/tmp", p.Agent.Inside, p.Bin.Inside, p.Evidence.Inside, p.Home, p.Tmp} {
		errs = append(errs, os.MkdirAll(staged(dir), 0o755))
	}
	for name, target := range deviceLinks {
		errs = append(errs, os.Symlink(target, staged(name)))
	}
	return errors.Join(errs...)
}

func (p Plan) writeEtc() error {
	var errs []error
	for name, content := range map[string]string{
		"passwd":        fmt.Sprintf("sandbox:x:%d:%d::%s:/bin/bash\n", p.UID, p.GID, p.Home),
		"group":         fmt.Sprintf("sandbox:x:%d:\n", p.GID),
		"hosts":         "127.0.0.1 localhost " + hostname + "\n::1 localhost\n",
		"nsswitch.conf": "passwd: files\ngroup: files\nhosts: files dns\n",
		"resolv.conf":   string(p.ResolvConf),
	} {
		errs = append(errs, os.WriteFile(staged("/etc/"+name), []byte(content), 0o644))
	}
	return errors.Join(errs...)
}

func borrowSystem() error {
	for _, path := range slices.Concat(limit.System, devices) {
		if err := borrow(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

func borrow(path string) error {
	info, err := os.Lstat(path)
	switch {
	case err != nil:
		return err
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := os.Readlink(path)
		if err != nil {
			return err
		}
		return os.Symlink(target, staged(path))
	case info.IsDir():
		err = os.Mkdir(staged(path), 0o755)
	default:
		err = os.WriteFile(staged(path), nil, 0o644)
	}
	if err != nil {
		return err
	}
	return Share{HostPath(path), path}.bind()
}

func (s Share) bind() error {
	return step("mount "+string(s.Host), unix.Mount(string(s.Host), staged(s.Inside), "", unix.MS_BIND|unix.MS_REC, ""))
}

// hide covers a home such as /usr/share/tomcat.
func (p Plan) hide() error {
	for _, hidden := range p.Hidden {
		path := filepath.Clean(string(hidden))
		if !slices.ContainsFunc(limit.System, func(dir string) bool { return strings.HasPrefix(path, dir+"/") }) {
			continue
		}
		// It is absent when an earlier one covers it.
		if err := unix.Mount("tmpfs", staged(path), "tmpfs", inert, "mode=0755"); err != nil && !errors.Is(err, unix.ENOENT) {
			return step("hide "+path, err)
		}
	}
	return nil
}

func (p Plan) mountShares() error {
	for _, share := range p.Shares {
		info, err := os.Stat(string(share.Host))
		if err != nil {
			return err
		}
		place := staged(share.Inside)
		if info.IsDir() {
			err = os.MkdirAll(place, 0o755)
		} else if _, absent := os.Stat(place); absent != nil {
			err = cmp.Or(os.MkdirAll(filepath.Dir(place), 0o755), os.WriteFile(place, nil, 0o644))
		}
		if err != nil {
			return err
		}
		if err := share.bind(); err != nil {
			return err
		}
	}
	return nil
}

// mountReadOnly ends by freezing everything that is mounted so far.
func (p Plan) mountReadOnly() error {
	if err := errors.Join(p.Agent.bind(), p.Bin.bind()); err != nil {
		return err
	}
	if err := unix.Mount("proc", staged("/proc"), "proc", inert, ""); err != nil {
		return step("mount /proc", err)
	}
	return restrict("/", unix.MOUNT_ATTR_RDONLY|unix.MOUNT_ATTR_NOSUID)
}

func (p Plan) mountWritable() error {
	if err := unix.Mount("devpts", staged("/dev/pts"), "devpts", unix.MS_NOSUID|unix.MS_NOEXEC, "newinstance,ptmxmode=0666,mode=0600,max=64"); err != nil {
		return step("mount /dev/pts", err)
	}
	for dir, size := range map[string]int{p.Home: limit.Home, p.Tmp: limit.Tmp} {
		options := fmt.Sprintf("mode=0700,uid=%d,gid=%d,size=%d,nr_inodes=%d", p.UID, p.GID, size, limit.Files)
		if err := unix.Mount("tmpfs", staged(dir), "tmpfs", unix.MS_NOSUID|unix.MS_NODEV, options); err != nil {
			return step("mount "+dir, err)
		}
	}
	if err := p.Evidence.bind(); err != nil {
		return err
	}
	return restrict(p.Evidence.Inside, unix.MOUNT_ATTR_NOSUID|unix.MOUNT_ATTR_NODEV)
}

// restrict reaches the mounts below a path too, which a remount would miss.
func restrict(inside string, attributes uint64) error {
	return step("restrict "+inside, unix.MountSetattr(unix.AT_FDCWD, staged(inside), unix.AT_RECURSIVE, &unix.MountAttr{Attr_set: attributes}))
}
