package observation

// ProbeName is how a job asks for a probe.
type ProbeName string

// The probes. The registry says which feature each serves.
const (
	InstallAndStart   ProbeName = "install and start"
	InstallSpoiled    ProbeName = "install spoiled releases"
	ReadOnce          ProbeName = "read once"
	ListTwice         ProbeName = "list with and without the switch"
	SendNonsense      ProbeName = "send nonsense"
	LaunchHTTP        ProbeName = "launch HTTP"
	AskAsStranger     ProbeName = "ask as a stranger"
	WriteOnce         ProbeName = "write once"
	SweepWrites       ProbeName = "sweep the writes"
	SweepReads        ProbeName = "sweep the reads"
	FailVendor        ProbeName = "make the vendor fail"
	HandleCredentials ProbeName = "handle credentials"
	UseAndIdle        ProbeName = "use and idle"
	PurgePlanted      ProbeName = "purge a planted file"
	PurgeStored       ProbeName = "purge what was stored"
	TraceArguments    ProbeName = "trace the arguments"
	FetchEverything   ProbeName = "fetch everything"
	GiveHostileValues ProbeName = "give hostile values"
	CallOnce          ProbeName = "call once"
	UseEverything     ProbeName = "use everything"
	ListOverTime      ProbeName = "list over time"
	ListOnce          ProbeName = "list once"
	CallEveryTool     ProbeName = "call every tool"
	TryHints          ProbeName = "try the hints"
	TrySwitch         ProbeName = "try the switch"
)
