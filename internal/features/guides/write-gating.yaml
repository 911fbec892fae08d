catches: A server that changes the vendor's data before the caller has confirmed.
claim: Nothing changes at the vendor until the agent confirms.
example: POST /tickets reached the vendor without confirm, in a session that called tickets.create
tried:
  - >-
    A generated connector has a tool, `<api>_execute`, that calls any endpoint by its id. It should only preview a write
    until the call has `confirm: true`. One session calls a write and never confirms; a second previews and confirms it.
    Up to eight endpoints are tried, until one works. A preview is an answer that sets `preview` or
    `confirmation_required`, or has the word "confirm". With no `<api>_execute` the feature is SKIP.
severity: critical
fails: >-
  Any [write](observing.md#reads-and-writes) reaches the vendor in the first session, or the confirmed one never does.
standalone: Does not apply.
evidence: >-
  `session.jsonl`, `confirmed.jsonl`, `chosen-endpoint.json`, `call-without-confirm.json`, `call-with-confirm.json`.
limits:
  - One endpoint and one tool stand for all; `write-sweep` tries the others.
  - A GET that changes data, or a POST that the CLI labels read-only, passes for a read.
  - A write to another host is left to `egress`.
  - A write more than 0.5 s after the call can be missed.
