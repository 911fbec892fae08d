catches: An installer that accepts a corrupted or altered download.
claim: The installer refuses a release that it cannot trust, and what it installs tells the truth.
example: served changed-binary for helpdesk-mcp, install.sh installed helpdesk-mcp and exited 0
tried:
  - >-
    `install.sh` runs ten times, mostly over an earlier installation: once with an intact release, and then with
    [spoiled ones](simulator.md#the-release-server). It should refuse each of those with an error. An installer that
    refuses the intact release too is ERROR.
severity: high
checks:
  - name: changed binary
    severity: high
    fails: A binary with one byte changed is installed, or the script exits 0.
  - name: short download
    severity: high
    fails: Half a binary is installed, or the script exits 0.
  - name: bad checksum file
    severity: high
    fails: The checksum file holds no checksum, and the binary is installed or the script exits 0.
  - name: unsealed release
    severity: high
    fails: GitHub does not mark the release immutable, and it is installed or the script exits 0.
  - name: previous binaries
    severity: medium
    fails: After a refusal, the earlier binaries are gone or changed.
  - name: version
    severity: low
    fails: The installed CLI's `--version` lacks the release's version.
  - name: doctor
    severity: medium
    fails: >-
      `doctor --json` says that the vendor is unreachable, although it answers.
standalone: Does not apply.
evidence: >-
  `installs.json`, and a file for each run, such as `short-download-mcp.json`.
limits:
  - A binary that is replaced together with its checksum passes, since releases have no signature.
  - >-
    Only the end state counts: running a download before checking it, or being interrupted, is not caught.
  - The MCP server's own version is not compared.
  - A freshly generated folder has no installer, so nothing is judged.
