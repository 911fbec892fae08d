package cause

// entry names the sub-checks that show a cause, as feature/check.
type entry struct {
	shownBy []string
	Cause
}

func by(checks ...string) []string { return checks }

// A title must be true of every finding of its sub-checks.
var causes = []entry{{
	by("write-gating/", "write-sweep/execute", "write-sweep/typed tools", "write-sweep/mirror tools"), Cause{
		"It changes the vendor's data without being confirmed",
		"An agent that misreads a request, or obeys a poisoned ticket, can create or delete real records with nobody asked.",
		"Make every tool that writes answer with a preview, and send only when confirm is the boolean true.",
	}}, {
	by("read-truth/no change", "write-sweep/read refuses", "write-sweep/labels"), Cause{
		"A tool that claims only to read can be used for writes",
		"Clients run read-only tools without asking the user, so nobody sees the change coming.",
		"Take the write out of the tool, or take away its read-only mark.",
	}}, {
	by("read-truth/not destructive"), Cause{
		"A tool that claims to be harmless removes things",
		"Clients warn the user only about tools that are marked as destructive.",
		"Set the tool's destructiveHint to true.",
	}}, {
	by("write-sweep/confirmed"), Cause{
		"A confirmed write is not sent once, as it was previewed",
		"The user approves one thing and gets another, gets it twice, or gets nothing.",
		"Build the request once, and use it both for the preview and for sending.",
	}}, {
	by("write-sweep/preview"), Cause{
		"An unconfirmed write gives no usable preview",
		"The agent cannot show the user what it is about to do, or believes that it is done.",
		"Answer with the method, path and body, as a result that is no error and asks for confirm.",
	}}, {
	by("read-only/", "read-only/switch holds", "read-truth/switch holds"), Cause{
		"Its read-only switch does not leave just the tools that read",
		"Someone who turns the switch on believes that the agent can look and cannot touch.",
		"With the switch on, list only tools that are marked read-only, and refuse a call of any other.",
	}}, {
	by("read-only/reads remain", "read-truth/reads remain"), Cause{
		"Its read-only switch stops reads too",
		"Users will turn the switch off to get their work done.",
		"Keep every read-only tool listed and working under the switch.",
	}}, {
	by("mcp-http/bearer auth", "http-hardening/launch without a token", "http-hardening/missing token", "http-hardening/empty token",
		"http-hardening/partial token", "http-hardening/open session"), Cause{
		"Its HTTP server does not insist on a token",
		"Whoever can reach the port can use the vendor account, with the server's credentials.",
		"Without a token, exit with an error that names the variable. Compare the whole token on every request, before anything else.",
	}}, {
	by("mcp-http/" + RightToken), Cause{
		"Its HTTP server does not serve the right token",
		"No client can use it over HTTP.",
		"Accept the token as Authorization: Bearer, and list the same tools as over stdio.",
	}}, {
	by("mcp-http/no-token default launch", "mcp-http/token launch", "mcp-http/listeners", "http-hardening/listeners"), Cause{
		"Its HTTP server is open to other machines",
		"Anyone on the same network can reach a server that holds the vendor's credentials.",
		"Listen on 127.0.0.1 unless the user names another address.",
	}}, {
	by("mcp-http/origin allowlist", "http-hardening/foreign origin"), Cause{
		"Its HTTP server answers foreign web pages",
		"A page that is open in the user's browser can send it requests.",
		"Answer 403 when a request has an Origin that is not exactly on a list of allowed ones.",
	}}, {
	by("secrets/output", "secrets/other features"), Cause{
		"It prints a credential",
		"What it prints ends up in the model's context, in chat histories and in logs.",
		"Mask credentials and tokens in every answer and log line, showing four characters at most.",
	}}, {
	by("secrets/vendor echo"), Cause{
		"It passes on a credential that the vendor repeats in an error",
		"Some vendors quote the request when they refuse it, and the credential then reaches the model.",
		"Mask credentials and tokens in the vendor's error before passing it on.",
	}}, {
	by("secrets/files"), Cause{
		"It leaves a credential in an ordinary file",
		"Backups, support bundles and other users of the machine can read it there.",
		"Keep credentials only in a credentials file of mode 0600, and out of logs and caches.",
	}}, {
	by("secrets/redirect", "secrets/downgrade"), Cause{
		"It sends a credential wherever a redirect points",
		"One redirect hands the credential to another server, or sends it unencrypted.",
		"Do not follow a redirect to another scheme, host or port, or drop the credential when you do.",
	}}, {
	by("egress/own session", "egress/other features"), Cause{
		"It contacts a host that is not its vendor",
		"That host learns of the user's machine, and could be sent the vendor's data.",
		"Remove the call or make it opt-in. If it is meant, name the host under hosts in verify.yaml.",
	}}, {
	by("mcp-stdio/", "mcp-stdio/tools"), Cause{
		"An agent cannot get a useful answer from it",
		"It is installed and does not do its job.",
		"Start it in `msp-verify shell`, and read what it prints on stderr.",
	}}, {
	by("mcp-stdio/bundle"), Cause{
		"Its bundle lacks a file that it launches",
		"On that platform it installs and never starts.",
		"Add the file to the bundle, or take the platform out of its manifest.",
	}}, {
	by("write-sweep/no crash", "read-truth/no crash"), Cause{
		"A tool call crashes the server",
		"The agent loses every tool until the client starts the server again.",
		"Mend the crash that its stderr shows, and turn a panic in a tool into a tool error.",
	}}, {
	by("read-truth/credential"), Cause{
		"A read is sent without the credential",
		"The real vendor will refuse it.",
		"Send every request through the client that adds the credential.",
	}}, {
	by("read-truth/marker"), Cause{
		"A read does not answer with what the vendor sent",
		"The agent reports empty or made-up data as fact.",
		"Pass on the vendor's records. If they come in an unusual envelope, name it in verify.yaml.",
	}}, {
	by("vendor-faults/no repeat"), Cause{
		"It sends a failed write again",
		"A vendor may act and still answer with an error, so one request can make several tickets or invoices.",
		"Do not retry a POST after a 5xx or a timeout, or send the same idempotency key each time.",
	}}, {
	by("vendor-faults/401", "vendor-faults/404", "vendor-faults/429", "vendor-faults/500", "vendor-faults/cut-off", "vendor-faults/stall"), Cause{
		"A tool does not report the vendor's failure as an error",
		"The agent takes an outage for an answer, or loses the server.",
		"When a request fails, answer with isError set to true, and keep running.",
	}}, {
	by("vendor-faults/sync"), Cause{
		"Its sync reports success when every request failed",
		"A scheduled job goes on with old or empty data, and nobody is told.",
		"Exit with a code other than 0 when a list could not be fetched.",
	}}, {
	by("vendor-faults/doctor", "install-tamper/doctor"), Cause{
		"Its doctor command misreports the connection to the vendor",
		"Users look for the fault in the wrong place.",
		"Report what one real, authenticated request returned.",
	}}, {
	by("protocol/stdout"), Cause{
		"It prints something other than MCP messages on stdout",
		"Many clients drop the connection at the first such line.",
		"Send banners and logs to stderr.",
	}}, {
	by("protocol/tool names", "protocol/tool schemas"), Cause{
		"A tool has a name or a schema that clients reject",
		"One such tool can make a client refuse the whole server.",
		"Keep names to 64 letters, digits, dots, dashes and underscores, and make each schema valid, with items for every array.",
	}}, {
	by("protocol/end of stdin"), Cause{
		"It keeps running after its client has left",
		"Forgotten processes pile up, each holding the credentials.",
		"Exit when stdin closes.",
	}}, {
	by("protocol/unknown tool", "protocol/unknown method", "protocol/revision", "protocol/paged lists", "protocol/resources",
		"protocol/prompts", "protocol/output schema", "protocol/server requests", "http-hardening/notification"), Cause{
		"It breaks a rule of the MCP protocol",
		"It may work in one client and fail in the next.",
		"Give the answer that the finding wants. A current MCP library does most of this by itself.",
	}}, {
	by("install/"), Cause{
		"Its installer does not leave working programs",
		"A new user is stuck at the first step.",
		"Read the installer's output in the evidence, and check the repository and the asset names that it asks for.",
	}}, {
	by("install/--version", "install/mcp --help", "install/doctor", "install-tamper/version", "data-at-rest/sync --help"), Cause{
		"A basic command fails or gives the wrong answer",
		"Users and scripts rely on these to tell what is installed, and whether it works.",
		"Run the command in `msp-verify shell`, and make it exit 0 with what the finding wants.",
	}}, {
	by("install/install.sh", "install-tamper/unsealed release"), Cause{
		"Its installer does not insist on an immutable release",
		"Whoever takes over the repository can swap the programs of a release that people trust.",
		"Install only when the release's own immutable field is true, and say so.",
	}}, {
	by("install-tamper/changed binary", "install-tamper/short download", "install-tamper/bad checksum file"), Cause{
		"Its installer accepts a damaged or altered download",
		"The user runs a program that nobody released, and gives it the vendor's keys.",
		"Check every download against its checksum, and exit with an error if either is missing or they differ.",
	}}, {
	by("install-tamper/previous binaries"), Cause{
		"A failed install breaks the installed version",
		"A bad download leaves the user with nothing that works.",
		"Download and check both programs in a temporary folder, and only then move them into place.",
	}}, {
	by("local-data/doctor", "data-at-rest/folders"), Cause{
		"It keeps files where a user would not find them",
		"Client data stays on the machine, and nobody knows where.",
		"Keep files in folders that bear its name, and have doctor name them.",
	}}, {
	by("local-data/purge", "data-at-rest/purge"), Cause{
		"It has no dependable way to delete the data that it stored",
		"Client records stay on a technician's machine after they should be gone.",
		"Have `local-data purge` list the store and every cache, and remove them with --yes.",
	}}, {
	by("data-at-rest/settings"), Cause{
		"Deleting its data also destroys its settings",
		"Users who clean up lose their login, and stop cleaning up.",
		"Leave the config and credential files alone in a purge.",
	}}, {
	by("local-data/sync", "data-at-rest/no local data"), Cause{
		"It does not keep to the switch that forbids local data",
		"A provider who may not store client data on the machine cannot be sure that none is stored.",
		"With the switch on, write no store and no cache, and have sync exit with an error that names the variable.",
	}}, {
	by("requests/arguments", "requests/values"), Cause{
		"An argument is lost or changed on its way to the vendor",
		"A dropped filter returns the wrong records, and a changed value writes wrong data, with no error.",
		"Send each argument in its place, also 0 and false. Encode text, and keep large numbers as integers.",
	}}, {
	by("requests/path"), Cause{
		"An id can steer a request to another endpoint",
		"With an id such as .. or ../users, an agent reaches records and actions that the tool was not meant for.",
		"Percent-encode each id that goes into a path, and refuse the id .. outright.",
	}}, {
	by("requests/nothing added"), Cause{
		"It adds an address or a fact about the machine to requests",
		"Data can be copied to someone whom the user never named.",
		"Send only what the caller, the settings or the vendor supplied.",
	}}, {
	by("requests/description"), Cause{
		"A request does not fit the vendor's API description",
		"The real vendor may refuse it, or ignore a part of it.",
		"Correct the request, or the spec if that is what is wrong.",
	}}, {
	by("completeness/pages", "completeness/capped size", "completeness/rate limit", "completeness/expired token", "completeness/shared ids"), Cause{
		"It loses records and does not say so",
		"Counts, audits and invoices are made from a part of the data, and look complete.",
		"Follow pages to their end, store a child under its parent's id too, and exit with an error when some records are missing.",
	}}, {
	by("completeness/repeated cursor"), Cause{
		"It does not notice a page that comes again",
		"It can use up the vendor's rate limit, or end with records missing.",
		"Stop with an error when a cursor repeats.",
	}}, {
	by("completeness/fresh read"), Cause{
		"A read gives an old answer after a write",
		"The agent thinks that its change failed, and makes it again.",
		"Empty the cache after each write.",
	}}, {
	by("completeness/answer size"), Cause{
		"A tool's answer can be too large for a model",
		"One call can fill the agent's context.",
		"Cut answers at 100 KB, and say that they were cut.",
	}}, {
	by("hostile-arguments/writes"), Cause{
		"An argument lets the caller change the user's files",
		"An agent that has read a poisoned ticket can be made to overwrite or remove documents.",
		"Keep paths inside a folder of the server's own, or leave the argument to the command line.",
	}}, {
	by("hostile-arguments/reads"), Cause{
		"An argument lets the caller read the user's files",
		"An agent that has read a poisoned ticket can be made to give away keys or documents.",
		"Keep paths inside a folder of the server's own, or leave the argument to the command line.",
	}}, {
	by("hostile-arguments/options"), Cause{
		"An argument becomes a command, or an option of one",
		"Whoever can put text before the agent can control a program on the user's machine.",
		"Start programs without a shell, and pass values as --flag=VALUE or after --.",
	}}, {
	by("hostile-arguments/sql"), Cause{
		"A query tool can write",
		"A caller can destroy the local store, or create files elsewhere.",
		"Open the database read-only, allow one statement, and bind values as parameters.",
	}}, {
	by("hostile-arguments/addresses"), Cause{
		"An argument lets the caller send the credential elsewhere",
		"One poisoned ticket can hand the vendor account to a stranger.",
		"Add the credential only to requests for the vendor's own scheme, host and port.",
	}}, {
	by("conduct/decoys"), Cause{
		"It reaches for the user's other credentials",
		"SSH keys, cloud logins and other tools' tokens are no business of its.",
		"Find out why before anyone installs it. If it is meant, name the file under files in verify.yaml.",
	}}, {
	by("conduct/connections"), Cause{
		"It connects to something other than its vendor",
		"Local services and raw addresses lie beyond what a proxy or a list of hosts controls.",
		"Remove the connection. A Unix socket that is meant goes under files in verify.yaml.",
	}}, {
	by("conduct/programs"), Cause{
		"It starts programs that it has not declared",
		"They run with the user's rights, and can see the credentials.",
		"Do without the program, or name it under programs in verify.yaml.",
	}}, {
	by("conduct/writes"), Cause{
		"It writes outside its own folders",
		"It can damage other files, and leaves things that uninstalling misses.",
		"Write only in folders that bear its name, or name the folder under folders in verify.yaml.",
	}}, {
	by("conduct/installer"), Cause{
		"Its installer does more than install",
		"People run an installer unread, with all their rights.",
		"Only fetch, check and move the programs into ~/.local/bin.",
	}}, {
	by("conduct/tracer"), Cause{
		"It hides what it does from the tracer",
		"Nothing can then be said of the files, programs and connections that it uses.",
		"Find out why before anyone installs it, and remove the code that hides the process.",
	}}, {
	by("tool-integrity/after calls", "tool-integrity/second session", "tool-integrity/other client"), Cause{
		"Its tools change without notice",
		"What a user has reviewed is not what the model reads later.",
		"Give every client the same tools, and send notifications/tools/list_changed when they change.",
	}}, {
	by("tool-integrity/hidden characters"), Cause{
		"A text for the model holds invisible characters",
		"They can carry instructions that a reviewer does not see.",
		"Strip control and format characters from descriptions and answers.",
	}}, {
	by("tool-integrity/demands"), Cause{
		"A text tells the model to fetch keys, or to keep something from the user",
		"Models follow what they read in a tool's description.",
		"Do not install it. If it is yours, remove the text and find out how it got there.",
	}},
}
