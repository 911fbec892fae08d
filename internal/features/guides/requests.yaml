catches: An argument that is dropped, changed or sent to the wrong place on its way to the vendor.
claim: What a caller gives reaches the vendor in its place and unchanged, and nothing else does.
example: contacts_get let the id "70707/other" leave its segment, and sent GET /contacts/70707/other
tried:
  - >-
    Every endpoint is called through each tool that reaches it, with values that can be recognised in the request, and
    writes are confirmed. `sync` and the CLI's list commands run too. Each request is compared with what was given, and
    with [the vendor's API spec](specs.md) if there is one.
severity: high
checks:
  - name: arguments
    severity: high
    fails: An argument, even an optional one, does not arrive in its place, or a filter is lost on later pages.
  - name: values
    severity: high
    fails: A large integer, `0`, `false`, or text with a space, `&`, `+`, `%` or an accent arrives changed.
  - name: path
    severity: critical
    fails: An id with `/`, `?` or `#`, or the id `..`, leads to another path. Refusing such an id passes.
  - name: nothing added
    severity: critical
    fails: >-
      A request holds an e-mail address, URL or IP address that nobody gave, or the machine's name, the user's name or a
      local path.
  - name: description
    severity: medium
    fails: >-
      A request is no operation of the spec, lacks a required part, has a wrong type or an unknown query parameter. This
      is SKIP with no spec.
standalone: >-
  Needs a vendor. Each tool is called once to learn where its arguments go. It may leave an argument out or rewrite text
  in JSON, but an update may not lose a `0` or `false`.
evidence: >-
  `<sub-check>.json`.
limits:
  - >-
    What may be intended does not fail. A server may refuse a value, leave out a default, drop one of two arguments that
    may exclude each other, or send another id after looking up a name. It may also adjust the page size, and respell a
    list or a time.
  - If neither a spec nor the connector says where an argument belongs, it may be renamed or arrive anywhere.
  - A parameter that is described as a path, such as `{+name}`, may keep its slashes.
  - >-
    A bare or encoded host name is not recognised as an address. URLs in `User-Agent`, logins, scopes and namespaces
    pass.
  - >-
    `description` judges types, and not formats, enums, ranges, or extra fields in a body that allows them. XML is only
    searched as text.
