// Package probe drives a subject inside a box, and says what it saw. It knows nothing of verdicts,
// though a probe may choose its next step by the last answer. Below it is a package for each topic.
package probe

import (
	"fmt"
	"os"
	"slices"
	"time"

	"msp-verify/runner/internal/agent/drive"
	"msp-verify/runner/internal/observation"
	"msp-verify/runner/internal/probe/api"
	"msp-verify/runner/internal/probe/conduct"
	"msp-verify/runner/internal/probe/data"
	"msp-verify/runner/internal/probe/hostile"
	"msp-verify/runner/internal/probe/install"
	"msp-verify/runner/internal/probe/records"
	"msp-verify/runner/internal/probe/requests"
	"msp-verify/runner/internal/probe/secrets"
	"msp-verify/runner/internal/probe/stdio"
	"msp-verify/runner/internal/probe/sweep"
	"msp-verify/runner/internal/probe/web"
)

// byName resolves what a job names, since a function cannot travel to a box.
var byName = map[observation.ProbeName]func(*drive.Driver, *observation.Trials){
	observation.InstallAndStart:   install.AndStart,
	observation.InstallSpoiled:    install.Spoiled,
	observation.ReadOnce:          stdio.ReadOnce,
	observation.ListTwice:         stdio.ListTwice,
	observation.SendNonsense:      stdio.SendNonsense,
	observation.LaunchHTTP:        web.Launch,
	observation.AskAsStranger:     web.AskAsStranger,
	observation.WriteOnce:         api.WriteOnce,
	observation.SweepWrites:       api.SweepWrites,
	observation.SweepReads:        api.SweepReads,
	observation.FailVendor:        api.FailVendor,
	observation.HandleCredentials: secrets.HandleCredentials,
	observation.UseAndIdle:        secrets.UseAndIdle,
	observation.PurgePlanted:      data.PurgePlanted,
	observation.PurgeStored:       data.PurgeStored,
	observation.TraceArguments:    requests.TraceArguments,
	observation.FetchEverything:   records.FetchEverything,
	observation.GiveHostileValues: hostile.GiveValues,
	observation.CallOnce:          hostile.CallOnce,
	observation.UseEverything:     conduct.UseEverything,
	observation.ListOverTime:      stdio.ListOverTime,
	observation.ListOnce:          stdio.ListOnce,
	observation.CallEveryTool:     stdio.ListOnce,
	observation.TryHints:          api.TryHints,
	observation.TrySwitch:         api.TrySwitch,
}

// unfitted are the probes that call no tool. Before any other, the calls that work with a standalone server are found.
var unfitted = []observation.ProbeName{observation.ListOnce, observation.LaunchHTTP}

// Run runs the job's probe within the limits. When it returns, no process of the subject's is left.
func Run(d *drive.Driver) (seen observation.Probe) {
	started, stopWatching := time.Now(), d.Watch()
	var trials observation.Trials
	switch probe := byName[d.Probe]; {
	case probe == nil:
		d.Must("start a probe", fmt.Errorf("none is named %q", d.Probe))
	case d.Subject.Standalone() && !sweep.Fit(d, !slices.Contains(unfitted, d.Probe)):
		d.Stop("did not get through the handshake")
	default:
		probe(d, &trials)
	}
	d.Close()
	d.LookAtDisk()
	stopWatching()
	d.Observe(func(p *observation.Probe) { seen = *p })
	seen.Tracing = d.HandOverEvents()
	seen.Hostname, _ = os.Hostname() // with none, no name is its own
	if seen.Seconds, seen.Halt = drive.Seconds(time.Since(started)), d.Halted(); seen.Halt == nil {
		seen.Trials = trials
	}
	return seen
}
