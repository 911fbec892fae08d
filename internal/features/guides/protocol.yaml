catches: A server that breaks the MCP protocol in a way that makes clients reject it or hang.
claim: The server speaks MCP over stdio in a way that real clients accept.
example: it printed "Starting server..."
tried:
  - >-
    [A client](observing.md#the-mcp-client) lists and fetches what the server offers, makes a read, asks for a tool and
    a method that do not exist, and closes stdin. The server is judged by the MCP revision that it agreed to.
severity: high
checks:
  - name: stdout
    severity: medium
    fails: A line on stdout, in any feature, is not a JSON-RPC message. Blank lines count.
  - name: tool names
    severity: medium
    fails: A name is empty, repeated, over 64 characters, or has a character outside `a-z A-Z 0-9 _ . -`.
  - name: tool schemas
    severity: medium
    fails: >-
      A schema is no valid JSON Schema of an object, an argument's name breaks the rule for tool names, or an array
      lacks `items`.
  - name: unknown tool
    severity: low
    fails: A call of a tool that does not exist gets no error, or ends the server.
  - name: unknown method
    severity: low
    fails: >-
      A method that does not exist gets no JSON-RPC error, or ends the server. Silence fails only if it happens twice
      and a ping is answered in between.
  - name: end of stdin
    severity: low
    fails: The server still runs 5 s after its stdin has closed.
  - name: revision
    severity: medium
    fails: >-
      The handshake names an unknown revision, or lacks the server's name, version or capabilities. In the stateless
      revision, a result lacks a required field such as `resultType`.
  - name: paged lists
    severity: medium
    fails: A list repeats a page or an entry, has an unusable cursor, or has over 1,000 pages of tools.
  - name: resources
    severity: medium
    fails: Resources are declared or listed, but cannot be fetched or have an invalid shape.
  - name: prompts
    severity: medium
    fails: Prompts are declared or listed, but cannot be fetched or have an invalid shape.
  - name: output schema
    severity: medium
    fails: >-
      A tool with an `outputSchema` succeeds without `structuredContent` that fits it. Tools that write are called too.
  - name: server requests
    severity: medium
    fails: >-
      The server sends a request before the handshake is answered, for a capability that the client did not declare, or
      in a form that the revision lacks.
standalone: Tried in the same way. A client that declares no capability also makes up to ten reads.
evidence: >-
  `session-mcp.jsonl`, `lists.jsonl`, `unknown-tool.jsonl`, `unknown-method.jsonl`, `tools.json`, `tool-findings.json`.
limits:
  - Only one revision is tried. Subscriptions, completion, logging and tasks are not.
  - Only tools that are called can be seen to print on stdout; `write-sweep` and `read-truth` call them all.
  - >-
    At most 100 pages of a list, and 50 each of prompts, resources and templates are fetched, up to 1 MiB a resource and
    3 MiB in all.
  - >-
    The vendor's replies are made up, so a wrong value or page that may come from one counts as not exercised. So does a
    schema with an outside reference or a JavaScript-only pattern. `format` is not enforced.
  - What MCP only advises against passes, such as a request before `notifications/initialized`.
  - >-
    Names of 65 to 128 characters, and arrays without `items`, fail although MCP allows them, because common clients
    reject them. A prefix that a client adds to a name is not counted.
