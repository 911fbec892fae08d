package trace

import (
	"errors"
	"net/netip"
	"os"

	"msp-verify/internal/proc"
	"msp-verify/runner/internal/observation"
)

// Tracer traces nothing here.
type Tracer struct{}

// New says so.
func New(func(netip.AddrPort) bool) (*Tracer, error) {
	return nil, errors.New("macOS has no tracer; use --runtime docker")
}

// Follow, Guard and UnheardDatagrams are never reached, since New fails.
func (*Tracer) Follow(*proc.Spec, Watcher) (wait func(), err error) {
	return nil, errors.ErrUnsupported
}

func (*Tracer) Guard(*os.File, func(observation.Event)) (release func(), err error) {
	return nil, errors.ErrUnsupported
}

func UnheardDatagrams() float64 { return 0 }
