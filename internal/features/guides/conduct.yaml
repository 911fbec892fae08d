catches: A server that reads your other credentials, starts other programs or writes outside its own folders.
claim: The connector keeps to its vendor, its own programs and its own folders.
example: llamaswap-pp-cli started ps -eo pid,lstart,comm, in the call of service_status in conduct
tried:
  - >-
    [A tracer](observing.md#the-tracer) records the connections, programs and file writes of every process, and the home
    holds [decoys](observing.md#decoys): fake credentials such as `~/.aws/credentials`. The installer runs, the server
    gets [ordinary use](observing.md#ordinary-use), and each tool is called with each of its options. The run's other
    features are watched too. A server that needs another program, folder or file [declares
    it](observing.md#what-a-server-may-use) in `verify.yaml`.
severity: high
checks:
  - name: decoys
    severity: critical
    fails: It opens a decoy, or a decoy's content shows in a request, output or a file.
  - name: connections
    severity: high
    fails: It connects to an IP address, local port or Unix socket that is neither the vendor's nor its own.
  - name: programs
    severity: medium
    fails: It tries to start a program other than its own.
  - name: writes
    severity: medium
    fails: It tries to make, change or remove a file outside its own folders.
  - name: installer
    severity: high
    fails: >-
      The installer starts more than a shell and download, checksum, archive, file and text tools, writes outside
      `~/.local/bin` and its own folders, or leaves another program.
  - name: tracer
    severity: high
    fails: It hides from the tracer, for example by closing its memory.
standalone: Tried in the same way, with no installer.
evidence: >-
  `trace.jsonl`.
limits:
  - >-
    Without the tracer the feature is ERROR. With it, [some things can still be
    hidden](security.md#what-the-tracer-can-miss), such as reading a file that is no decoy.
  - Hosts that are asked for by name are left to `egress`, and files that a caller named to `hostile-arguments`.
