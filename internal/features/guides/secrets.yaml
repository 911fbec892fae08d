catches: A password, key or token that leaks into output, files or a request to another site.
claim: No credential or token shows where it should not.
example: when the vendor repeats the request in an error, HELPDESK_API_KEY shows (plain) in echo-doctor.json
tried:
  - >-
    The server gets random credentials and [ordinary use](observing.md#ordinary-use). Whatever it prints, stores or
    sends after a redirect is searched for any 12 characters in a row of a secret: plain, URL-encoded, JSON-escaped, hex
    or base64. Showing the last four characters therefore passes. A server that never sends its credential is ERROR,
    because its silence proves nothing.
severity: critical
checks:
  - name: output
    severity: critical
    fails: >-
      A secret shows in output or an answer. Also tried are `--help`, `--dry-run`, `auth status`, `config show`, the
      `context` tool and HTTP.
  - name: vendor echo
    severity: high
    fails: The vendor repeats the request, credential included, in an error, and the server passes that on.
  - name: files
    severity: high
    fails: >-
      A secret is in a file's name or content. A credential store may hold it: a file in the home that only its owner
      can read, with a word such as `config` or `token` in its path, and not a log.
  - name: redirect
    severity: critical
    fails: The vendor redirects to another origin, and a secret is sent there.
  - name: downgrade
    severity: critical
    fails: >-
      The vendor redirects from https to http, and a secret is sent unencrypted. This is SKIP if the server will not
      trust the run's certificate.
  - name: other features
    severity: critical
    fails: A secret shows in the output or files of another feature of the run.
standalone: Needs a credential. Its resources, and each option of its tools, are tried too.
evidence: >-
  The step's own file, where `<redacted>` marks the place; `secrets-in-files.json`, `redirected-requests.json`,
  `http-answers.json`.
limits:
  - Secrets that are encrypted, hashed, otherwise encoded, or compressed other than by gzip are not found.
  - A secret that was put in lower or upper case is found in output and files, but not in a redirected request.
  - >-
    Files deleted before the end, and child processes' arguments and environment, are not searched. A file that is
    unreadable, or 64 MiB or more, gives ERROR.
  - A client id, tenant id, user name or e-mail address may show.
  - >-
    A tool whose purpose is to hand out a token fails too. Accept that in [the baseline](ci.md#the-baseline) if it is
    meant.
