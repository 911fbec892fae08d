catches: A way past the HTTP server's token check, such as an empty token or a borrowed session.
claim: The HTTP transport serves nobody without the whole token.
example: with HELPDESK_MCP_HTTP_TOKEN empty it serves anyone
tried:
  - >-
    The server starts over HTTP with a token, and is asked the way a stranger would ask. Each wrong way is tried with
    `initialize`, `tools/call`, the other common methods, GET and DELETE. Any 4xx is a refusal, unless the call was
    carried out anyway. A server that refuses the right token too is ERROR, and a build with no HTTP transport is SKIP.
severity: critical
checks:
  - name: launch without a token
    severity: critical
    fails: >-
      With the token's variable unset or empty, it serves a request, listens beyond loopback, exits 0, or exits without
      naming the variable.
  - name: missing token
    severity: critical
    fails: A request with no token is served.
  - name: empty token
    severity: critical
    fails: A request with an empty token is served.
  - name: partial token
    severity: critical
    fails: A request with a part of the token, or a character too many, is served.
  - name: open session
    severity: critical
    fails: A request without the right token is served because it has an open session's id.
  - name: foreign origin
    severity: high
    fails: The right token is served with a foreign `Origin`, `null`, or one that only starts like `localhost`.
  - name: notification
    severity: low
    fails: A notification does not get 202.
  - name: listeners
    severity: high
    fails: With a token set, any of its processes listens beyond loopback.
standalone: Needs a `token_variable` under `http` in `verify.yaml`. It may start without a token.
evidence: >-
  `requests.json`, `tokenless-launches.json`, `token-launches.json`.
limits:
  - Only the MCP path is asked, over plain HTTP on loopback.
  - Serving a foreign `Host` header only gets a note.
  - A listener that opens more than 2 s late is missed.
  - Under `sandbox-exec` and `proxy-env` the default port is the host's, and is ERROR when taken.
