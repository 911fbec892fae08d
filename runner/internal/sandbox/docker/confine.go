package docker

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/mount"

	"msp-verify/runner/internal/limit"
	"msp-verify/runner/internal/sandbox"
)

// config is the same for the sidecar and every box.
func (c *containers) config() container.Config {
	uid, gid := c.runtime.user()
	return container.Config{
		Image: c.runtime.image.ID, Entrypoint: []string{sandbox.AgentPath},
		User: fmt.Sprintf("%d:%d", uid, gid), WorkingDir: "/", Labels: c.labels(),
		OpenStdin: true, StdinOnce: true, AttachStdin: true, AttachStdout: true, AttachStderr: true,
	}
}

// hostConfig confines a container, which can write only outDir on the host.
func (c *containers) hostConfig(outDir, networkMode string) container.HostConfig {
	paths, engine := sandbox.PrivatePaths, c.runtime.engine
	uid, gid := c.runtime.user()
	tmpfs := func(size int) string {
		if engine.Podman { // it rejects the other options, and U names the container's user
			return fmt.Sprintf("rw,exec,nosuid,nodev,notmpcopyup,U,mode=0700,size=%d", size)
		}
		return fmt.Sprintf("rw,exec,nosuid,nodev,mode=0700,uid=%d,gid=%d,size=%d,nr_inodes=%d", uid, gid, size, limit.Files)
	}
	host := container.HostConfig{
		NetworkMode: container.NetworkMode(networkMode),
		AutoRemove:  true, ReadonlyRootfs: true,
		// Under the engine's init, a child could write to our stdout through /proc/1/fd.
		Init:        new(false),
		CapDrop:     []string{"ALL"},
		SecurityOpt: []string{"no-new-privileges"},
		LogConfig:   container.LogConfig{Type: "none"},
		IpcMode:     container.IPCModeNone,
		Tmpfs:       map[string]string{paths.Home: tmpfs(limit.Home), paths.Tmp: tmpfs(limit.Tmp)},
		Mounts: []mount.Mount{
			bind(c.layout.AgentDir, path.Dir(sandbox.AgentPath), true),
			bind(c.layout.BinDir, paths.Bin, true),
			bind(outDir, paths.Evidence, false),
		},
	}
	if !host.NetworkMode.IsContainer() {
		// The simulator's DNS server needs port 53, and has no capability.
		host.Sysctls = map[string]string{"net.ipv4.ip_unprivileged_port_start": "0"}
	}
	if c.wiring.SimulatorHost != "" {
		// The engine's own resolver would otherwise forward look-ups out of the network.
		host.DNS = []string{c.wiring.SimulatorHost}
	}
	if engine.MemoryLimit {
		host.Memory, host.MemorySwap = limit.HardMemory, limit.HardMemory
	}
	if engine.PidsLimit {
		host.PidsLimit = new(int64(limit.HardTasks))
	}
	if engine.SELinux {
		// Relabelling would change the cached binaries, which are hard links.
		host.SecurityOpt = append(host.SecurityOpt, "label=disable")
	}
	if engine.UsernsRemap {
		host.UsernsMode = "host" // or the mounts would belong to nobody inside
	}
	return host
}

func bind(source, target string, readOnly bool) mount.Mount {
	return mount.Mount{Type: mount.TypeBind, Source: source, Target: target, ReadOnly: readOnly}
}

// addResolver sends the look-ups of box i to the simulator.
func (c *containers) addResolver(i int, host *container.HostConfig) error {
	files := map[string][]byte{"resolv.conf": sandbox.ResolvConf(cmp.Or(c.wiring.SimulatorHost, c.layout.Resolver(i)))}
	if c.runtime.engine.Podman {
		// It would copy the host's, and a name in that is never looked up.
		files["hosts"] = []byte("127.0.0.1 localhost\n::1 localhost\n")
	}
	for name, content := range files {
		file := filepath.Join(c.layout.Scratch, fmt.Sprintf("%s-%d", name, i))
		if err := cmp.Or(os.WriteFile(file, content, 0o644), os.Chmod(file, 0o644)); err != nil {
			return err
		}
		host.Mounts = append(host.Mounts, bind(file, "/etc/"+name, true))
	}
	return nil
}

// closeOtherFolders leaves a box no place to write that is not searched for secrets.
func (c *containers) closeOtherFolders(host *container.HostConfig) {
	var writable []string
	if c.runtime.engine.Podman {
		writable = append(writable, "/run", "/tmp", "/var/tmp")
	}
	// With a /dev of ours the engine mounts no /dev/pts, which a shell needs.
	if uid, _ := c.runtime.user(); uid == 0 && !c.layout.Unjudged {
		writable = append(writable, "/dev")
	}
	for _, folder := range writable {
		if host.Tmpfs[folder] == "" && !slices.ContainsFunc(host.Mounts, func(m mount.Mount) bool { return m.Target == folder }) {
			host.Tmpfs[folder] = "ro,dev"
		}
	}
}

// addExtras lets nothing of another image run or take room but what the agent starts.
func (c *containers) addExtras(config *container.Config, host *container.HostConfig) {
	if c.layout.Image != "" {
		config.Image, config.Healthcheck = c.layout.Image, &container.HealthConfig{Test: []string{"NONE"}}
		config.Env = []string{"GODEBUG=", "GOMAXPROCS=", "GOMEMLIMIT=", "GOGC="} // the image's are for its server
	}
	for _, volume := range c.layout.Volumes {
		host.Tmpfs[volume] = host.Tmpfs[sandbox.PrivatePaths.Tmp]
	}
	for _, share := range c.layout.Shares {
		host.Mounts = append(host.Mounts, mount.Mount{
			Type: mount.TypeBind, Source: share.Host, Target: share.Inside, ReadOnly: true,
			BindOptions: &mount.BindOptions{NonRecursive: true}, // a mount below it would stay writable
		})
	}
}

// spareCommas rewrites the mounts that Podman would split at a comma in their path.
func (c *containers) spareCommas(host *container.HostConfig) {
	host.Mounts = slices.DeleteFunc(host.Mounts, func(m mount.Mount) bool {
		if !c.runtime.engine.Podman || !strings.Contains(m.Source+m.Target, ",") {
			return false
		}
		host.Binds = append(host.Binds, m.Source+":"+m.Target+map[bool]string{true: ":ro,bind", false: ":rw,bind"}[m.ReadOnly])
		return true
	})
}
