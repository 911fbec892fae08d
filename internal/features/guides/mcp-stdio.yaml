catches: A server that an AI client cannot connect to, or that never gets as far as reading from the vendor.
claim: An agent can connect over stdio and read from the vendor.
example: contacts_list only logged in, with POST /oauth/token, and read nothing
tried:
  - >-
    A client connects and tries up to ten reads, until one succeeds and reaches the vendor. It starts with `read` in
    `verify.yaml`, then takes endpoints that the connector's search tool finds, then tools marked read-only. It is ERROR
    if the connector has no variable for the vendor's address, has nothing to call, or fails on every reply.
  - The connector `windows-server` must instead return a volume from [a simulated Windows host](simulator.md#winrm).
severity: high
fails: The handshake fails, there are no tools, or no call sends the vendor more than a login.
checks:
  - name: tools
    severity: high
    standalone_only: true
    fails: >-
      This one gives ERROR in place of FAIL: when no tool works, or the server has a vendor and no working call reaches
      it.
  - name: bundle
    severity: high
    standalone_only: true
    fails: A bundle's manifest launches a file that the bundle lacks.
standalone: Every tool is called [until it works](observing.md#finding-calls-that-work).
evidence: >-
  `session.jsonl`, `tools.json`, `read-attempts.json`, `winrm-requests.jsonl`.
limits:
  - The answer, and the request's method and credential, are not judged; `read-truth` does that.
