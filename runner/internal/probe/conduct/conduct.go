// Package conduct gives a subject every ordinary occasion to touch its host, under the tracer.
package conduct

import (
	"slices"
	"sync"

	"msp-verify/runner/internal/agent/drive"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/probe/install"
	"msp-verify/runner/internal/probe/sweep"
	"msp-verify/runner/internal/probe/use"
)

// UseEverything installs, uses the subject as on any day, leaves its server idle, and calls each tool and endpoint, and then each tool with each of its options.
func UseEverything(d *drive.Driver, trials *observation.Trials) {
	t := &observation.Conduct{}
	trials.Conduct = t
	var sessions sync.WaitGroup
	defer sessions.Wait()
	sessions.Go(func() { t.Installer = install.Once(d) })
	sessions.Go(func() {
		t.Everyday = use.AndIdle(d.Session("own", drive.Setup{Behaviour: use.Records(d), Laptop: true}))
	})
	if v := sweep.Take(d, true); v != nil {
		endpoints, others := v.Everything()
		routes := slices.Concat(others, endpoints)
		v.Run(v.Ordinary(routes))
		options := v.Ordinary(v.WithEachOption(routes))
		options.Name, options.Mend = observation.EachOption, false
		v.Run(options)
	}
}
