// Package runner verifies connectors: it builds them, probes them in a sealed
// sandbox beside a simulated vendor, judges what was seen, and writes the evidence.
package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"msp-verify/evidence"
	"msp-verify/internal/features"
	"msp-verify/runner/internal/harness"
	"msp-verify/runner/internal/limit"
	"msp-verify/runner/internal/sandbox/docker"
	"msp-verify/runner/internal/subject/standalone"
)

// Options says what to verify, and where. The zero value of each field is its default.
type Options struct {
	// Repo is a folder in the checkout. Dir, in its place, is one freshly generated connector, or has a verify.yaml that names a server.
	Repo, Dir string
	// Slugs also name a standalone server, or pick those of MCPConfig.
	Slugs []string
	All   bool
	// ChangedSince, Press, Shard and Failed narrow Slugs, or else the whole fleet.
	ChangedSince, Press, Shard string
	Failed                     bool
	// One of Command, Image, Bundle and MCPConfig names a standalone server, as the verify.yaml in Dir may. An Image with a Command supplies its interpreter.
	Command                  []string
	Image, Bundle, MCPConfig string
	// Env has that server's variables, as NAME or NAME=VALUE, and VendorHosts the names as which the simulator answers it.
	Env, VendorHosts []string
	// Save writes all that to verify.yaml in the working folder.
	Save bool

	// Features holds numbers, ids or "all", and defaults to the first six, or for a standalone server to all. Deep adds 7 to 15.
	Features []string
	Deep     bool
	// Spec names a description of the vendor's API, for one connector.
	Spec string

	// Runtime is auto, docker or native. It defaults to MSP_VERIFY_RUNTIME, and then to auto.
	Runtime string
	// Network is none or internal.
	Network string
	// EgressGuard is sandbox, or proxy-env to allow an unproved guard where no seal can be had.
	EgressGuard string
	// BaseImage defaults to MSP_VERIFY_BASE_IMAGE, and then to Debian slim.
	BaseImage string

	EvidenceRoot              string
	KeepScratch, Gates, Reuse bool
	// SignKey is the PEM file of a private key that signs each run. Reuse then takes only what it has signed.
	// Key is that of a public key, whose signature Reuse demands.
	SignKey, Key string
	// Jobs is the most connectors that are driven at once. Within that, the engine's CPUs and memory decide.
	Jobs int
	// StepTimeout is the time that a command or an MCP request gets.
	StepTimeout time.Duration
	// Progress is called from one goroutine at a time.
	Progress func(Event)
}

// Event is a step of a run.
type Event struct {
	// Slug is empty for what concerns all connectors.
	Slug, Message string
	// Slow marks what a user would otherwise wait for in silence, and what they must be told.
	Slow bool
	// Run is set when a connector is finished.
	Run *evidence.Run
	// Done of Total connectors are finished.
	Done, Total int
}

// ErrUsage is in the chain of every error that a different command line would cure.
var ErrUsage = errors.New("usage")

type usageError struct{ error }

func (e usageError) Is(target error) bool { return target == ErrUsage }
func (e usageError) Unwrap() error        { return e.error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

const (
	guardSandbox  = "sandbox"
	guardProxyEnv = "proxy-env"
)

// withDefaults also rejects values that make no sense.
func (o Options) withDefaults() (Options, error) {
	o.Repo = cmp.Or(o.Repo, ".")
	o.Runtime = cmp.Or(o.Runtime, os.Getenv("MSP_VERIFY_RUNTIME"), harness.Auto)
	o.BaseImage = cmp.Or(o.BaseImage, os.Getenv("MSP_VERIFY_BASE_IMAGE"))
	o.Network, o.EgressGuard = cmp.Or(o.Network, docker.NetworkNone), cmp.Or(o.EgressGuard, guardSandbox)
	o.StepTimeout = cmp.Or(o.StepTimeout, limit.Step)
	if o.Progress == nil {
		o.Progress = func(Event) {}
	}
	switch {
	case o.Jobs < 0:
		return o, usagef("--jobs must be at least 1")
	case o.StepTimeout < time.Second || o.StepTimeout > time.Hour:
		return o, usagef("--step-timeout must be from 1s to 1h")
	case o.Key != "" && !o.Reuse:
		return o, usagef("--key says whose results --reuse may take, and needs it; to sign the run, give --sign-key")
	case o.SignKey != "" && (o.Gates || o.EgressGuard == guardProxyEnv):
		return o, usagef("--gates and --egress-guard proxy-env run code unconfined, which could read the key of --sign-key; sign elsewhere, with `msp-verify evidence sign`")
	case o.Network == docker.NetworkInternal && o.Runtime == harness.Native:
		return o, usagef("--network internal needs --runtime docker")
	case o.standalone() && (o.All || o.Gates || o.ChangedSince != "" || o.Press != "" || o.Shard != ""):
		return o, usagef("a standalone server takes none of --all, --gates, --changed-since, --press and --shard")
	case o.Save && (o.Dir != "" || !o.standalone()):
		return o, usagef("--save needs a command, --image, --bundle or --mcp-config, and no --dir")
	case o.Image != "" && o.Runtime == harness.Native:
		return o, usagef("--image needs --runtime docker")
	case o.standalone():
	case len(o.Env)+len(o.VendorHosts) > 0:
		return o, usagef("--env and --vendor-host are for a standalone server: give its command after --, or --image, --bundle or --mcp-config")
	case o.Dir != "" && (len(o.Slugs) > 0 || o.All || o.Gates || o.ChangedSince != "" || o.Press != "" || o.Shard != ""):
		return o, usagef("--dir verifies one folder, and takes none of --slug, --all, --gates, --changed-since, --press and --shard")
	}
	return o, cmp.Or(
		oneOf("--runtime", o.Runtime, harness.Auto, harness.Docker, harness.Native),
		oneOf("--network", o.Network, docker.NetworkNone, docker.NetworkInternal),
		oneOf("--egress-guard", o.EgressGuard, guardSandbox, guardProxyEnv),
	)
}

func (o Options) request() standalone.Request {
	return standalone.Request{Dir: o.Dir, Names: o.Slugs, Command: o.Command, Image: o.Image, Bundle: o.Bundle, MCPConfig: o.MCPConfig, Env: o.Env, VendorHosts: o.VendorHosts}
}

// standalone reports whether the subject is a server that no generator made.
func (o Options) standalone() bool {
	return o.request().Starts() || o.Dir != "" && standalone.InDir(o.Dir)
}

// open opens the harness that the options ask for.
func (o Options) open(ctx context.Context, say func(slug, message string)) (*harness.Harness, error) {
	return harness.Open(ctx, harness.Config{
		Runtime: o.Runtime, Network: o.Network, BaseImage: o.BaseImage, AllowUnsealed: o.EgressGuard == guardProxyEnv, Say: say,
	})
}

func oneOf(flag, value string, allowed ...string) error {
	if !slices.Contains(allowed, value) {
		return usagef("%s is %q; use one of %s", flag, value, strings.Join(allowed, ", "))
	}
	return nil
}

// features lists the features asked for, by number.
func (o Options) features() ([]evidence.Feature, error) {
	if o.standalone() && len(o.Features) == 0 {
		o.Features = []string{features.All}
	}
	chosen, err := features.Choose(o.Features, o.Deep)
	if err != nil {
		return nil, usageError{err}
	}
	return chosen, nil
}
