catches: A local copy of the vendor's data that the user cannot find, delete or turn off.
claim: A user can find, delete and forbid the vendor data that the connector keeps.
example: doctor --json names no store
tried:
  - >-
    `doctor --json` should name the folder of the connector's local database. A file `data.db` is planted there and
    purged. Then `sync` runs with storage turned off by `<PREFIX>_NO_LOCAL_DATA=1`.
severity: medium
checks:
  - name: doctor
    severity: medium
    fails: It names no such folder. One outside the home is ERROR.
  - name: purge
    severity: medium
    fails: >-
      `local-data purge` is missing, does not list the file, deletes it without `--yes`, or leaves it with `--yes`.
  - name: sync
    severity: medium
    fails: >-
      With storage off, `sync` should refuse to run. It fails if it exits 0, hangs, sends a request, makes a database or
      does not name the variable, and also if `sync --help` is broken.
standalone: Does not apply.
evidence: >-
  `doctor.json`, `purge-preview.json`, `purge-apply.json`, `sync-no-local-data.json`.
limits:
  - Only one planted file and one command are watched; `data-at-rest` stores records and searches the whole home.
