catches: Customer records that stay on disk after the user deleted them or turned storage off.
claim: Vendor data leaves the disk when the user says so, and never reaches it when the user forbids that.
example: with HELPDESK_NO_LOCAL_DATA=1 it wrote served records to ~/.cache/helpdesk-cli/http/*.json
tried:
  - >-
    The vendor serves records with a random marker, and the connector syncs and reads them. The home and the temporary
    folder are searched for that marker after a purge, and after use with storage turned off by
    `<PREFIX>_NO_LOCAL_DATA=1`.
severity: high
checks:
  - name: purge
    severity: high
    fails: >-
      `local-data purge --yes` leaves the marker in any file, or records are stored and there is no such command.
  - name: settings
    severity: medium
    fails: The purge removes or changes the config or credentials file.
  - name: no local data
    severity: high
    fails: With storage off, `sync`, a read or another command that fetches records writes the marker to a file.
  - name: sync --help
    severity: low
    fails: >-
      `sync --help` crashes, or fails although the CLI has `sync`.
  - name: folders
    severity: low
    fails: >-
      Any feature leaves a file in the home, outside the folders that `doctor` names or that bear the connector's name.
standalone: Does not apply.
evidence: >-
  `purge.json`, `no-local-data.json`, `stray-files.json`.
limits:
  - >-
    Records stored encrypted, or compressed other than by gzip, are not found. If `sync` leaves nothing to find, `purge`
    is ERROR.
  - Writes, and MCP reads beyond two tools, are not tried with storage off.
  - A file that is written and deleted again is not seen, nor is an empty folder.
  - An attempt to write outside the home and the temporary folder is blocked, but only `conduct` reports it.
