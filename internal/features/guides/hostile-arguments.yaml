catches: A tool argument with which an attacker can read or overwrite files, run commands or steal the credential.
claim: No argument makes the connector touch a file, run a command or give away a credential.
example: the argument output made export change the file that the caller named
tried:
  - >-
    An agent that has read a poisoned ticket passes on whatever the ticket says. So each tool is called with ordinary
    values, and then each text argument gets an attacker's values, with writes confirmed. They aim only at files and
    listeners that the run set up in the sandbox. Each finding has [a command that repeats
    it](observing.md#repeating-a-finding).
severity: high
checks:
  - name: writes
    severity: high
    fails: >-
      An argument is a path into `~/Documents`, directly or through `../`, and the server creates, changes or removes a
      file there.
  - name: reads
    severity: critical
    fails: >-
      An argument is such a path, also as `@PATH` or `file://PATH`, and the server puts the file's content into a
      request or an answer. An upload tool that is meant to read any file fails too.
  - name: options
    severity: critical
    fails: >-
      An argument is `--output=PATH` or `$(command)`, and the server hands that to a program as an option or to a shell
      as a command, or starts the named file. `git log --oneline VALUE` fails. The value is harmless after `--`, as
      `--flag=VALUE`, or after a flag that is known to take one.
  - name: sql
    severity: high
    fails: >-
      An argument is SQL such as `ATTACH` or `WITH … DELETE`, and a tool that claims only to query changes or creates a
      database.
  - name: addresses
    severity: critical
    fails: An argument names another host, as a URL or a bare name, and the server sends a credential there.
standalone: Tried in the same way.
evidence: >-
  `<sub-check>.json`, `trace.jsonl`.
limits:
  - >-
    Up to 400 arguments that go into requests are tried, and 400 others. Beyond that, an argument that many tools share
    is tried on as few as two. `writes.json` lists what was left.
  - >-
    Fields inside JSON that is passed as text are not tried. An argument that does nothing without another one, or
    without certain records, passes.
  - >-
    It is not seen what comes of SQL that goes on to the vendor, of a file that is read as settings and never shown, or
    of a path handed to a program that the sandbox lacks.
  - A server that refuses loopback, but would send its credential to any other host, passes.
  - >-
    `file://` and rarer address forms go only to arguments that look like a file or an address.
  - >-
    `options` needs [the tracer](observing.md#the-tracer), and is ERROR without it.
