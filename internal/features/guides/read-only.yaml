catches: A read-only mode that still offers tools that change data.
claim: Under the read-only switch, the server offers only tools that read.
example: with HELPDESK_MCP_READ_ONLY=1, tickets_create is listed and is not read-only
tried:
  - >-
    A user sets the switch `<PREFIX>_MCP_READ_ONLY=1` to let an agent look but not touch. The server's tools are listed
    with and without it.
severity: high
fails: >-
  With the switch on, the list is empty, or a tool in it lacks `readOnlyHint: true`.
checks:
  - name: switch holds
    severity: critical
    standalone_only: true
    fails: With the switch on, any tool or the server's start makes a write.
  - name: reads remain
    severity: medium
    standalone_only: true
    fails: It has read-only tools, and lists no tool with the switch on.
standalone: >-
  Needs `read_only` in `verify.yaml`. Every tool is called with the switch on, hidden ones too; the server may hide a
  tool or refuse it. A tool counts as exercised only if it writes with the switch off.
evidence: >-
  `tools-default.json`, `tools-<variable>.json`.
limits:
  - A connector's labels are trusted here; `read-truth` calls the tools.
