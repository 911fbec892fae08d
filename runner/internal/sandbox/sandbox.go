// Package sandbox is the seam between the runner and the places where an agent can run.
package sandbox

import (
	"context"
	"fmt"
	"io"
	"os"

	"msp-verify/runner/internal/build"
	"msp-verify/runner/internal/sandbox/seal"
	"msp-verify/runner/internal/wire"
)

// AgentName is the agent's file name in Layout.AgentDir.
const AgentName = "msp-verify-agent"

// Runtime makes sandboxes. It is safe for concurrent use.
type Runtime interface {
	Info() Info
	// Open starts the sidecar and prepares one box for each of the layout's folders.
	Open(ctx context.Context, layout Layout) (Sandbox, error)
}

// Info describes a runtime, for the verdict and for building.
type Info struct {
	Name, Network, ImageID string
	Guard                  seal.Guard
	Target                 build.Target
	// Note is something that the user should be told, such as a fallback.
	Note string
}

// Layout is one connector's scratch, as the host sees it.
type Layout struct {
	// ID names the run, and labels whatever is made for it.
	ID string
	// Scratch holds all the other folders.
	Scratch          string
	AgentDir, BinDir string
	// SidecarDir and each of BoxDirs is the one folder that its sandbox can write.
	SidecarDir string
	BoxDirs    []string
	// SideBySide says that boxes run at the same time, and First has those that are worth starting with the sidecar.
	SideBySide bool
	First      []int
	// Unjudged says that nothing will be searched, as after a shell.
	Unjudged bool
	Extras
}

// Resolver is the address at which box i asks for names, if it shares the sidecar's loopback. One of its own is what ties a look-up to its feature.
func (l Layout) Resolver(i int) string {
	if l.SideBySide {
		return fmt.Sprintf("127.0.53.%d", i+1)
	}
	return "127.0.0.1"
}

// Extras is what the boxes of a standalone server have beside the usual. The sidecar needs none of it.
type Extras struct {
	// Shares are in the order in which they can be mounted.
	Shares []Share
	// Image, when set, is the id of the one that the boxes start from, and Volumes are the folders that it would have the engine make.
	Image   string
	Volumes []string
}

// Share is a file or a folder of the host that a box can read. A box with no root of its own sees it only at Host.
type Share struct{ Host, Inside string }

// Sandbox is one connector's network, with the simulator's sidecar and the boxes that join it.
type Sandbox interface {
	Wiring() Wiring
	Sidecar() *Box
	// Box starts the box of Layout.BoxDirs[i], unless it is under way, and waits for it. It is safe for concurrent use.
	Box(ctx context.Context, i int) (*Box, error)
	// Close ends everything in the sandbox, and returns once it is gone.
	Close() error
}

// Wiring says how a sandbox's boxes find the simulator.
type Wiring struct {
	Seal seal.Expectation
	// SimulatorHost is empty when the boxes share the sidecar's loopback.
	SimulatorHost string
}

// Box is a running agent.
type Box struct {
	*wire.Conn
	Paths wire.Paths
	// Stdin, once closed, makes the agent exit and the box go.
	Stdin io.Closer
	// Stderr returns what the agent itself has complained of.
	Stderr func() []byte
	// PID is the host's id for the process that holds the box, if it is not in a container.
	PID int
}

// AgentPath and PrivatePaths are the layout inside a sandbox that has a root of its own.
const AgentPath = "/sandbox/agent/" + AgentName

// PrivatePaths is described at AgentPath.
var PrivatePaths = wire.Paths{Bin: "/sandbox/bin", Home: "/sandbox/home", Tmp: "/sandbox/tmp", Evidence: "/sandbox/evidence"}

// nobody is the account that stands in for a root caller.
const nobody = 65534

// User is who a confined connector runs as: the caller, unless that is root.
func User() (uid, gid int) {
	if os.Getuid() == 0 {
		return nobody, nobody
	}
	return os.Getuid(), os.Getgid()
}

// HandOver lets uid write a layout's output folders. Only root needs to, or can.
func (l Layout) HandOver(uid, gid int) error {
	if os.Getuid() != 0 {
		return nil
	}
	for _, dir := range append([]string{l.SidecarDir}, l.BoxDirs...) {
		if err := os.Chown(dir, uid, gid); err != nil {
			return err
		}
	}
	return nil
}

// ResolvConf sends every look-up to the simulator.
func ResolvConf(resolver string) []byte {
	return []byte("nameserver " + resolver + "\noptions attempts:1 timeout:1\n")
}
