package observation

// The evidence files that a probe writes and a check points to.
const (
	ToolsFile         = "tools.json"
	ReadAttemptsFile  = "read-attempts.json"
	WinRMFile         = "winrm-requests.jsonl"
	DefaultLaunchFile = "default-launch.json"
	BearerFile        = "bearer-auth.json"
	UnconfirmedFile   = "call-without-confirm.json"
	ConfirmedFile     = "call-with-confirm.json"
	EndpointsFile     = "endpoints.json"
	RedirectedFile    = "redirected-requests.json"
	TokenlessFile     = "tokenless-launches.json"
	TokenLaunchesFile = "token-launches.json"
	StrangersFile     = "requests.json"
	InstallsFile      = "installs.json"
	PurgeFile         = "purge.json"
	TraceFile         = "trace.jsonl"
	SwitchedFile      = "no-local-data.json"
)
