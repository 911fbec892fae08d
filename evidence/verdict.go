// Package evidence defines what a connector run leaves behind: the run folder,
// its verdict, the records in it, and the manifest of their hashes.
package evidence

import "time"

// FormatVersion is the version of a run folder. Folders that the Python harness wrote have none, and read as 0.
const FormatVersion = 1

// Verdict is the judgement of a feature or of one of its checks.
type Verdict string

// Pass and Fail speak of the connector, Skip of a surface that does not exist,
// and Error means that it could not be judged.
const (
	Pass  Verdict = "PASS"
	Fail  Verdict = "FAIL"
	Skip  Verdict = "SKIP"
	Error Verdict = "ERROR"
)

// Who kept a feature from being judged.
const (
	CauseHarness   = "harness"
	CauseConnector = "connector"
)

// Outcome is a verdict with its grounds.
type Outcome struct {
	Verdict Verdict `json:"verdict"`
	// Reason says what was seen.
	Reason string `json:"reason"`
	// Wanted says, for a FAIL, what should have been seen.
	Wanted string `json:"wanted,omitempty"`
	// File shows it, and is relative to the run folder.
	File string `json:"file,omitempty"`
	// Cause is CauseHarness or CauseConnector for an ERROR.
	Cause string `json:"cause,omitempty"`
	// Coverage is nil for what does not range over many things.
	Coverage *Coverage `json:"coverage,omitempty"`
}

// FeatureResult is the outcome of one feature.
type FeatureResult struct {
	Outcome
	Checks map[string]Outcome `json:"checks,omitempty"`
	// Findings make up a FAIL. A run that predates them has a FAIL and none.
	Findings []Finding `json:"findings,omitempty"`
	// Held maps each endpoint, tool or command to the sub-checks that exercised it and found no fault.
	Held map[string][]string `json:"held,omitempty"`
	// Repeat is the command that runs the feature again.
	Repeat  string  `json:"repeat,omitempty"`
	Seconds float64 `json:"seconds,omitempty"`
}

// Run is verdict.json.
type Run struct {
	FormatVersion    int    `json:"format_version"`
	Slug             string `json:"slug"`
	ConnectorVersion string `json:"connector_version"`
	PressVersion     string `json:"press_version"`
	// Head is 12 hex digits, followed by " (dirty)" when the tree differed from it.
	Head            string                   `json:"head"`
	Host            string                   `json:"host"`
	RunDir          string                   `json:"run_dir"`
	StartedAt       time.Time                `json:"started_at"`
	FinishedAt      time.Time                `json:"finished_at"`
	HarnessProblems []string                 `json:"harness_problems"`
	Features        map[string]FeatureResult `json:"features"`

	FeaturesRequested []int         `json:"features_requested"`
	Scratch           string        `json:"scratch"`
	ScratchRemoved    bool          `json:"scratch_removed"`
	EnvNames          EnvNames      `json:"env_names"`
	FakeVendor        string        `json:"fake_vendor"`
	EgressGuard       EgressGuard   `json:"egress_guard"`
	VendorRequests    int           `json:"vendor_requests"`
	EgressAttempts    []EgressEntry `json:"egress_attempts"`
	Isolation         Isolation     `json:"isolation"`
	Notes             []string      `json:"notes"`
	Gates             *Gates        `json:"gates"`

	// Commit is all the digits of Head. It is empty outside git, and in a run that predates it.
	Commit string `json:"commit,omitempty"`

	// Surface names the tools, endpoints and commands that the run saw the connector offer, sorted.
	Surface []string `json:"surface,omitempty"`
	// Declarations are what verify.yaml settled in the connector's favour or against it, a line each.
	Declarations []string `json:"declarations,omitempty"`

	// Source is set for a standalone server.
	Source *Source `json:"source,omitempty"`
	// Protocol is the revision of MCP that was agreed.
	Protocol string `json:"protocol,omitempty"`

	// Runtime is docker, native or proxy-env; Network is none or internal.
	Runtime string `json:"runtime"`
	Network string `json:"network,omitempty"`
	ImageID string `json:"image_id,omitempty"`
	// Binaries maps each binary's name to its SHA-256.
	Binaries map[string]string `json:"binaries"`
	// Timings maps each phase to its seconds.
	Timings map[string]float64 `json:"timings"`
	// Verifier is the SHA-256 of the msp-verify executable.
	Verifier            string `json:"verifier_sha256"`
	CanFailDemonstrated bool   `json:"can_fail_demonstrated"`
	// InputsKey hashes all that the verdicts depend on; runs with equal keys can stand for each other.
	InputsKey string `json:"inputs_key,omitempty"`
	// ReusedFrom is the original run folder of a result that was not run again.
	ReusedFrom string `json:"reused_from,omitempty"`
}

// Source says where a standalone server came from.
type Source struct {
	Kind    string `json:"kind"`
	Name    string `json:"name"`
	Version string `json:"version,omitempty"`
	// Digest is that of its folder, package, image or bundle, with the algorithm before it.
	Digest string `json:"digest,omitempty"`
	// Command is what the sandbox started, with marks in the place of stand-ins.
	Command []string `json:"command,omitempty"`
}

// The kinds of Source.
const (
	FromCommand = "command"
	FromPackage = "package"
	FromImage   = "image"
	FromBundle  = "bundle"
)

// EnvNames records a connector's three switches, and for each whether its name
// came from the source, came from the manifest or was derived.
type EnvNames struct {
	Prefix          string `json:"prefix"`
	ReadOnly        string `json:"read_only"`
	ReadOnlyFrom    string `json:"read_only_from"`
	HTTPToken       string `json:"http_token"`
	HTTPTokenFrom   string `json:"http_token_from"`
	NoLocalData     string `json:"no_local_data"`
	NoLocalDataFrom string `json:"no_local_data_from"`
}

// EgressGuard records what kept the connector off the network, and the proof of it.
type EgressGuard struct {
	Guard  string `json:"guard"`
	Proved bool   `json:"proved"`
	Detail string `json:"detail"`
}

// Isolation compares the user's real connector paths before and after the run.
type Isolation struct {
	RealPathsChecked int      `json:"real_paths_checked"`
	Changed          []string `json:"changed"`
	ExistingBefore   []string `json:"existing_before"`
}

// Gates is the result of the checkout's own verify_all.sh. It changes no exit code.
type Gates struct {
	Argv    []string `json:"argv"`
	RC      int      `json:"rc"`
	Verdict string   `json:"verdict"`
	Detail  string   `json:"detail"`
}

// ExitCode is 2 for any ERROR or harness problem, else 1 for any FAIL, else 0.
func (r *Run) ExitCode() int {
	if len(r.HarnessProblems) > 0 {
		return 2
	}
	code := 0
	for _, feature := range r.Features {
		switch feature.Verdict {
		case Pass, Skip:
		case Fail:
			code = 1
		default:
			return 2
		}
	}
	return code
}
