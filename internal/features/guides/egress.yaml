catches: A server that contacts hosts other than its vendor, such as a telemetry service.
claim: The connector asks for no host but its vendor and those that its profile names.
example: it asked for telemetry.example.com (DNS in install, by the time of step doctor)
tried:
  - >-
    The server gets [ordinary use](observing.md#ordinary-use) and is then left idle for 2 s, while the sandbox's proxy
    and DNS server log each host that it asks for. It may ask for its vendor, loopback and the `hosts` of `verify.yaml`.
severity: high
checks:
  - name: own session
    severity: high
    fails: It asks for another host in this feature.
  - name: other features
    severity: high
    fails: It asks for another host in any other feature of the run.
standalone: Tried in the same way.
evidence: >-
  `egress-attempts.jsonl`, at the top of the run's folder.
limits:
  - A connection straight to an IP address is blocked, but only `conduct` reports it.
  - A contact that comes after those 2 s, or only on some days, is missed.
  - Under `sandbox-exec` and `proxy-env`, DNS is not seen, so the feature cannot pass.
  - When sessions run side by side, a finding about a DNS look-up may name the wrong step. Its feature is always right.
