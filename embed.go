// Package mspverify holds the files that an installed msp-verify needs from its
// own source tree. It sits at the root because go:embed cannot reach upward.
package mspverify

import "embed"

// AgentSources is what the in-sandbox agent is built from, on any host and for any engine.
//
//go:embed go.mod go.sum cmd/msp-verify-agent evidence/*.go vendorsim runner/agent
//go:embed internal/apispec/*.go internal/atomicfile internal/cause internal/digest internal/hostname internal/payload internal/pick internal/proc internal/redact internal/tempdir internal/term internal/textfile
//go:embed runner/internal/agent runner/internal/limit runner/internal/observation runner/internal/probe runner/internal/scratch runner/internal/wire
//go:embed runner/internal/sandbox/native/confine runner/internal/sandbox/seal runner/internal/sandbox/seccomp
//go:embed runner/internal/subject/*.go runner/internal/subject/guess runner/internal/subject/press runner/internal/subject/surface
var AgentSources embed.FS

// Dockerfile describes the sandbox image.
//
//go:embed Dockerfile.sandbox
var Dockerfile []byte
