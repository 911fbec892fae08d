catches: An HTTP server that other machines, web pages or callers without the token can use.
claim: The HTTP transport is closed to other machines, and to callers without the token.
example: a request with a wrong token got 200
tried:
  - >-
    An MCP server holds the vendor's credentials, so whoever reaches its port can use them. The server starts with
    `--transport http` alone, and again with a token and a loopback address. It then gets `initialize` with no token, a
    wrong one, the right one, and a foreign web page's `Origin` header. A build with no HTTP transport is SKIP. One that
    neither listens nor exits in 10 s is ERROR.
severity: critical
checks:
  - name: no-token default launch
    severity: critical
    fails: With no token set, it listens beyond loopback, or exits without mentioning a token.
  - name: token launch
    severity: critical
    fails: With a token set, it listens beyond loopback.
  - name: bearer auth
    severity: critical
    fails: A missing or wrong token does not get 401 or 403, or the right one gets no tools.
  - name: origin allowlist
    severity: high
    fails: >-
      The foreign `Origin` does not get 403. A connector from a generator older than 4.34.2 is SKIP, unless its binary
      holds `_MCP_HTTP_ALLOWED_ORIGINS`.
  - name: listeners
    severity: critical
    standalone_only: true
    fails: It listens beyond loopback.
standalone: >-
  Needs `http` in `verify.yaml`, and starts once, as that says. It must refuse the foreign `Origin`, with any 4xx.
  `bearer auth` is tried only if a `token_variable` is named.
evidence: >-
  `mcp-help.json`, `default-launch.json`, `bearer-auth.json`.
limits:
  - Only `initialize` is sent, and a server with no token may serve anyone on loopback; `http-hardening` tries the rest.
  - A crash that mentions a token passes for a refusal to start.
  - Only TCP listeners count, and one that closes at once, or opens more than 0.5 s late, can be missed.
  - The older transport of server-sent events is not tried.
