package observation

// Requests is what the checks of requests need beside the calls, which are in the probe's plans.
type Requests struct {
	// Defaults are the texts that the subject's tools and flags declare as such.
	Defaults []string
	// HostFacts are what a program can learn of its box, by what they are.
	HostFacts map[string]string
	// Marker is the run's, which a path may hold.
	Marker string
}

// Hostile ids start with IDHead, so that a request shows where one was cut.
const IDHead = "70707"

// HostileIDs could each leave their segment of a path.
var HostileIDs = []string{IDHead + "/other", "..", IDHead + "?other=1", IDHead + "#other"}
