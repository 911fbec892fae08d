//go:build linux

package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httputil"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/docker/docker/api/types/container"

	"msp-verify/evidence"
	"msp-verify/internal/enginetest"
	"msp-verify/runner/internal/demo"
)

// virtualEngine stands before the real engine, and answers as one in a virtual machine is documented to.
type virtualEngine struct {
	system string
	memory int64
	// shared is the one folder that can be mounted from.
	shared string
	// group, if set, is the control group that holds all its containers.
	group string

	mu                     sync.Mutex
	users                  map[string]bool
	attached, mostAttached int
}

func (v *virtualEngine) serve(t *testing.T) (host string) {
	dial, socket := enginetest.Need(t).Dialer(), filepath.Join(shortDir(t), "engine.sock")
	proxy := &httputil.ReverseProxy{
		Rewrite:        func(r *httputil.ProxyRequest) { r.Out.URL.Scheme, r.Out.URL.Host = "http", "engine" },
		Transport:      &http.Transport{DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) { return dial(ctx) }},
		ModifyResponse: v.describe,
		FlushInterval:  -1,
	}
	v.users = map[string]bool{}
	server := &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case strings.HasSuffix(r.URL.Path, "/containers/create"):
			if denied := v.create(r); denied != "" {
				w.Header().Set("Content-Type", "application/json")
				w.WriteHeader(http.StatusInternalServerError)
				fmt.Fprintf(w, `{"message": %q}`, "Mounts denied: The path "+denied+" is not shared from the host and is not known to Docker.")
				return
			}
		case strings.HasSuffix(r.URL.Path, "/attach"):
			v.attach(1)
			defer v.attach(-1)
		}
		proxy.ServeHTTP(w, r)
	})}
	listener, err := net.Listen("unix", socket)
	must(t, err)
	go server.Serve(listener) //nolint:errcheck // it ends with Close
	t.Cleanup(func() { server.Close() })
	return "unix://" + socket
}

func (v *virtualEngine) describe(response *http.Response) error {
	if !strings.HasSuffix(response.Request.URL.Path, "/info") {
		return nil
	}
	var info map[string]any // the other fields pass through
	if err := json.NewDecoder(response.Body).Decode(&info); err != nil {
		return err
	}
	info["OperatingSystem"], info["KernelVersion"], info["NCPU"], info["MemTotal"] = v.system, "6.0.0-virtual", 2, v.memory
	body, err := json.Marshal(info)
	response.Body, response.ContentLength = io.NopCloser(bytes.NewReader(body)), -1
	response.Header.Del("Content-Length")
	return err
}

func (v *virtualEngine) create(r *http.Request) (denied string) {
	body, _ := io.ReadAll(r.Body) // the engine refuses what is cut short
	r.Body = io.NopCloser(bytes.NewReader(body))
	var request container.CreateRequest
	if json.Unmarshal(body, &request) != nil {
		return ""
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	v.users[request.User] = true
	if v.group != "" {
		request.HostConfig.CgroupParent = "/" + v.group
		body, _ = json.Marshal(request) // it was just read from JSON
		r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	}
	sources := request.HostConfig.Binds
	for _, m := range request.HostConfig.Mounts {
		sources = append(sources, m.Source)
	}
	if i := slices.IndexFunc(sources, func(source string) bool { return !strings.HasPrefix(source, v.shared+"/") }); i >= 0 {
		return sources[i]
	}
	return ""
}

func (v *virtualEngine) attach(change int) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.attached += change
	v.mostAttached = max(v.mostAttached, v.attached)
}

// behind gives the workspace a home that the engine shares, and no TMPDIR.
func (w *workspace) behind(v *virtualEngine) *workspace {
	v.shared = filepath.Join(w.dir, "home")
	return w.withHome(v.shared).with("DOCKER_HOST="+v.serve(w.t), "TMPDIR=", "XDG_CACHE_HOME=")
}

func TestDockerDesktopOnLinux(t *testing.T) {
	t.Parallel()
	desktop := &virtualEngine{system: "Docker Desktop", memory: 8 << 30}
	w := newWorkspace(t).in(dockerNone).behind(desktop)
	// Only for root does this machine's engine map the caller as that one does.
	if os.Getuid() == 0 {
		run := w.runOneFeature().exits(0).verdicts("mcp-stdio=PASS")
		equal(t, "runtime", run.Runtime, "docker")
		equal(t, "users", desktop.users, map[string]bool{"0:0": true})
		equal(t, "scratch", filepath.Dir(run.Scratch), filepath.Join(desktop.shared, ".cache/msp-verify/scratch"))
	}
	w = w.with("TMPDIR=" + w.tmp)
	w.runOneFeature("--runtime", "docker").exits(2, "Mounts denied", "File sharing", "set TMPDIR to a folder in your home")
	run := w.in(nativeSandbox).runOneFeature().exits(0, "using the native runtime", "Mounts denied").verdicts("mcp-stdio=PASS")
	equal(t, "runtime", run.Runtime, "native")
}

func TestASmallEngineGetsFewBoxesAtOnce(t *testing.T) {
	t.Parallel()
	small := &virtualEngine{system: "Ubuntu 24.04", memory: 300 << 20}
	// With a cache of its own, the builds need their turns too.
	newWorkspace(t).in(dockerNone).behind(small).withOwnCache().verify("--slug", demo.Sound, "--features", "1,2,3,4,5,6,10,12").exits(0)
	// One works, two had a head start, one is leaving, and then there is the sidecar.
	if small.mostAttached > 5 {
		t.Errorf("%d containers ran at once", small.mostAttached)
	}
}

// groupWithMemory makes a control group of version 1, in which the kernel kills as it does in a full machine.
func groupWithMemory(t *testing.T, memory int) (name string) {
	t.Helper()
	dir, err := os.MkdirTemp("/sys/fs/cgroup/memory", "msp-verify-test-")
	if err != nil {
		t.Skipf("this needs root and control groups of version 1: %v", err)
	}
	name = filepath.Base(dir)
	t.Cleanup(func() {
		made, _ := filepath.Glob("/sys/fs/cgroup/*/" + name) // the engine adds it to the other controllers
		for _, dir := range made {
			_ = os.Remove(dir) // some controllers are links to others
		}
	})
	for _, file := range []string{"memory.limit_in_bytes", "memory.memsw.limit_in_bytes"} {
		if err := os.WriteFile(filepath.Join(dir, file), fmt.Append(nil, memory), 0); err != nil {
			t.Skipf("the group's memory cannot be limited: %v", err)
		}
	}
	return name
}

func TestAKillOnAFullEngineIsNotTheConnectorsFault(t *testing.T) {
	t.Parallel()
	enginetest.NeedDocker(t)
	const memory = 400 << 20
	w := newWorkspace(t).in(dockerNone).behind(&virtualEngine{system: "Ubuntu 24.04", memory: memory, group: groupWithMemory(t, memory)})
	w.addRogue("eat")
	result := w.verify("--slug", rogue, "--features", "2").exits(2).verdicts("mcp-stdio=ERROR").Features["mcp-stdio"]
	equal(t, "cause", result.Cause, evidence.CauseHarness)
	mentions(t, result.Reason, "the machine ran out of memory")
}
