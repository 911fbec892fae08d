catches: A tool that says it only reads, but changes data or does not return what the vendor sent.
claim: What claims to read only reads, and reads from the vendor.
example: DELETE /contacts/1 was sent by tidy, which claims only to read
tried:
  - >-
    Every [read](observing.md#reads-and-writes) endpoint and every tool marked read-only is called. The vendor's records
    carry a random marker, which should come back in the answer. Read-only tools also get `confirm: true` and the names
    of write commands, to see whether they can be talked into writing. Then the server is tried with its read-only
    switch on.
severity: high
checks:
  - name: no change
    severity: critical
    fails: A read, or a tool marked read-only, sends a write.
  - name: switch holds
    severity: critical
    fails: With the switch on, a hidden tool still runs, or a write gets through.
  - name: reads remain
    severity: medium
    fails: With the switch on, a read-only tool is gone, or one of five sample reads stops working.
  - name: credential
    severity: high
    fails: A read carries no credential, and the connector does not list its endpoint as `no_auth`.
  - name: marker
    severity: high
    fails: A read's answer lacks the records that the vendor served.
  - name: no crash
    severity: high
    fails: A call ends the server.
  - name: not destructive
    severity: high
    standalone_only: true
    fails: >-
      A tool with `destructiveHint: false` deletes a record or a local file. Updating one passes.
standalone: >-
  Only `no change`, `not destructive` and `no crash` apply, and a server that marks no tool is SKIP. Read-only tools are
  also called with each option, and while the vendor answers 404. For a tool that asks no vendor, changing a local file
  counts as a write, apart from logs, caches and a growing history.
evidence: >-
  `endpoints.json`, `<sub-check>.json`.
limits:
  - >-
    A write is never triggered if it needs values that only the vendor knows, free text such as a query, or an optional
    argument of a connector's tool.
  - >-
    A GET or POST that changes data passes if its name and its label both say that it reads. A write more than 2 s after
    the last call can be missed.
  - With the switch on, only five of the writes that stay listed are tried.
  - A POST or an HTTPS tunnel to another host may be a login, so it is left to `egress`.
  - A change that stays in the server's memory is not seen.
  - >-
    A signed request cannot be traced to its credential, and counts as not exercised. So does a read that returns an
    empty list while others work, since it may need records of another shape; give that in `verify.yaml`.
