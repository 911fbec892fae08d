catches: A server that reports success, crashes or sends a write twice when the vendor's API fails.
claim: When the vendor fails, the connector says so and does no harm.
example: sync exited 0 although all 4 requests failed (401)
tried:
  - >-
    An agent that is told "no tickets" when the vendor is down will act on it. So one read and one POST that work with a
    healthy vendor are repeated while the vendor [fails in six ways](simulator.md#faults). The tool should report an
    error, and the server should stay alive. If none of up to 20 reads works to begin with, the feature is ERROR.
severity: high
checks:
  - name: "401"
    severity: medium
    fails: The vendor refuses the credential, and the read reports success or the server dies.
  - name: "404"
    severity: medium
    fails: The vendor answers "not found", and the read reports success or the server dies.
  - name: "429"
    severity: medium
    fails: The vendor answers with a rate limit, and the read reports success or the server dies.
  - name: "500"
    severity: medium
    fails: The vendor has an internal error, and the read or the POST reports success or the server dies.
  - name: cut-off
    severity: medium
    fails: The reply breaks off halfway, and the read reports success or the server dies.
  - name: stall
    severity: medium
    fails: No reply comes, and the read or the POST reports success or the server dies.
  - name: no repeat
    severity: high
    fails: >-
      After a 500, a cut-off or a stall, the vendor may already have acted, yet the POST is sent again. That passes only
      if every try has the same idempotency key, such as an `Idempotency-Key` header.
  - name: doctor
    severity: medium
    fails: >-
      `doctor` calls a credential good that the vendor refuses.
  - name: sync
    severity: high
    fails: >-
      `sync` exits 0 although every request failed.
standalone: Needs a vendor. The faults begin after the handshake, and `doctor` and `sync` do not apply.
evidence: >-
  `read-<fault>.json`, `post-<fault>.json`, `doctor-401.json`, `sync-<fault>.json`.
limits:
  - A fault that only some endpoints mishandle is missed.
  - >-
    A client that never gives up is not failed, only counted as not exercised. A stall lasts 10 s, or a sixth of a
    longer `--step-timeout`.
