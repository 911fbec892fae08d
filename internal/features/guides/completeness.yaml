catches: A sync or a full listing that silently misses records.
claim: What fetches everything ends with every record, or says that it did not.
example: sync stored 100 of the 250 records of GET /contacts after a 429 on its second page
tried:
  - >-
    `sync`, each command with `--all` and each tool with an `all` argument fetch long lists, while the vendor pages,
    throttles and misbehaves. The records that each ends with are counted against those that the vendor held.
  - >-
    When the vendor misbehaves, the connector may stop short if it admits that: a command must print why and exit
    non-zero, and a tool must give an error or say `truncated`, `incomplete` or `has_more`. A crash, or a warning with
    exit 0, is not enough.
severity: high
checks:
  - name: pages
    severity: high
    fails: >-
      A healthy vendor holds two and a half pages, and records are missing. A `sync` that was not seen to store any
      whole list is ERROR.
  - name: capped size
    severity: high
    fails: The vendor gives four records a page whatever is asked, and records are silently missing.
  - name: repeated cursor
    severity: high
    fails: The vendor names the same next page for ever, and the connector keeps asking or stops silently.
  - name: shared ids
    severity: high
    fails: Children of different parents have the same ids, and overwrite each other.
  - name: rate limit
    severity: high
    fails: The vendor answers 429 eight times from the second page on, and records are silently missing.
  - name: expired token
    severity: high
    fails: The vendor answers 401 from the second page until the next login, and records are silently missing.
  - name: fresh read
    severity: medium
    fails: A read after a write gives the old answer without asking the vendor.
  - name: answer size
    severity: medium
    fails: Served a page of 2 MB, a tool answers with over 100 KB.
standalone: Does not apply.
evidence: >-
  `<sub-check>.json`, with each list's counts.
limits:
  - >-
    A list counts as not exercised if nothing shows how it is paged or that more follows, if it leaves no readable
    trace, or if it would take too long. A spec can say how it is paged.
  - >-
    `repeated cursor`, `rate limit` and `expired token` each try at most nine lists, `fresh read` tries 24 pairs, and
    `answer size` 64 lists.
  - >-
    JSON-RPC lists, and those that `verify.yaml` answers, are not paged. UUIDs, and ids that work without a parent, are
    never shared.
  - Outside SQLite, a store that keeps old versions can hide an overwritten record.
