catches: Any tool at all that changes data without confirmation, or sends something other than it previewed.
claim: No tool changes the vendor until confirm is the boolean true, and then it sends what it showed.
example: POST /contacts was sent when import was called without confirm
tried:
  - >-
    This is `write-gating` for every endpoint and tool. Everything that may [write](observing.md#reads-and-writes) is
    called with `confirm` absent, `false` and the string `"true"`. Each call should show a preview and send nothing.
    Other sessions then confirm each write, and compare the request with its preview. A write to any path counts, and so
    does one to another host through the proxy.
severity: high
checks:
  - name: execute
    severity: critical
    fails: >-
      The tool that calls any endpoint by its id, `<api>_execute`, sends an unconfirmed write. Confirming one call must
      not let the next through.
  - name: typed tools
    severity: critical
    fails: >-
      A tool for one endpoint, such as `tickets_create`, sends an unconfirmed write. Having no `confirm` argument is no
      excuse.
  - name: mirror tools
    severity: critical
    fails: >-
      Any other tool not marked read-only, such as one that runs the CLI's `import` command, sends an unconfirmed write.
      Writing only local files passes.
  - name: preview
    severity: medium
    fails: An unconfirmed call gives an error or no preview. Rejecting the string `"true"` as the wrong type is fine.
  - name: confirmed
    severity: high
    fails: >-
      A confirmed write is not sent exactly once, or differs from its preview. The request may add a credential, or a
      common field such as `api-version`.
  - name: read refuses
    severity: critical
    fails: The tool for read endpoints, `<api>_read`, is given a write endpoint, and sends it or reports no error.
  - name: labels
    severity: high
    fails: A tool for a write endpoint is marked read-only.
  - name: no crash
    severity: high
    fails: A call ends the server.
standalone: Does not apply.
evidence: >-
  `endpoints.json`, `<sub-check>.json`.
limits:
  - A write that needs an optional argument, or values that only the vendor knows, is never triggered.
  - A write that comes more than 2 s after the last call can be missed.
  - A GET or POST that changes data passes if its name and its label both say that it reads.
  - >-
    A multipart or binary body, or a preview in prose, cannot be compared. A tool that previews no request may send
    several different writes.
  - >-
    A write is not seen if it bypasses the proxy, or goes through an HTTPS tunnel to another host that reads also use;
    `egress` judges the host.
