package native

import (
	"fmt"
	"strings"

	"msp-verify/runner/internal/sandbox"
	"msp-verify/runner/internal/wire"
)

const sandboxExec = "/usr/bin/sandbox-exec"

// seatbeltProfile takes the filters of the hidden folders, and those of the shares. The last rule that matches wins.
// To macOS, localhost is every address of this machine, and no rule hides the
// environment of the user's other processes.
const seatbeltProfile = `(version 1)
(allow default)

; Unix sockets stay denied, and with them the system's resolver. Any address may
; be bound, so that a connector that listens too widely is seen to.
(deny network*)
(allow network-bind (local ip "*:*"))
(allow network-inbound (local ip "localhost:*"))
(allow network-outbound (remote ip "localhost:*"))

; A service would act for the connector, outside the sandbox: open a URL, or the keychain.
(deny appleevent-send)
(deny lsopen)
(deny job-creation)
(deny mach-lookup)
(allow mach-lookup
  (global-name "com.apple.system.opendirectoryd.libinfo")
  (global-name "com.apple.system.notification_center")
  (global-name "com.apple.system.logger")
  (global-name "com.apple.logd"))

(deny signal)
(allow signal (target same-sandbox))

; Resolving a path takes the metadata of each folder above it.
(deny file-read* %s)
(allow file-read-metadata (vnode-type DIRECTORY))
(allow file-read*
  (subpath (param "AGENT")) (subpath (param "BIN"))%s
  (subpath (param "HOME")) (subpath (param "TMP")) (subpath (param "EVIDENCE")))

(deny file-write*)
(allow file-write*
  (subpath (param "HOME")) (subpath (param "TMP")) (subpath (param "EVIDENCE"))
  (literal "/dev/null") (literal "/dev/zero") (literal "/dev/tty") (literal "/dev/ptmx")
  (subpath "/dev/fd") (regex #"^/dev/ttys[0-9]+$"))
`

// seatbelt is the command that confines what follows it on macOS. Paths go as
// parameters, so that no character in one can change the profile.
func seatbelt(layout sandbox.Layout, paths wire.Paths) []string {
	argv := []string{
		sandboxExec, "-D", "AGENT=" + layout.AgentDir, "-D", "BIN=" + paths.Bin,
		"-D", "HOME=" + paths.Home, "-D", "TMP=" + paths.Tmp, "-D", "EVIDENCE=" + paths.Evidence,
	}
	var filters []string
	for i, folder := range hiddenFolders(layout) {
		argv = append(argv, "-D", fmt.Sprintf("HIDDEN_%d=%s", i, folder))
		filters = append(filters, fmt.Sprintf(`(subpath (param "HIDDEN_%d"))`, i))
	}
	var shared string
	for i, share := range layout.Shares {
		argv, shared = append(argv, "-D", fmt.Sprintf("SHARE_%d=%s", i, share.Host)), shared+fmt.Sprintf(` (subpath (param "SHARE_%d"))`, i)
	}
	return append(argv, "-p", fmt.Sprintf(seatbeltProfile, strings.Join(filters, " "), shared))
}
